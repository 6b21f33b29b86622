//! Ridges grown along a flow by repeated Gabor filtering, and the minutiae where they collide.
//!
//! Growth runs at half the skin's resolution, which is a sixteenth of the work.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use ridgeprint::Minutia;
use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::{Field, Flow};
use crate::random::Random;

/// Skin pixels to one pixel of growth.
const SCALE: f32 = 2.0;
const RADIUS: usize = 5;
const SIDE: usize = 2 * RADIUS + 1;
const ROW: usize = 16;
const ANGLES: usize = 48;
const PERIODS: usize = 14;
const SHORTEST_PERIOD: f32 = 3.4;
const PERIOD_STEP: f32 = 0.22;
/// High gains spread the seeds without leaving holes; low ones let the ridges settle.
const GAINS: [f32; 8] = [30.0, 12.0, 8.0, 5.0, 3.0, 2.0, 2.0, 2.0];

type Kernel = [[f32; ROW]; SIDE];

/// The even and the odd filters, by period and then angle.
static BANKS: LazyLock<[Vec<Kernel>; 2]> = LazyLock::new(|| {
    [0.0, PI / 2.0].map(|phase| (0..PERIODS * ANGLES).map(|index| kernel(index, phase)).collect())
});

/// The unit vector across the ridges of filter `index`.
fn normal(index: usize) -> Point {
    Point::towards((index % ANGLES) as f32 * PI / ANGLES as f32 + PI / 2.0)
}

/// A filter with no response to a constant and a gain of one for its own wave.
fn kernel(index: usize, phase: f32) -> Kernel {
    let period = SHORTEST_PERIOD + (index / ANGLES) as f32 * PERIOD_STEP;
    let offset = |tap: usize| Point::in_grid(tap, SIDE) - Point::new(RADIUS as f32, RADIUS as f32);
    let envelope = |tap| (-offset(tap).dot(offset(tap)) / (2.0 * (0.42 * period).powi(2))).exp();
    let wave = |tap| (TAU / period * offset(tap).dot(normal(index)) + phase).cos();
    let sum =
        |term: &dyn Fn(usize) -> f32| (0..SIDE * SIDE).map(|tap| envelope(tap) * term(tap)).sum::<f32>();
    let mean = sum(&wave) / sum(&|_| 1.0);
    let gain = sum(&|tap| (wave(tap) - mean) * wave(tap));
    let tap = |tap| envelope(tap) * (wave(tap) - mean) / gain;
    std::array::from_fn(|y| std::array::from_fn(|x| if x < SIDE { tap(y * SIDE + x) } else { 0.0 }))
}

/// Which filter applies at each pixel of a finger. Twins share one.
pub struct Bed {
    /// With a border wide enough for any filter.
    width: usize,
    height: usize,
    /// The index of each pixel on the finger, and of its filter.
    sites: Vec<(usize, usize)>,
}

impl Bed {
    /// The bed for ridges along `flow` that are `period` skin pixels apart.
    pub fn new(flow: &Flow, period: &Field) -> Self {
        let (across, down) = (flow.width / SCALE as usize, flow.height / SCALE as usize);
        let width = across + ROW;
        let site = |index: usize| {
            let pixel = Point::in_grid(index, across) * SCALE;
            (flow.area.at(pixel) > 0.02).then(|| {
                let angle = ((flow.radians(pixel) / PI + 1.0) * ANGLES as f32 + 0.5) as usize % ANGLES;
                let period = ((period.at(pixel) / SCALE - SHORTEST_PERIOD) / PERIOD_STEP + 0.5) as usize;
                (
                    (index / across + RADIUS) * width + index % across + RADIUS,
                    period.min(PERIODS - 1) * ANGLES + angle,
                )
            })
        };
        Self { width, height: down + SIDE, sites: (0..across * down).filter_map(site).collect() }
    }

    /// New ridges at the skin's resolution, of amplitude about one, and their minutiae.
    pub fn grow(&self, random: &mut Random) -> (Plane, Vec<Minutia>) {
        let mut ridges = vec![0.0; self.width * self.height];
        // Each seed starts a patch with a phase of its own, so more seeds give more minutiae.
        for _ in 0..(self.sites.len() as f32 / random.scale_between(90.0, 380.0)) as usize {
            ridges[random.pick(&self.sites).0] = random.sign();
        }
        for gain in GAINS {
            ridges = self.filtered(&ridges, &BANKS[0]);
            ridges.iter_mut().for_each(|value| *value = (*value * gain).clamp(-1.0, 1.0));
        }
        let [even, odd] = BANKS.each_ref().map(|bank| self.filtered(&ridges, bank));
        (self.enlarged(&even), self.minutiae(&even, &odd))
    }

