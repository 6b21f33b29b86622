//! From real values to integers, and from their sums back again.

use super::grid::VECTOR;
use super::{Filter, Grid};
use crate::geometry::at_least;

/// The steps between an input's extremes. With one to spare, rounding never leaves a byte.
const STEPS: f32 = 254.0;

/// The nearest integer, in the low 22 bits. Unlike a cast, this runs on vectors.
#[inline(always)]
fn round(value: f32) -> u32 {
    (value + 12_582_912.0).to_bits()
}

/// How an input is rounded.
#[derive(Clone, Copy)]
pub struct Range {
    /// Levels to one unit.
    scale: f32,
    /// The level of zero, counted from the lowest.
    pub zero_point: u8,
}

impl Range {
    #[inline(always)]
    pub fn of(values: &[f32]) -> Self {
        let (mut below, mut above) = ([0.0f32; VECTOR], [0.0f32; VECTOR]);
        let (vectors, rest) = values.as_chunks::<VECTOR>();
        let mut last = [0.0; VECTOR];
        last[..rest.len()].copy_from_slice(rest);
        for part in [vectors, &[last]] {
            for vector in part {
                for lane in 0..VECTOR {
                    below[lane] = at_least(-vector[lane], below[lane]);
                    above[lane] = at_least(vector[lane], above[lane]);
                }
            }
        }
        let [below, above] = [below, above].map(|lanes| lanes.into_iter().fold(0.0, at_least));
        let scale = STEPS / at_least(below + above, 1e-20);
        Self { scale, zero_point: round(below * scale) as u8 }
    }

    /// `input` in the middle of a grid of `[width, height]` whose other pixels are `level(0)`. A `level`
    /// is given signed levels in its low bits. One word follows, so that the last pixel can be read as one.
    #[inline(always)]
    pub fn padded<T: Copy>(
        self,
        input: &Grid,
        ([left, top], [width, height]): ([usize; 2], [usize; 2]),
        level: impl Fn(u32) -> T,
    ) -> Vec<T> {
        let (row, channels) = (width * input.channels, input.channels);
        let mut padded = vec![level(round(0.0)); height * row + 4];
        let rows = padded[top * row + left * channels..].chunks_mut(row);
        for (to, from) in rows.zip(input.values.chunks_exact(input.width * channels)) {
            for (to, from) in to.iter_mut().zip(from) {
                *to = level(round(from * self.scale));
            }
        }
        padded
    }
}

/// A layer's output, as it is filled in.
pub struct Output<'a> {
    pub grid: Grid,
    /// What one unit of each output's sum stands for.
    units: Vec<f32>,
    bias: &'a [f32],
    skip: Option<&'a [f32]>,
    floor: f32,
}

impl<'a> Output<'a> {
    pub fn new(filter: &'a Filter, input: &Grid, range: Range, skip: Option<&'a Grid>) -> Self {
        let [_, height, width, channels] = filter.config.output_shape([1, input.height, input.width, 0]);
        Self {
            grid: Grid { width, height, channels, values: vec![0.0; width * height * channels] },
            units: filter.steps.iter().map(|step| step / range.scale).collect(),
            bias: &filter.bias,
            skip: skip.map(|skip| &skip.values[..]),
            floor: if filter.config.rectified { 0.0 } else { f32::NEG_INFINITY },
        }
    }

    /// Finishes one `panel` of a `pixel`'s outputs.
    #[inline(always)]
    pub fn set<const PANEL: usize>(&mut self, pixel: usize, panel: usize, sums: &[i32; PANEL]) {
        let part = |values: &[f32], start: usize| -> [f32; PANEL] {
            *values[start + panel * PANEL..].first_chunk().expect("panels fill the channels")
        };
        let (start, units, mut values) =
            (pixel * self.grid.channels, part(&self.units, 0), part(self.bias, 0));
        if let Some(skip) = self.skip {
            let skip = part(skip, start);
            for at in 0..PANEL {
                values[at] += skip[at];
            }
        }
        for at in 0..PANEL {
            values[at] = at_least(values[at] + sums[at] as f32 * units[at], self.floor);
        }
        self.grid.values[start + panel * PANEL..][..PANEL].copy_from_slice(&values);
    }
}
