//! The `compact` preset.
//!
//! Lengths here are pixels of the network's input: the normalised print at 250 dpi.

mod aligner;
mod embedder;
mod sizes;
mod stage;
mod trunk;

use burn::module::Module;
use burn::tensor::Device;

pub use aligner::{Aligner, ROTATIONS, VOTE_STRIDE, Votes, rotation_radians};
pub use embedder::Embedder;
pub use sizes::{Sizes, StageSize};
pub use trunk::{CELL_STRIDE, CellFeatures, DESCRIPTOR_LEN, MAP_PER_CELL, Trunk};

/// The three parts that a print passes through, in order.
#[derive(Module, Debug)]
pub struct Network {
    /// Finds the finger's centre and direction. Without it, prints are taken as they lie.
    pub aligner: Option<Aligner>,
    /// Describes the upright print, cell by cell.
    pub trunk: Trunk,
    /// Pools the cells into the embedding.
    pub embedder: Embedder,
}

impl Sizes {
    /// A network of these sizes whose weights are all zero.
    pub fn init(&self, device: &Device) -> Network {
        Network {
            aligner: self.aligner.map(|size| Aligner::new(self.filters, size, device)),
            trunk: Trunk::new(self, device),
            embedder: Embedder::new(self, device),
        }
    }
}
