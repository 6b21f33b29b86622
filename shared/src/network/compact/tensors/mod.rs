//! The layers' outputs as burn's tensors, for batches, gradients and GPUs.

mod cells;
mod embedding;
mod votes;

use burn::tensor::Device;

use super::{Layers, Sizes};
use crate::network::{Conv2d, Scope};
pub use cells::CellFeatures;
pub use votes::Votes;

/// The network on burn.
pub type Network = Layers<Conv2d>;

impl Sizes {
    /// A network of these sizes whose weights are all zero.
    pub fn init(&self, device: &Device) -> Network {
        Layers::new(self, &Scope::new(&|_, config| Ok(config.init(device)))).expect("zeros need no file")
    }
}
