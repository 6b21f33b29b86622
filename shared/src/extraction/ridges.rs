//! Plain measurements of an aligned print's ridges.

use crate::geometry::Point;
use crate::image::Plane;
use crate::template::{CELL_STRIDE, Cell};

/// Pixels between the lags at which ridges are compared with their neighbours.
const LAG_STEP: f32 = 0.5;
const LAGS: usize = 28;
/// Cells enough for a steady mean.
const SAMPLED_CELLS: usize = 48;
/// Shifts of two to five ridges, in pixels. Real ridges no longer correlate with themselves at this distance.
const SHIFTS: std::ops::RangeInclusive<isize> = 10..=22;

/// The rows of pixels in a cell, less any that touch the plane's edge.
fn rows(plane: &Plane, cell: &Cell) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
    let span = |index: u8, len: usize| {
        let middle = usize::from(index) * CELL_STRIDE;
        middle.saturating_sub(CELL_STRIDE / 2).max(1)..(middle + CELL_STRIDE / 2).min(len - 1)
    };
    let (width, columns) = (plane.width, span(cell.column, plane.width));
    span(cell.row, plane.height).map(move |y| y * width + columns.start..y * width + columns.end)
}

/// The typical distance between ridges, in pixels: the shift across them at which the print best
/// repeats itself. Unlike a spectrum, this is not misled by the harmonics of thin ridges.
pub fn period(aligned: &Plane, cells: &[Cell]) -> f32 {
    let (values, width) = (&aligned.values, aligned.width);
    let mut repeats = [0.0; LAGS];
    for cell in cells.iter().step_by(cells.len().div_ceil(SAMPLED_CELLS).max(1)) {
        let pixels = || rows(aligned, cell).flatten();
        let gradient =
            |at: usize| Point::new(values[at + 1] - values[at - 1], values[at + width] - values[at - width]);
        let doubled =
            pixels().map(gradient).fold(Point::default(), |sum, gradient| sum + gradient.rotated(gradient));
        let step = Point::towards(doubled.radians() / 2.0) * LAG_STEP;
        for at in pixels().step_by(3) {
            let (pixel, weight) = (Point::in_grid(at, width), values[at] * cell.reliability());
            for (lag, repeat) in (0u8..).zip(&mut repeats) {
                *repeat += weight * aligned.at(pixel + step * f32::from(lag));
            }
        }
    }
    let trough = repeats.iter().position(|&repeat| repeat < 0.0).unwrap_or(LAGS - 2).clamp(1, LAGS - 2);
    let peak = (trough..LAGS - 1).max_by(|&a, &b| repeats[a].total_cmp(&repeats[b])).unwrap_or(trough);
    let [before, top, after] = [peak - 1, peak, peak + 1].map(|lag| repeats[lag]);
    (peak as f32 + (0.5 * (after - before) / (2.0 * top - before - after).max(1e-6)).clamp(-0.5, 0.5))
        * LAG_STEP
}

/// The best correlation of the cells' pixels with a shifted copy of themselves, where the two overlap.
pub fn peak_autocorrelation(aligned: &Plane, cells: &[Cell]) -> f32 {
    // Zeros after each row keep a shift from wrapping into the next, and integers sum on vectors.
    let (near, far) = (*SHIFTS.start(), *SHIFTS.end());
    let width = aligned.width + far as usize;
    let mut skin = vec![0i8; width * aligned.height];
    for at in cells.iter().flat_map(|cell| rows(aligned, cell)).flatten() {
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
    let values = cells.iter().flat_map(|cell| rows(aligned, cell)).flat_map(|row| &aligned.values[row]);
    let (count, squares, cubes) =
        values.fold((1e-6f32, 1e-6f32, 0.0), |sum, v| (sum.0 + 1.0, sum.1 + v * v, sum.2 + v * v * v));
    cubes / count / (squares / count).powf(1.5)
}
