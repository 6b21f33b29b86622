//! How the `compact` preset learns.
//!
//! Each finger is captured twice, at any angle. The aligner sees the captures as they lie, and the
//! trunk sees them turned nearly upright, as it will in use.

mod batch;
mod capture;
mod cell_loss;
mod discriminant;
mod distillation;
mod embedding_loss;
mod feed;
mod group;
mod losses;
mod map_loss;
mod mask_loss;
pub(super) mod muon;
mod pairing;
mod pool;
mod pose_loss;
mod refit;
mod subjects;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::{Result, bail};
use burn::tensor::Device;
use ridgeprint::Model;
use ridgeprint::network::compact::{Network, Sizes};
use ridgeprint::network::{Architecture, Weights};

use super::Recipe;
use super::corpus::Corpus;
use super::optimiser::Optimiser;
use super::task::{Batches, Losses, Task};
use batch::Batch;
use feed::Feed;
pub use group::{GROUP_FINGERS, GROUP_IMAGES};
use muon::Muon;
use pool::Pool;

pub struct CompactTask {
    sizes: Sizes,
    recipe: Recipe,
    pool: Arc<Pool>,
    micro_batches: usize,
    device: Device,
}

impl CompactTask {
    pub fn new(sizes: Sizes, recipe: Recipe, corpus: Corpus, devices: &[Device]) -> Self {
        // A CPU gives each group a core. A GPU takes all of its groups at once.
        let micro_batches = match devices == [Device::flex()] {
            true => recipe.groups as usize,
            false => devices.len().min(recipe.groups as usize),
        };
        Self {
            sizes,
            recipe,
            pool: Arc::new(Pool::new(corpus, &recipe)),
            micro_batches,
            device: devices[0].clone(),
        }
    }

    fn feed(&self, echoes: u64) -> Feed {
        let recipe = Recipe { echoes, ..self.recipe };
        Feed { pool: self.pool.clone(), recipe, sizes: self.sizes, micro_batches: self.micro_batches as u64 }
    }
}

impl Task for CompactTask {
    type Network = Network;
    type Batch = Batch;

    fn network(&self, device: &Device) -> Network {
        self.sizes.init(device)
    }

    fn load(model: &Model, device: &Device) -> Result<Network> {
        let Architecture::Compact(sizes) = model.description().architecture else {
            bail!("the model is not of the compact preset")
        };
        Ok(model.fill(sizes.init(device))?)
    }

    /// With no normalisation layers, blocks and regression heads must start close to silent.
    fn initial_gain(&self, path: &str) -> f32 {
        if [".residual.", ".map_head.", ".head."].iter().any(|part| path.contains(part)) { 0.1 } else { 1.0 }
    }

    fn optimiser(&self) -> Box<dyn Optimiser<Network>> {
        Box::new(Muon::default())
    }

    fn micro_batches(&self) -> usize {
        self.micro_batches
    }

    fn batches(&self, first_step: u64) -> Batches<Batch> {
        self.feed(self.recipe.echoes).batches(first_step)
    }

    fn losses(&self, network: &Network, teacher: Option<&Network>, batch: Batch, device: &Device) -> Losses {
        batch.losses(network, teacher, device)
    }

    fn refit(&self, best: &Model, in_time: &dyn Fn() -> bool) -> Result<Option<Weights>> {
        let Recipe { steps, embedding_fingers, .. } = self.recipe;
        if embedding_fingers == 0 {
            return Ok(None);
        }
        let (network, batches) = (Self::load(best, &self.device)?, self.feed(1).batches(steps));
        refit::projections(network, batches, (embedding_fingers, self.sizes.anchors), &self.device, in_time)
    }
}
