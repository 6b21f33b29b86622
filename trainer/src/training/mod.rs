//! Training a teacher, and distilling a student from it.
//!
//! One loop serves every preset. A [`Task`](task::Task) supplies what differs: the network,
//! its data and its losses. `docs/training.md` has the reasons.

mod checkpoint;
mod compact;
mod corpus;
pub mod finder;
mod optimiser;
mod paper;
mod prefetch;
pub mod probe;
mod run;
mod run_folder;
mod task;
#[cfg(test)]
mod tests;
mod trainer;
mod validation;

use std::fmt;

use burn::tensor::{Device, Int, Tensor, TensorData};
use serde::{Deserialize, Serialize};

pub use compact::{GROUP_FINGERS, GROUP_IMAGES};
pub use run::Run;

/// The options that decide what a run learns. A resumed run keeps those it began with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub steps: u64,
    /// Steps between the validations that pick the best weights.
    pub validate_every: u64,
    /// Parts of a step. For `compact` each has eight fingers; for `paper` they share the batch.
    pub groups: u64,
    /// How often the `compact` preset uses each group that it renders.
    pub echoes: u64,
    /// Prints in a step of the `paper` preset.
    pub batch: u64,
    /// Whether those are changed at random.
    pub augmented: bool,
    /// Fingers that the `compact` preset's projections are refitted to at the end.
    pub embedding_fingers: u64,
    pub minutiae: MinutiaeTask,
    /// At its peak.
    pub learning_rate: f64,
    pub seed: u64,
}

/// Which prints teach the minutiae map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum MinutiaeTask {
    /// Every print
    All,
    /// Only the compact preset's own synthetic prints
    Synthetic,
    /// None: the paper's ablation
    None,
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// A tensor's values.
fn host<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().iter().collect()
}

fn indices(values: impl Iterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.map(|value| value as i32).collect();
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), device)
}
