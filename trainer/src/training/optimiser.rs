//! What turns a step's gradients into new weights.

use anyhow::Result;
use burn::optim::GradientsParams;
use burn::tensor::Device;

/// The gradients of each micro-batch, with the device that they lie on.
pub type StepGradients = Vec<(GradientsParams, Device)>;

pub trait Optimiser<N> {
    /// `network` after step number `step` at this learning `rate`. It comes with gradients and goes
    /// back without, on the device of the first micro-batch.
    fn update(&mut self, network: N, gradients: StepGradients, step: u64, rate: f64) -> N;

    /// The state, for a checkpoint.
    fn save(&self) -> Result<Vec<u8>>;

    fn restore(&mut self, saved: Vec<u8>, device: &Device) -> Result<()>;
}
