//! Plain measurements of an aligned print's ridges.

use crate::geometry::Point;
use crate::image::Plane;
use crate::template::{CELL_STRIDE, Cell};

/// Pixels between the lags at which ridges are compared with their neighbours.
const LAG_STEP: f32 = 0.5;
const LAGS: usize = 28;
/// Fine ridges may repeat best at twice their period, so an earlier peak is taken if it has this share.
const FIRST_PEAK_SHARE: f32 = 0.5;
/// Cells enough for a steady mean.
const SAMPLED_CELLS: usize = 48;
/// Shifts of two to five ridges, in pixels. Real ridges no longer correlate with themselves at this distance.
const SHIFTS: std::ops::RangeInclusive<isize> = 10..=22;

/// The rows of pixels in the cell at a `[column, row]`, less any that touch the plane's edge.
fn rows(plane: &Plane, [column, row]: [usize; 2]) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
    let span = |index: usize, len: usize| {
        let middle = index * CELL_STRIDE;
        middle.saturating_sub(CELL_STRIDE / 2).max(1)..(middle + CELL_STRIDE / 2).min(len - 1)
    };
    let (width, columns) = (plane.width, span(column, plane.width));
    span(row, plane.height).map(move |y| y * width + columns.start..y * width + columns.end)
}

fn place(cell: &Cell) -> [usize; 2] {
    [cell.column.into(), cell.row.into()]
}

/// The typical distance between the ridges of `cells`, in pixels.
pub fn period(aligned: &Plane, cells: &[Cell]) -> f32 {
    let sampled = cells.iter().step_by(cells.len().div_ceil(SAMPLED_CELLS).max(1));
    Repetition::of(aligned, sampled.map(|cell| (place(cell), cell.reliability()))).period
}

/// The shift across its ridges at which a picture best repeats itself. Unlike a spectrum's peak, this
/// is not misled by the harmonics of thin ridges.
pub struct Repetition {
    /// In pixels.
    pub period: f32,
    /// From the autocorrelation's trough to its peak: about 1 for clear ridges, and 0 for none.
    pub strength: f32,
}

impl Repetition {
    /// Over all of a normalised `plane`, where it is not known which part is skin.
    pub fn anywhere(plane: &Plane) -> Self {
        let [across, down] = [plane.width, plane.height].map(|side| side / CELL_STRIDE);
        let step = (across * down / (4 * SAMPLED_CELLS)).isqrt().max(1);
        let rows = (step / 2..down).step_by(step);
        Self::of(
            plane,
            rows.flat_map(|row| (step / 2..across).step_by(step).map(move |column| ([column, row], 1.0))),
        )
    }

    /// Over some cells, each with a weight.
    fn of(plane: &Plane, cells: impl Iterator<Item = ([usize; 2], f32)>) -> Self {
        let (values, width) = (&plane.values, plane.width);
        let mut repeats = [0.0; LAGS];
        for (place, weight) in cells {
            let pixels = || rows(plane, place).flatten();
            let gradient = |at: usize| {
                Point::new(values[at + 1] - values[at - 1], values[at + width] - values[at - width])
            };
            let doubled = pixels()
                .map(gradient)
                .fold(Point::default(), |sum, gradient| sum + gradient.rotated(gradient));
            let step = Point::towards(doubled.radians() / 2.0) * LAG_STEP;
            for at in pixels().step_by(3) {
                let (pixel, weight) = (Point::in_grid(at, width), values[at] * weight);
                for (lag, repeat) in (0u8..).zip(&mut repeats) {
                    *repeat += weight * plane.at(pixel + step * f32::from(lag));
                }
            }
        }
        let trough = repeats.iter().position(|&repeat| repeat < 0.0).unwrap_or(LAGS - 2).clamp(1, LAGS - 2);
        let highest = (trough..LAGS - 1).max_by(|&a, &b| repeats[a].total_cmp(&repeats[b])).unwrap_or(trough);
        let is_peak =
            |&lag: &usize| repeats[lag] >= repeats[lag + 1].max(FIRST_PEAK_SHARE * repeats[highest]);
        let peak = (trough..highest).find(is_peak).unwrap_or(highest);
        let [before, top, after] = [peak - 1, peak, peak + 1].map(|lag| repeats[lag]);
        let offset = (0.5 * (after - before) / (2.0 * top - before - after).max(1e-6)).clamp(-0.5, 0.5);
        let lowest = repeats[..peak].iter().copied().fold(top, f32::min);
        Self { period: (peak as f32 + offset) * LAG_STEP, strength: (top - lowest) / repeats[0].max(1e-6) }
    }
}

/// The best correlation of the cells' pixels with a shifted copy of themselves, where the two overlap.
pub fn peak_autocorrelation(aligned: &Plane, cells: &[Cell]) -> f32 {
    // Zeros after each row keep a shift from wrapping into the next, and integers sum on vectors.
    let (near, far) = (*SHIFTS.start(), *SHIFTS.end());
    let width = aligned.width + far as usize;
    let mut skin = vec![0i8; width * aligned.height];
    for at in cells.iter().flat_map(|cell| rows(aligned, place(cell))).flatten() {
        skin[at / aligned.width * width + at % aligned.width] = (aligned.values[at] * 32.0) as i8;
    }
    let shifts = (0..=far).flat_map(|y| (-far..=far).map(move |x| (x, y)));
    let shifts = shifts.filter(|(x, y)| (near * near..=far * far).contains(&(x * x + y * y)));
    let copies = shifts.filter_map(|(x, y)| skin.get((y * width as isize + x).unsigned_abs()..));
    let products = |copy| sum_of_pairs([&skin, copy], width, |a, b| a * b);
    copies.max_by_key(|&copy| products(copy)).map_or(0.0, |copy| {
        let shared = |a: i32, b: i32| if a * b == 0 { 0 } else { (a * a + b * b) / 2 };
        products(copy) as f32 / sum_of_pairs([&skin, copy], width, shared).max(1) as f32
    })
}

/// The sum of a `term` over every fourth row of two pictures.
fn sum_of_pairs([a, b]: [&[i8]; 2], width: usize, term: impl Fn(i32, i32) -> i32) -> i32 {
    let row = |(a, b): (&[i8], &[i8])| a.iter().zip(b).map(|(&a, &b)| term(a.into(), b.into())).sum::<i32>();
    a.chunks(width).zip(b.chunks(width)).step_by(4).map(row).sum()
}

/// Negative where dark ridges are thinner than their valleys, and positive where they are thicker.
pub fn skewness(aligned: &Plane, cells: &[Cell]) -> f32 {
    let values =
        cells.iter().flat_map(|cell| rows(aligned, place(cell))).flat_map(|row| &aligned.values[row]);
    let (count, squares, cubes) =
        values.fold((1e-6f32, 1e-6f32, 0.0), |sum, v| (sum.0 + 1.0, sum.1 + v * v, sum.2 + v * v * v));
    cubes / count / libm::powf(squares / count, 1.5)
}
