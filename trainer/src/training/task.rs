//! What a preset gives the training loop.

use anyhow::Result;
use burn::module::Module;
use burn::tensor::{Device, Tensor};
use ridgeprint::Model;
use ridgeprint::network::Weights;

use super::optimiser::Optimiser;

/// Named terms, already weighted, whose sum is minimised.
pub type Losses = Vec<(&'static str, Tensor<1>)>;

/// Micro-batches, step after step.
pub type Batches<B> = Box<dyn Iterator<Item = Result<B>>>;

pub trait Task: Sync {
    type Network: Module + Sync;
    /// The data of one micro-batch, on the host.
    type Batch: Send;

    /// The network, with no weights worth having.
    fn network(&self, device: &Device) -> Self::Network;

    /// The network of a finished `model`, which must be of this preset.
    fn load(model: &Model, device: &Device) -> Result<Self::Network>;

    /// How large the weight at `path` starts, beside one that keeps its input's scale.
    fn initial_gain(&self, path: &str) -> f32;

    fn optimiser(&self) -> Box<dyn Optimiser<Self::Network>>;

    /// The parts of a step whose gradients are found side by side, and averaged.
    fn micro_batches(&self) -> usize;

    /// The data from `first_step` on. A step's data depends on nothing but the recipe and the step.
    fn batches(&self, first_step: u64) -> Batches<Self::Batch>;

    /// `device` has gradients, and the `teacher` lies on it without them.
    fn losses(
        &self,
        network: &Self::Network,
        teacher: Option<&Self::Network>,
        batch: Self::Batch,
        device: &Device,
    ) -> Losses;

    /// Turns the `weights` after `step` steps into those of a model for use.
    fn release(&self, _weights: &mut Weights, _step: u64) {}

    /// Other weights for the `best` model, which may do better than those of descent. Once `in_time`
    /// is false this must hurry.
    fn refit(&self, _best: &Model, _in_time: &dyn Fn() -> bool) -> Result<Option<Weights>> {
        Ok(None)
    }
}
