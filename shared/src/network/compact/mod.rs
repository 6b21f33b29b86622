//! The `compact` preset.
//!
//! Lengths here are pixels of the network's input: the normalised print at 250 dpi.

mod aligner;
mod embedder;
mod host;
mod sizes;
mod stage;
#[cfg(feature = "burn")]
mod tensors;
mod trunk;

use super::{Layer, Scope};
use crate::Result;
pub use crate::minutiae::MAP_PER_CELL;
pub use crate::template::{CELL_STRIDE, DESCRIPTOR_LEN};
pub use aligner::{Aligner, ROTATIONS, VOTE_STRIDE, rotation_radians};
pub use embedder::Embedder;
pub use host::{Ballot, Outputs, Vote};
pub use sizes::{Sizes, StageSize};
pub(crate) use stage::Block;
#[cfg(feature = "burn")]
pub use tensors::{CellFeatures, Network, Votes};
pub use trunk::Trunk;

/// The three parts that a print passes through, in order.
#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
pub struct Layers<L> {
    /// Finds the finger's centre and direction. Without it, prints are taken as they lie.
    pub aligner: Option<Aligner<L>>,
    /// Describes the upright print, cell by cell.
    pub trunk: Trunk<L>,
    /// Pools the cells into the embedding.
    pub embedder: Embedder<L>,
}

impl<L: Layer<Grid: Clone>> Layers<L> {
    /// A network of these `sizes`.
    pub fn new(sizes: &Sizes, scope: &Scope<L>) -> Result<Self> {
        let aligner = |size| Aligner::new(sizes.filters, size, &scope.part("aligner"));
        Ok(Self {
            aligner: sizes.aligner.map(aligner).transpose()?,
            trunk: Trunk::new(sizes, &scope.part("trunk"))?,
            embedder: Embedder::new(sizes, &scope.part("embedder"))?,
        })
    }
}
