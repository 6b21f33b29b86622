//! Training a teacher, and distilling a student from it.
//!
//! Both have two phases. The first trains the trunk on pairs of crops and the aligner on whole
//! prints. The second holds those still and fits the embedder. `docs/training.md` has the reasons.

mod cell_task;
mod checkpoint;
mod corpus;
mod discriminant;
mod embedding;
mod learner;
mod losses;
mod optimiser;
mod pairing;
mod pose_task;
mod run;
mod subjects;
#[cfg(test)]
mod tests;
mod validation;
mod view;

use std::fmt;

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

pub use run::Run;

/// The options that decide what a run learns. A resumed run keeps those it began with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// Steps of the first phase.
    pub steps: u64,
    /// Fingers that the second is fitted to.
    pub embedding_fingers: u64,
    /// Batches whose gradients are summed in a step. They run side by side.
    pub groups: u64,
    /// At its peak.
    pub learning_rate: f64,
    pub seed: u64,
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { steps, embedding_fingers, groups, learning_rate, seed } = self;
        write!(
            formatter,
            "--steps {steps} --embedding-fingers {embedding_fingers} --groups {groups} --learning-rate {learning_rate} --seed {seed}"
        )
    }
}

/// A tensor's values.
fn host<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().iter().collect()
}
