//! A convolution as one matrix product, whose rows are the input's patches where they lie.

use super::Grid;
use super::kernel::{BLOCK_ROWS, Gathered, Kernel};
use super::quantised::{Output, Range};
use crate::network::ConvConfig;

/// Pixels that share one pass over the weights.
const BLOCK: usize = 4 * BLOCK_ROWS;

pub struct Direct {
    /// By panel, then by word of a patch, then by output. A filter's row is filled to whole words with zeros.
    words: Vec<u32>,
    /// The sum of each output's weights.
    totals: Vec<i32>,
}

impl Direct {
    #[inline(always)]
    pub fn new<const PANEL: usize>(config: ConvConfig, weight: &[i8], taps: usize) -> Self {
        let (outputs, bits) = (config.outputs, 32 / taps);
        let (mut words, mut totals) = (Vec::new(), vec![0; outputs]);
        for (panel, totals) in totals.as_chunks_mut::<PANEL>().0.iter_mut().enumerate() {
            let rows = weight.chunks_exact(config.size[1] * config.inputs * outputs);
            for neighbours in rows.flat_map(|row| row.chunks(taps * outputs)) {
                let mut word = [0u32; PANEL];
                for (tap, weights) in neighbours.chunks_exact(outputs).enumerate() {
                    let weights = &weights.as_chunks::<PANEL>().0[panel];
                    for at in 0..PANEL {
                        word[at] |= (weights[at] as u32 & u32::MAX >> (32 - bits)) << (tap * bits);
                        totals[at] += i32::from(weights[at]);
                    }
                }
                words.extend(word);
            }
        }
        Self { words, totals }
    }

    #[inline(always)]
    pub fn convolve<const PANEL: usize, K: Kernel<PANEL>>(
        &self,
        kernel: K,
        config: ConvConfig,
        input: &Grid,
        range: Range,
        output: &mut Output,
    ) {
        let [top, left] = config.padding;
        let frame @ (_, [width, _]) = ([left, top], [input.width + 2 * left, input.height + 2 * top]);
        if K::TAPS == 2 {
            let padded = range.padded(input, frame, |level| level as i16);
            self.multiply(kernel, config, (&padded, width), 0, output);
        } else {
            let zero = i32::from(range.zero_point) + K::OFFSET;
            let padded = range.padded(input, frame, |level| (level as u8).wrapping_add(zero as u8));
            self.multiply(kernel, config, (&padded, width), zero, output);
        }
    }

    /// `zero` is what stands for that in the `padded` input, which is `width` pixels across.
    #[inline(always)]
    fn multiply<const PANEL: usize, T: Copy + Into<i16>>(
        &self,
        kernel: impl Kernel<PANEL>,
        ConvConfig { size, stride, inputs, .. }: ConvConfig,
        (padded, width): (&[T], usize),
        zero: i32,
        output: &mut Output,
    ) {
        let (pixel, across) = (inputs * size_of::<T>(), output.grid.width);
        let (mut columns, mut patches) = (Vec::new(), Vec::new());
        for y in 0..size[0] {
            columns.extend((0..size[1] * pixel).step_by(4).map(|at| (y * width * pixel + at) as u32));
        }
        for y in 0..output.grid.height {
            patches.extend((0..across).map(|x| ((y * width + x) * stride * pixel) as u32));
        }
        let pixels = patches.len();
        patches.resize(pixels.next_multiple_of(BLOCK_ROWS), 0);

        let mut sums = [[0; PANEL]; BLOCK];
        for (first, rows) in (0..).step_by(BLOCK).zip(patches.chunks(BLOCK)) {
            let left = Gathered::new(padded, rows, &columns);
            for (panel, weights) in self.words.as_chunks().0.chunks_exact(columns.len()).enumerate() {
                kernel.product(left, weights, &mut sums);
                let totals = self.totals.as_chunks::<PANEL>().0[panel];
                for (pixel, sums) in (first..pixels).zip(&mut sums) {
                    for at in 0..PANEL {
                        sums[at] -= zero * totals[at];
                    }
                    output.set(pixel, panel, sums);
                }
            }
        }
    }
}
