//! A run of residual blocks. They have no normalisation layer, so a print's result never depends
//! on its batch and nothing needs folding for inference.

use burn::module::Module;
use burn::tensor::{Device, Tensor};

use crate::network::{Conv2d, ConvConfig};

#[derive(Module, Debug)]
struct Block {
    first: Conv2d,
    residual: Conv2d,
}

/// Residual blocks of one width.
#[derive(Module, Debug)]
pub struct Stage {
    blocks: Vec<Block>,
}

impl Stage {
    pub fn new(blocks: usize, width: usize, device: &Device) -> Self {
        let block = |_| Block {
            first: ConvConfig::rectified(3, 1, width, width).init(device),
            residual: ConvConfig::linear(3, width, width).init(device),
        };
        Self { blocks: (0..blocks).map(block).collect() }
    }

    /// `clear` is applied after each layer.
    pub fn forward(&self, input: Tensor<4>, clear: &dyn Fn(Tensor<4>) -> Tensor<4>) -> Tensor<4> {
        self.blocks.iter().fold(input, |stream, block| {
            clear(block.residual.forward_onto(clear(block.first.forward(stream.clone())), Some(stream)))
        })
    }
}
