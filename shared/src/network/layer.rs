//! The network's only kind of layer, and the residual stage built from it.
//!
//! Tensors are channels-last, `[images, height, width, channels]`. There is no normalisation
//! layer, so a print's result never depends on its batch and nothing needs folding for inference.

use burn::module::{Module, Param};
use burn::tensor::activation::relu;
use burn::tensor::module::conv2d;
use burn::tensor::ops::ConvOptions;
use burn::tensor::{Device, Tensor};

use super::cpu::{self, Operands};

/// The shape of a [`Layer`].
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    /// Taps along each side; odd.
    pub size: usize,
    /// Input pixels from one output pixel to the next.
    pub stride: usize,
    /// Channels in.
    pub inputs: usize,
    /// Channels out.
    pub outputs: usize,
    /// Whether a ReLU follows.
    pub rectified: bool,
}

impl Filter {
    /// A filter with no activation.
    pub fn linear(size: usize, inputs: usize, outputs: usize) -> Self {
        Self { size, stride: 1, inputs, outputs, rectified: false }
    }

    /// A filter followed by a ReLU.
    pub fn rectified(size: usize, stride: usize, inputs: usize, outputs: usize) -> Self {
        Self { size, stride, inputs, outputs, rectified: true }
    }

    /// A layer of this shape whose weights are all zero.
    pub fn init(self, device: &Device) -> Layer {
        let taps = self.size * self.size * self.inputs;
        Layer {
            weight: Param::from_tensor(Tensor::zeros([taps, self.outputs], device)),
            bias: Param::from_tensor(Tensor::zeros([self.outputs], device)),
            filter: self,
        }
    }
}

/// A same-padded convolution. Output pixel `i` is centred on input pixel `i × stride`.
#[derive(Module, Debug)]
pub struct Layer {
    /// `[size × size × inputs, outputs]`.
    pub weight: Param<Tensor<2>>,
    /// `[outputs]`.
    pub bias: Param<Tensor<1>>,
    #[module(skip)]
    filter: Filter,
}

impl Layer {
    /// Convolves `input`.
    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        self.forward_onto(input, None)
    }

    /// Convolves `input`, adding `skip` before the activation.
    pub fn forward_onto(&self, input: Tensor<4>, skip: Option<Tensor<4>>) -> Tensor<4> {
        let operands = Operands { input, weight: self.weight.val(), bias: self.bias.val(), skip };
        cpu::convolve(self.filter, &operands).unwrap_or_else(|| self.portable(operands.input, operands.skip))
    }

    /// The layer in burn's own operations: its definition, and what runs on a GPU.
    pub fn portable(&self, input: Tensor<4>, skip: Option<Tensor<4>>) -> Tensor<4> {
        let Filter { size, stride, inputs, outputs, rectified } = self.filter;
        let weight = self.weight.val().reshape([size, size, inputs, outputs]).permute([3, 2, 0, 1]);
        let options = ConvOptions::new([stride; 2], [size / 2; 2], [1; 2], 1);
        let output = conv2d(input.permute([0, 3, 1, 2]), weight, Some(self.bias.val()), options);
        let output = skip.into_iter().fold(output.permute([0, 2, 3, 1]), Tensor::add);
        if rectified { relu(output) } else { output }
    }
}

#[derive(Module, Debug)]
struct Block {
    first: Layer,
    residual: Layer,
}

/// Residual blocks of one width.
#[derive(Module, Debug)]
pub struct Stage {
    blocks: Vec<Block>,
}

impl Stage {
    pub fn new(blocks: usize, width: usize, device: &Device) -> Self {
        let block = |_| Block {
            first: Filter::rectified(3, 1, width, width).init(device),
            residual: Filter::linear(3, width, width).init(device),
        };
        Self { blocks: (0..blocks).map(block).collect() }
    }

    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        self.blocks.iter().fold(input, |stream, block| {
            block.residual.forward_onto(block.first.forward(stream.clone()), Some(stream))
        })
    }
}

/// Scales `tensor` to unit length along its last axis.
pub fn unit<const D: usize>(tensor: Tensor<D>) -> Tensor<D> {
    let squares = (tensor.clone() * tensor.clone()).sum_dim(D - 1);
    tensor * (squares + 1e-8).sqrt().recip()
}
