//! What a preset gives the training loop.

use anyhow::Result;
use burn::module::Module;
use burn::optim::ModuleOptimizer;
use burn::optim::lr_scheduler::module_lr_scheduler::ModuleLearningRate;
use burn::tensor::{Device, Tensor};
use ridgeprint::Model;
use ridgeprint::network::Weights;

use crate::random::Random;

/// Named terms, already weighted, whose sum is minimised.
pub type Losses = Vec<(&'static str, Tensor<1>)>;

/// One part of a step, which makes its own data and its own graph.
pub struct Group {
    pub step: u64,
    pub number: u64,
    /// Its device's place in the run's list.
    pub replica: usize,
    /// With gradients.
    pub device: Device,
    pub random: Random,
}

pub trait Course: Sync {
    type Network: Module + Sync;

    /// The network, with no weights worth having.
    fn network(&self, device: &Device) -> Self::Network;

    /// How large the weight at `path` starts, beside one that keeps its input's scale.
    fn initial_gain(&self, path: &str) -> f32;

    fn optimiser(&self) -> ModuleOptimizer;

    /// The learning rate of each part of the network, when the schedule gives `rate`.
    fn rates(&self, rate: f64) -> ModuleLearningRate {
        rate.into()
    }

    /// Readies the data for `step`. It may have something to report.
    fn prepare(&mut self, _step: u64, _network: &Self::Network) -> Result<Option<String>> {
        Ok(None)
    }

    fn losses(&self, network: &Self::Network, group: &mut Group) -> Result<Losses>;

    /// Turns the `weights` after `step` steps into those of a model for use.
    fn release(&self, _weights: &mut Weights, _step: u64) {}

    /// New weights for the `best` model, if it needs more than descent. Once `in_time` is false
    /// this must hurry.
    fn complete(&mut self, _best: &Model, _in_time: &dyn Fn() -> bool) -> Result<Option<Weights>> {
        Ok(None)
    }
}