    fn filtered(&self, values: &[f32], bank: &[Kernel]) -> Vec<f32> {
        dispatch!(Level::new(), simd => self.filtered_with(simd, values, bank))
    }

    #[inline(always)]
    fn filtered_with<S: Simd>(&self, simd: S, values: &[f32], bank: &[Kernel]) -> Vec<f32> {
        let mut result = vec![0.0; values.len()];
        for &(site, filter) in &self.sites {
            let patch = &values[site - RADIUS * self.width - RADIUS..];
            let mut sum = f32x16::splat(simd, 0.0);
            for (y, taps) in bank[filter].iter().enumerate() {
                let row = f32x16::from_slice(simd, &patch[y * self.width..][..ROW]);
                sum = row.mul_add(f32x16::from_slice(simd, taps), sum);
            }
            result[site] = sum.reduce_sum();
        }
        result
    }

    /// Cubic interpolation to the skin's resolution.
    fn enlarged(&self, values: &[f32]) -> Plane {
        let (across, down) = (self.width - ROW, self.height - SIDE);
        let mut sparse = Plane::filled(2 * across, 2 * down, 0.0);
        for (y, row) in sparse.values.chunks_exact_mut(4 * across).enumerate() {
            let source = &values[(y + RADIUS) * self.width + RADIUS..][..across];
            row.iter_mut().step_by(2).zip(source).for_each(|(to, from)| *to = 0.85 * from);
        }
        sparse.filtered(&[-0.0625, 0.0, 0.5625, 1.0, 0.5625, 0.0, -0.0625])
    }

    /// A minutia is a point round which the ridges' phase makes a full turn.
    fn minutiae(&self, even: &[f32], odd: &[f32]) -> Vec<Minutia> {
        let mut normals = vec![Point::default(); even.len()];
        let table: [Point; ANGLES] = std::array::from_fn(normal);
        self.sites.iter().for_each(|&(site, filter)| normals[site] = table[filter % ANGLES]);
        let minutia = |&(site, _): &(usize, usize)| {
            let corners = [site, site + 1, site + 1 + self.width, site + self.width];
            let agreement = corners.map(|corner| normals[corner].dot(normals[site]));
            // At a core, a delta or the finger's edge, the phase has no one direction.
            if agreement.iter().any(|agreement| agreement.abs() < 0.9) {
                return None;
            }
            let phase =
                |i: usize| Point::new(even[corners[i % 4]], odd[corners[i % 4]] * agreement[i % 4].signum());
            let crossing =
                |i| match (phase(i).y > 0.0, phase(i + 1).y > 0.0, phase(i).cross(phase(i + 1)) > 0.0) {
                    (false, true, true) => 1,
                    (true, false, false) => -1,
                    _ => 0,
                };
            let winding: i32 = (0..4).map(crossing).sum();
            (winding != 0).then(|| {
                Minutia::at(
                    (Point::in_grid(site, self.width) - Point::new(1.0, 1.0) * (RADIUS as f32 - 0.5)
                        + zero_of(std::array::from_fn(phase)))
                        * SCALE,
                    normals[site].rotated(Point::new(0.0, -winding as f32)).radians(),
                )
            })
        };
        let all: Vec<Minutia> = self.sites.iter().filter_map(minutia).collect();
        // Two that face each other within a ridge's width cancel out, and leave nothing to see.
        let cancel = |a: &Minutia, b: &Minutia| {
            (a.position - b.position).length() < 7.0 && (a.radians - b.radians).cos() < 0.0
        };
        all.iter().filter(|a| !all.iter().any(|b| cancel(a, b))).copied().collect()
    }
}

/// Where a field is zero, from the middle of a unit square, given its `corners` clockwise from the top left.
fn zero_of(corners: [Point; 4]) -> Point {
    let [a, b, c, d] = corners;
    let (middle, across, down) = ((a + b + c + d) * 0.25, (b + c - a - d) * 0.5, (c + d - a - b) * 0.5);
    let within = |part: f32| (part / (across.cross(down) + 1e-12)).clamp(-0.5, 0.5);
    Point::new(within(down.cross(middle)), within(middle.cross(across)))
}
