//! The one kind of layer that has weights. Grids are channels-last, and a fully connected layer is a
//! 1×1 convolution.

use crate::Result;

/// The shape of a [`Layer`].
#[derive(Clone, Copy, Debug)]
pub struct ConvConfig {
    /// Taps down and across.
    pub size: [usize; 2],
    /// Zeros added above and below, and to the left and right.
    pub padding: [usize; 2],
    /// Input pixels from one output pixel to the next.
    pub stride: usize,
    /// Channels in.
    pub inputs: usize,
    /// Channels out.
    pub outputs: usize,
    /// Whether a ReLU follows.
    pub rectified: bool,
}

impl ConvConfig {
    /// A square filter with no activation.
    pub fn linear(side: usize, inputs: usize, outputs: usize) -> Self {
        Self { rectified: false, ..Self::rectified(side, 1, inputs, outputs) }
    }

    /// A square filter followed by a ReLU. Output pixel `i` is centred on input pixel `i × stride`.
    pub fn rectified(side: usize, stride: usize, inputs: usize, outputs: usize) -> Self {
        Self { size: [side; 2], padding: [side / 2; 2], stride, inputs, outputs, rectified: true }
    }

    /// The shape of the output for an input of this one, `[images, height, width, channels]`.
    pub fn output_shape(&self, [images, height, width, _]: [usize; 4]) -> [usize; 4] {
        let along =
            |axis: usize, len: usize| (len + 2 * self.padding[axis] - self.size[axis]) / self.stride + 1;
        [images, along(0, height), along(1, width), self.outputs]
    }

    /// The shape of its weights, `[height × width × inputs, outputs]`.
    pub fn weight_shape(&self) -> [usize; 2] {
        [self.size[0] * self.size[1] * self.inputs, self.outputs]
    }
}

/// A convolution: burn's for training and GPUs, or the one in integers that a CPU extracts with.
pub trait Layer {
    /// What it takes and gives.
    type Grid;

    /// Convolves `input`, adding `skip` before the activation.
    fn convolve_onto(&self, input: &Self::Grid, skip: Option<&Self::Grid>) -> Self::Grid;

    /// Convolves `input`.
    fn convolve(&self, input: &Self::Grid) -> Self::Grid {
        self.convolve_onto(input, None)
    }

    /// `fine` plus the nearest-neighbour upsampling of `coarse`, which is half its size, rounded up.
    fn add_doubled(coarse: Self::Grid, fine: Self::Grid) -> Self::Grid;
}

/// Makes the layers of one part of a network. Their paths must be those of the fields that hold
/// them, which is where burn looks for their weights.
pub struct Scope<'a, L> {
    path: String,
    make: &'a dyn Fn(&str, ConvConfig) -> Result<L>,
}

impl<'a, L> Scope<'a, L> {
    /// A whole network's. `make` is given each layer's path and shape.
    pub fn new(make: &'a dyn Fn(&str, ConvConfig) -> Result<L>) -> Self {
        Self { path: String::new(), make }
    }

    /// That of the part called `name`.
    pub fn part(&self, name: impl std::fmt::Display) -> Self {
        Self { path: format!("{}{name}.", self.path), make: self.make }
    }

    /// The layer called `name`.
    pub fn layer(&self, name: &str, config: ConvConfig) -> Result<L> {
        (self.make)(&format!("{}{name}", self.path), config)
    }
}
