//! Inference in 8-bit integers, with no burn in it.
//!
//! A weight is a signed byte with a scale for each output. Each layer's input is rounded to 255 levels
//! between its own extremes (dynamic quantisation). Sums of integers are exact, however they are
//! ordered, and no other sum depends on a vector's width, so every processor gives the same bits.

#[cfg(target_arch = "aarch64")]
mod arm;
mod direct;
mod grid;
mod kernel;
mod quantised;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "wasm32")]
mod wasm;
mod winograd;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::{ConvConfig, Layer};
use crate::model::precision::{Stored, bytes_of, restore};
use crate::{Error, Result};
use direct::Direct;
pub use grid::Grid;
use kernel::{Kernel, Processor};
use winograd::Winograd;

/// A convolution of bytes.
pub struct IntegerConv {
    filter: Filter,
    outputs: usize,
    processor: Processor,
    packed: Packed,
}

/// All of a layer but its weights. Channels are counted as a [`Grid`] pads them.
struct Filter {
    config: ConvConfig,
    /// What one unit of each output's weights stands for.
    steps: Vec<f32>,
    bias: Vec<f32>,
}

/// A layer's weights, in the order that a kernel reads them.
enum Packed {
    Direct(Direct),
    Winograd(Winograd),
}

impl IntegerConv {
    /// The layer at `path` among a file's `tensors`.
    pub(crate) fn load(tensors: &Stored, path: &str, config: ConvConfig) -> Result<Self> {
        let missing = |part: &str, shape: &[usize]| {
            Error::InvalidModel(format!("it has no finite {path}.{part} of shape {shape:?}"))
        };
        let (shape, outputs) = (config.weight_shape(), [config.outputs]);
        let (weight, steps) =
            bytes_of(tensors, &format!("{path}.weight"), shape).ok_or_else(|| missing("weight", &shape))?;
        let bias =
            restore(tensors, &format!("{path}.bias"), &outputs).ok_or_else(|| missing("bias", &outputs))?;
        Ok(Self::new(Processor::best(), config, &weight, [steps, bias]))
    }

    fn new(processor: Processor, given: ConvConfig, weight: &[i8], per_output: [Vec<f32>; 2]) -> Self {
        let whole = |channels: usize| channels.next_multiple_of(grid::VECTOR);
        let inputs = if reads_an_image(given) { given.inputs } else { whole(given.inputs) };
        let config = ConvConfig { inputs, outputs: whole(given.outputs), ..given };
        let mut padded = vec![0; config.weight_shape().iter().product()];
        for (tap, weights) in weight.chunks_exact(given.outputs).enumerate() {
            let tap = tap / given.inputs * config.inputs + tap % given.inputs;
            padded[tap * config.outputs..][..given.outputs].copy_from_slice(weights);
        }
        let [steps, bias] = per_output.map(|mut values| {
            values.resize(config.outputs, 0.0);
            values
        });
        let packed = processor.run(config.outputs, Packing { config, weight: &padded });
        Self { filter: Filter { config, steps, bias }, outputs: given.outputs, processor, packed }
    }

    /// Channels out, without those that pad them.
    pub fn outputs(&self) -> usize {
        self.outputs
    }
}

/// Only a first layer is so wide, and its input is not padded as every layer's output is.
fn reads_an_image(config: ConvConfig) -> bool {
    config.size[0] > 3
}

impl Layer for IntegerConv {
    type Grid = Grid;

    fn convolve_onto(&self, input: &Grid, skip: Option<&Grid>) -> Grid {
        let config = self.filter.config;
        assert_eq!(input.channels, config.inputs, "a layer was given the wrong number of channels");
        self.processor.run(config.outputs, Convolving { layer: self, input, skip })
    }

    fn add_doubled(coarse: Grid, mut fine: Grid) -> Grid {
        for (index, pixel) in fine.values.chunks_exact_mut(fine.channels).enumerate() {
            let parent = coarse.pixel(index / fine.width / 2 * coarse.width + index % fine.width / 2);
            pixel.iter_mut().zip(parent).for_each(|(value, parent)| *value += parent);
        }
        fine
    }
}

/// Work that is compiled for each kernel, whose tiles are `PANEL` outputs wide.
trait Job {
    type Output;

    /// It must be inlined, to take on the caller's instruction set.
    fn run<const PANEL: usize, K: Kernel<PANEL>>(self, kernel: K) -> Self::Output;
}

struct Packing<'a> {
    config: ConvConfig,
    weight: &'a [i8],
}

impl Job for Packing<'_> {
    type Output = Packed;

    #[inline(always)]
    fn run<const PANEL: usize, K: Kernel<PANEL>>(self, _: K) -> Packed {
        match K::TAPS == 2 && Winograd::suits(self.config) {
            true => Packed::Winograd(Winograd::new::<PANEL>(self.config, self.weight)),
            false => Packed::Direct(Direct::new::<PANEL>(self.config, self.weight, K::TAPS)),
        }
    }
}

struct Convolving<'a> {
    layer: &'a IntegerConv,
    input: &'a Grid,
    skip: Option<&'a Grid>,
}

impl Job for Convolving<'_> {
    type Output = Grid;

    #[inline(always)]
    fn run<const PANEL: usize, K: Kernel<PANEL>>(self, kernel: K) -> Grid {
        let Self { layer: IntegerConv { filter, packed, .. }, input, skip } = self;
        let range = quantised::Range::of(&input.values);
        let mut output = quantised::Output::new(filter, input, range, skip);
        match packed {
            Packed::Winograd(weights) if K::TAPS == 2 => weights.convolve(kernel, input, range, &mut output),
            Packed::Winograd(_) => unreachable!("the weights were packed for this kernel"),
            Packed::Direct(weights) => weights.convolve(kernel, filter.config, input, range, &mut output),
        }
        output.grid
    }
}
