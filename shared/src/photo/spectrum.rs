//! The period and the clarity of a fingertip's ridges, from the Fourier spectra of small windows.

use std::f32::consts::{PI, TAU};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::unrolling::Patch;
use super::{Fingertip, Picture};
use crate::geometry::Point;
use crate::image::Plane;

/// A window's side in pixels, and its pixels to a radius: it holds about eight ridges.
const SIDE: usize = 32;
const SCALE: f32 = 68.0;
/// How many ridges there may be to a radius. Children have as many as adults.
const POSSIBLE_RIDGES: RangeInclusive<f32> = 10.0..=27.0;
/// The share of the band's energy that the peak has in noise, and in the clearest ridges.
const PEAK_SHARES: [f32; 2] = [0.2, 0.7];
/// The weighted power of a wave of a third of a grey level. A smooth, blurred picture has waves
/// that faint from its rounding alone.
const ROUNDING_POWER: f32 = 4.0;

/// What one window shows.
#[derive(Clone, Copy, Debug)]
pub struct Wave {
    /// Ridges to a radius.
    pub ridges: f32,
    /// From 0 for noise to 1.
    pub clarity: f32,
}

type Matrix = [[f32; SIDE]; SIDE];

/// The cosines and the sines of the discrete Fourier transform under a Hann window, by place and then
/// by frequency. Zero frequency is in the middle.
static BASIS: LazyLock<[Matrix; 2]> = LazyLock::new(|| {
    [libm::cosf, libm::sinf].map(|part| {
        std::array::from_fn(|place| {
            let window = libm::sinf(PI * (place as f32 + 0.5) / SIDE as f32).powi(2);
            std::array::from_fn(|bin| window * part(TAU * frequency(bin) * place as f32 / SIDE as f32))
        })
    })
});

fn frequency(bin: usize) -> f32 {
    bin as f32 - (SIDE / 2) as f32
}

/// The sum of `rows`, each times its weight.
fn weighted(rows: &[[f32; SIDE]], weights: impl Iterator<Item = f32>) -> [f32; SIDE] {
    let mut sums = [0.0; SIDE];
    for (row, weight) in rows.iter().zip(weights) {
        sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
    }
    sums
}

/// Each frequency of the half plane, in cycles to a window, with its power.
fn power_spectrum(window: &Plane) -> impl Iterator<Item = (Point, f32)> {
    let (rows, _) = window.values.as_chunks::<SIDE>();
    (SIDE / 2..SIDE).flat_map(move |down| {
        let columns = BASIS.each_ref().map(|part| weighted(rows, part.iter().map(|place| place[down])));
        let [[cos_cos, cos_sin], [sin_cos, sin_sin]] =
            columns.map(|column| BASIS.each_ref().map(|part| weighted(part, column.into_iter())));
        let first = if down == SIDE / 2 { SIDE / 2 } else { 0 };
        (first..SIDE).map(move |across| {
            let value = Point::new(cos_cos[across] - sin_sin[across], cos_sin[across] + sin_cos[across]);
            (Point::new(frequency(across), frequency(down)), value.dot(value))
        })
    })
}

/// The strongest wave about `centre` of the flat skin.
pub fn wave_at(picture: &Picture, fingertip: &Fingertip, centre: Point) -> Wave {
    let corner = centre - Point::new(0.5, 0.5) * (SIDE as f32 / SCALE);
    let window = Patch { corner, scale: SCALE, size: [SIDE; 2] }.read(picture, fingertip);
    let detail = window.zip(&window.box_mean(3), |value, mean| value - mean);
    let ridges = |cycles: Point| cycles.length() * SCALE / SIDE as f32;
    // Skin's mottle falls with frequency, which the weighting evens out.
    let band: Vec<(Point, f32)> = power_spectrum(&detail)
        .filter(|&(cycles, _)| POSSIBLE_RIDGES.contains(&ridges(cycles)))
        .map(|(cycles, power)| (cycles, power * cycles.dot(cycles)))
        .collect();
    let (peak, _) = *band.iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("the band is not empty");
    let (mut near, mut all, mut moment) = (1e-12, ROUNDING_POWER, 0.0);
    for (cycles, power) in band {
        all += power;
        if (cycles - peak).length().min((cycles + peak).length()) < 1.5 {
            near += power;
            moment += power * ridges(cycles);
        }
    }
    let [noise, clear] = PEAK_SHARES;
    Wave { ridges: moment / near, clarity: ((near / all - noise) / (clear - noise)).clamp(0.0, 1.0) }
}
