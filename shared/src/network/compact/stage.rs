//! A run of residual blocks. They have no normalisation layer, so a print's result never depends
//! on its batch and nothing needs folding for inference.

use crate::Result;
use crate::network::{ConvConfig, Layer, Scope};

#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
pub struct Block<L> {
    first: L,
    residual: L,
}

impl<L: Layer> Block<L> {
    /// So many blocks of one `width`, for a field called `blocks`.
    pub fn run_of(count: usize, width: usize, scope: &Scope<L>) -> Result<Vec<Self>> {
        let block = |scope: Scope<L>| {
            Ok(Self {
                first: scope.layer("first", ConvConfig::rectified(3, 1, width, width))?,
                residual: scope.layer("residual", ConvConfig::linear(3, width, width))?,
            })
        };
        (0..count).map(|index| block(scope.part("blocks").part(index))).collect()
    }

    /// `clear` is applied after each layer.
    pub fn forward(&self, stream: &L::Grid, clear: &dyn Fn(L::Grid) -> L::Grid) -> L::Grid {
        clear(self.residual.convolve_onto(&clear(self.first.convolve(stream)), Some(stream)))
    }
}

/// Residual blocks of one width.
#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
pub struct Stage<L> {
    blocks: Vec<Block<L>>,
}

impl<L: Layer> Stage<L> {
    pub fn new(blocks: usize, width: usize, scope: &Scope<L>) -> Result<Self> {
        Ok(Self { blocks: Block::run_of(blocks, width, scope)? })
    }

    /// `clear` is applied after each layer.
    pub fn forward(&self, input: L::Grid, clear: &dyn Fn(L::Grid) -> L::Grid) -> L::Grid {
        self.blocks.iter().fold(input, |stream, block| block.forward(&stream, clear))
    }
}
