//! Winograd's F(2×2, 3×3): sixteen products for four outputs, where a direct convolution takes 36.
//!
//! With the filter's transform doubled along each axis, every value is an integer of at most 12 bits, and
//! the result is exactly four times the direct one.

use super::Grid;
use super::grid::VECTOR;
use super::kernel::{BLOCK_ROWS, Gathered, Kernel};
use super::quantised::{Output, Range};
use crate::network::ConvConfig;

/// The values of a transformed tile.
const PLACES: usize = 16;

pub struct Winograd {
    /// By panel, then by place, then by pair of inputs, then by output.
    words: Vec<u32>,
}

impl Winograd {
    pub fn suits(config: ConvConfig) -> bool {
        let shape = (config.size, config.padding, config.stride);
        shape == ([3; 2], [1; 2], 1) && config.inputs.is_multiple_of(VECTOR)
    }

    #[inline(always)]
    pub fn new<const PANEL: usize>(ConvConfig { inputs, outputs, .. }: ConvConfig, weight: &[i8]) -> Self {
        let (pairs, weight) = (inputs / 2, weight.as_chunks::<PANEL>().0);
        let mut words = vec![[0u32; PANEL]; outputs / PANEL * PLACES * pairs];
        for (panel, words) in words.chunks_exact_mut(PLACES * pairs).enumerate() {
            for input in 0..inputs {
                let mut places = [[0i16; PANEL]; PLACES];
                let tap = |tap: usize| &weight[(tap * inputs + input) * (outputs / PANEL) + panel];
                let taps: [_; 9] = std::array::from_fn(tap);
                for at in 0..PANEL {
                    let row = |y: usize| filter_line([0, 1, 2].map(|x| taps[3 * y + x][at].into()));
                    let rows = [row(0), row(1), row(2)];
                    for x in 0..4 {
                        let column = filter_line([rows[0][x], rows[1][x], rows[2][x]]);
                        (0..4).for_each(|y| places[4 * y + x][at] = column[y]);
                    }
                }
                for (place, values) in places.iter().enumerate() {
                    let word = &mut words[place * pairs + input / 2];
                    for at in 0..PANEL {
                        word[at] |= u32::from(values[at].cast_unsigned()) << (input % 2 * 16);
                    }
                }
            }
        }
        Self { words: words.into_flattened() }
    }

    #[inline(always)]
    pub fn convolve<const PANEL: usize>(
        &self,
        kernel: impl Kernel<PANEL>,
        input: &Grid,
        range: Range,
        output: &mut Output,
    ) {
        let &Grid { width, height, channels, .. } = input;
        let (across, down, vectors) = (width.div_ceil(2), height.div_ceil(2), channels / VECTOR);
        let padded = range.padded(input, ([1, 1], [2 * across + 2, 2 * down + 2]), |level| level as i16);
        let (padded, row) = (padded.as_chunks::<VECTOR>().0, (2 * across + 2) * vectors);
        let corners: Vec<[usize; 2]> =
            (0..across * down).map(|tile| [tile % across * 2, tile / across * 2]).collect();

        // By tile, then by place, then by input.
        let mut transformed = vec![[0i16; VECTOR]; BLOCK_ROWS * PLACES * vectors];
        let rows: [[u32; BLOCK_ROWS]; PLACES] = std::array::from_fn(|place| {
            std::array::from_fn(|tile| ((tile * PLACES + place) * channels * 2) as u32)
        });
        let columns: Vec<u32> = (0..channels as u32 * 2).step_by(4).collect();
        let mut sums = [[[0; PANEL]; BLOCK_ROWS]; PLACES];
        for corners in corners.chunks(BLOCK_ROWS) {
            for (&[x, y], tile) in corners.iter().zip(transformed.chunks_exact_mut(PLACES * vectors)) {
                transform_tile(&padded[y * row + x * vectors..], row, tile);
            }
            let left = rows.each_ref().map(|rows| Gathered::new(transformed.as_flattened(), rows, &columns));
            let panels = self.words.as_chunks().0.chunks_exact(PLACES * columns.len());
            for (panel, weights) in panels.enumerate() {
                for (place, weights) in weights.chunks_exact(columns.len()).enumerate() {
                    kernel.product(left[place], weights, &mut sums[place]);
                }
                for (tile, &[left, top]) in corners.iter().enumerate() {
                    for (at, sums) in outputs(&sums, tile).iter().enumerate() {
                        let (x, y) = (left + at % 2, top + at / 2);
                        if x < width && y < height {
                            output.set(y * width + x, panel, sums);
                        }
                    }
                }
            }
        }
    }
}

/// Twice G times three taps.
#[inline(always)]
fn filter_line([a, b, c]: [i16; 3]) -> [i16; 4] {
    [2 * a, a + b + c, a - b + c, 2 * c]
}

/// Bᵀ times four inputs.
#[inline(always)]
fn input_line([a, b, c, d]: [&[i16; VECTOR]; 4]) -> [[i16; VECTOR]; 4] {
    let mut line = [[0; VECTOR]; 4];
    for at in 0..VECTOR {
        line[0][at] = a[at].wrapping_sub(c[at]);
        line[1][at] = b[at].wrapping_add(c[at]);
        line[2][at] = c[at].wrapping_sub(b[at]);
        line[3][at] = b[at].wrapping_sub(d[at]);
    }
    line
}

/// Transforms the 4×4 pixels at the start of `pixels`, which has so many vectors to a `row`.
#[inline(always)]
fn transform_tile(pixels: &[[i16; VECTOR]], row: usize, tile: &mut [[i16; VECTOR]]) {
    let vectors = tile.len() / PLACES;
    for vector in 0..vectors {
        let mut rows = [[[0; VECTOR]; 4]; 4];
        for (y, line) in rows.iter_mut().enumerate() {
            let at = |x: usize| &pixels[y * row + x * vectors + vector];
            *line = input_line([at(0), at(1), at(2), at(3)]);
        }
        for x in 0..4 {
            let column = input_line([&rows[0][x], &rows[1][x], &rows[2][x], &rows[3][x]]);
            for (y, values) in column.into_iter().enumerate() {
                tile[(4 * y + x) * vectors + vector] = values;
            }
        }
    }
}

/// Aᵀ times four sums. They may wrap on the way to a result that fits.
#[inline(always)]
fn output_line<const PANEL: usize>([a, b, c, d]: [&[i32; PANEL]; 4]) -> [[i32; PANEL]; 2] {
    let mut line = [[0; PANEL]; 2];
    for at in 0..PANEL {
        line[0][at] = a[at].wrapping_add(b[at]).wrapping_add(c[at]);
        line[1][at] = b[at].wrapping_sub(c[at]).wrapping_sub(d[at]);
    }
    line
}

/// The four outputs of a `tile`, row by row.
#[inline(always)]
fn outputs<const PANEL: usize>(
    sums: &[[[i32; PANEL]; BLOCK_ROWS]; PLACES],
    tile: usize,
) -> [[i32; PANEL]; 4] {
    let (mut rows, mut outputs) = ([[[0; PANEL]; 2]; 4], [[0; PANEL]; 4]);
    for (line, [a, b, c, d]) in rows.iter_mut().zip(sums.as_chunks().0) {
        *line = output_line([&a[tile], &b[tile], &c[tile], &d[tile]]);
    }
    for x in 0..2 {
        [outputs[x], outputs[2 + x]] = output_line([&rows[0][x], &rows[1][x], &rows[2][x], &rows[3][x]]);
    }
    outputs.as_flattened_mut().iter_mut().for_each(|sum| *sum >>= 2);
    outputs
}
