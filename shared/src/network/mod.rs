//! The network, defined once for training, the command and the browser.
//!
//! Lengths here are pixels of the network's input: the normalised print at 250 dpi.

mod aligner;
mod architecture;
mod cpu;
mod embedder;
mod layer;
mod trunk;
mod weights;

use burn::module::Module;
use burn::tensor::{Device, Tensor, TensorData};

pub use aligner::{Aligner, TURNS, VOTE_STRIDE, Votes, sample, turn_radians};
pub use architecture::{Architecture, Preset, StageSize};
pub use embedder::{Branch, Embedder};
pub use layer::{Filter, Layer, unit};
pub use trunk::{CELL_STRIDE, CellFeatures, DESCRIPTOR_LEN, MAP_PER_CELL, Trunk};
pub use weights::{Array, Weights, parameter_id};

/// The three parts that a print passes through, in order.
#[derive(Module, Debug)]
pub struct Network {
    /// Finds the finger's centre and direction.
    pub aligner: Aligner,
    /// Describes the upright print, cell by cell.
    pub trunk: Trunk,
    /// Pools the cells into the embedding.
    pub embedder: Embedder,
}

impl Architecture {
    /// A network of these sizes whose weights are all zero.
    pub fn init(&self, device: &Device) -> Network {
        Network {
            aligner: Aligner::new(self, device),
            trunk: Trunk::new(self, device),
            embedder: Embedder::new(self, device),
        }
    }
}

/// A tensor of `values` on `device`.
pub fn tensor<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}
