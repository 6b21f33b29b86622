//! Training a teacher, and distilling a student from it.
//!
//! One loop serves every preset. A [`Course`](course::Course) supplies what differs: the network,
//! its data and its losses. `docs/training.md` has the reasons.

mod checkpoint;
mod compact;
mod corpus;
mod course;
mod learner;
mod paper;
mod run;
mod run_folder;
#[cfg(test)]
mod tests;
mod validation;

use std::fmt;

use anyhow::Result;
use burn::tensor::{Device, Int, Tensor, TensorData};
use ridgeprint::network::compact::Sizes;
use serde::{Deserialize, Serialize};

pub use run::Run;

/// The options that decide what a run learns. A resumed run keeps those it began with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub steps: u64,
    /// Steps between the validations that pick the best weights.
    pub validate_every: u64,
    /// Parts of a step whose gradients are found side by side, and averaged.
    pub groups: u64,
    /// Prints in a step of the `paper` preset.
    pub batch: u64,
    /// Whether those are changed at random.
    pub augmented: bool,
    /// Fingers that the `compact` preset's embedding is fitted to.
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

/// Something that takes one step of training the compact student on the CPU, data and update
/// included, each time it is called.
pub fn stepper() -> Result<impl FnMut() -> Result<()>> {
    let recipe = Recipe {
        steps: u64::MAX,
        validate_every: u64::MAX,
        groups: 1,
        batch: 1,
        augmented: true,
        embedding_fingers: 0,
        minutiae: MinutiaeTask::All,
        learning_rate: 0.003,
        seed: 0,
    };
    let devices = [Device::flex()];
    let course =
        compact::Course::new(Sizes::STUDENT, recipe, corpus::Corpus::default(), false, None, &devices)?;
    let mut learner = learner::Learner::new(course, recipe, None, &devices);
    Ok(move || learner.advance().map(drop))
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
