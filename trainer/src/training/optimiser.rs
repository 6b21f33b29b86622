//! Where the weights start, and how they move.

use burn::module::ParamGroup;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::{AdamWConfig, AdjustLrFn, ModuleOptimizer, MuonConfig};
use burn::tensor::Device;
use ridgeprint::network::{Architecture, Network, Weights};

use crate::random::Random;

const WEIGHT_DECAY: f32 = 0.1;
const WARM_UP_STEPS: f64 = 60.0;
/// The share of a phase over which the learning rate falls to nothing.
const DECAY_SHARE: f64 = 0.7;

/// A network that takes from `inherited` each parameter of the same name and shape, and draws the rest.
pub fn initial_network(
    architecture: &Architecture,
    inherited: &Weights,
    seed: u64,
    device: &Device,
) -> Network {
    let mut random = Random::keyed(&[seed]);
    architecture.init(device).with_weights(|path, shape| {
        if let Some(array) = inherited.get(path).filter(|array| array.shape == shape) {
            return Some(array.values.clone());
        }
        let &[taps, outputs] = shape else { return Some(vec![0.0; shape[0]]) };
        // With no normalisation layers, blocks and regression heads must start close to silent.
        let quiet = [".residual.", ".map_head.", ".head."].iter().any(|part| path.contains(part));
        let sigma = (2.0 / taps as f32).sqrt() * if quiet { 0.1 } else { 1.0 };
        let mut values: Vec<f32> = (0..taps * outputs).map(|_| random.normal(sigma)).collect();
        // Filters that sum to zero ignore the mean that every ReLU leaves behind.
        for output in 0..outputs {
            let mean = values[output..].iter().step_by(outputs).sum::<f32>() / taps as f32;
            values[output..].iter_mut().step_by(outputs).for_each(|value| *value -= mean);
        }
        Some(values)
    })
}

/// Muon for the weights, whose even updates stand in for normalisation layers; Adam for the biases.
pub fn optimiser() -> ModuleOptimizer {
    let muon = MuonConfig::new()
        .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
        .with_weight_decay(Some(WeightDecayConfig::new(WEIGHT_DECAY)));
    AdamWConfig::new().with_weight_decay(0.0).init().with_group(
        ParamGroup::from_predicate("weight"),
        muon.build(),
        None,
    )
}

/// The share of the peak learning rate at `step` of a phase of `steps`.
pub fn schedule(step: u64, steps: u64) -> f64 {
    let warm_up = (step + 1) as f64 / WARM_UP_STEPS.min(steps as f64 / 10.0);
    let left = (steps - step) as f64 / (DECAY_SHARE * steps as f64);
    warm_up.min(left).min(1.0)
}
