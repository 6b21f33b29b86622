//! One step of training after another, on one device or several.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use burn::module::Module;
use burn::optim::GradientsParams;
use burn::tensor::{Device, Tensor};
use rayon::prelude::*;
use ridgeprint::Model;
use ridgeprint::network::Parameters;

use super::optimiser::Optimiser;
use super::task::{Batches, Task};
use super::{Recipe, host};
use crate::random::Random;

const WARM_UP_STEPS: f64 = 100.0;
/// The share of a run over which the learning rate falls to nothing.
const DECAY_SHARE: f64 = 0.7;

/// The value of each loss.
pub type Measures = BTreeMap<&'static str, f32>;

/// A network in training, with all that it learns from.
pub struct Trainer<T: Task> {
    pub task: T,
    pub recipe: Recipe,
    /// Steps finished.
    step: u64,
    /// On the first device.
    pub network: T::Network,
    pub optimiser: Box<dyn Optimiser<T::Network>>,
    batches: Batches<T::Batch>,
    /// Without gradients, each with its copy of the teacher if there is one.
    devices: Vec<(Device, Option<T::Network>)>,
    /// The losses of the latest steps, still on the device: reading them would leave it idle.
    unread: Vec<(Vec<&'static str>, Tensor<1>)>,
}

/// What one micro-batch found.
pub struct MicroBatchResult<N> {
    /// Its copy of the network, whose batch statistics have moved.
    replica: N,
    device: Device,
    pub gradients: GradientsParams,
    pub names: Vec<&'static str>,
    pub losses: Tensor<1>,
}

/// Where a trainer's weights come from.
#[derive(Clone, Copy, Default)]
pub struct Start<'a> {
    /// Each of its parameters that has the same name and shape is taken, and the rest are drawn.
    pub inherited: Option<&'a Model>,
    pub teacher: Option<&'a Model>,
    /// Steps that are already done.
    pub step: u64,
}

impl<T: Task> Trainer<T> {
    pub fn new(task: T, recipe: Recipe, start: Start, devices: &[Device]) -> Result<Self> {
        let (blank, mut random) = (task.network(&devices[0]), Random::keyed(&[recipe.seed]));
        let mut defaults = blank.weights();
        let network = blank.with_weights(|path, shape| {
            let default = defaults.remove(path);
            start.inherited.and_then(|model| model.parameter(path, shape)).or_else(|| match *shape {
                [taps, outputs] => Some(drawn(taps, outputs, task.initial_gain(path), &mut random)),
                _ => default.map(|array| array.values),
            })
        });
        let with_teacher = |device: &Device| {
            Ok((device.clone(), start.teacher.map(|model| T::load(model, device)).transpose()?))
        };
        Ok(Self {
            optimiser: task.optimiser(),
            batches: task.batches(start.step),
            devices: devices.iter().map(with_teacher).collect::<Result<_>>()?,
            task,
            recipe,
            step: start.step,
            network,
            unread: Vec::new(),
        })
    }

    pub fn step(&self) -> u64 {
        self.step
    }

    /// Takes one step. A GPU may still be working on it when this returns.
    pub fn advance(&mut self) -> Result<()> {
        let Recipe { steps, learning_rate, .. } = self.recipe;
        let results = self.next_results()?;
        let (share, first_device) = ((results.len() as f32).recip(), &self.devices[0].0);
        let losses = results.iter().map(|result| result.losses.clone().to_device(first_device) * share);
        self.unread.push((results[0].names.clone(), losses.reduce(Tensor::add).context("a step has data")?));
        let replica = results[0].replica.clone();
        let gradients = results.into_iter().map(|result| (result.gradients, result.device)).collect();
        self.network =
            self.optimiser.update(replica, gradients, self.step, learning_rate * schedule(self.step, steps));
        self.step += 1;
        Ok(())
    }

    /// The losses of each step since this was last called. It waits for the device.
    pub fn measures(&mut self) -> Result<Vec<Measures>> {
        let (names, losses): (Vec<_>, Vec<_>) = self.unread.drain(..).unzip();
        let mut values =
            if losses.is_empty() { Vec::new() } else { host(Tensor::cat(losses, 0)) }.into_iter();
        let steps = self.step - names.len() as u64..;
        let measure = |(names, step): (Vec<_>, u64)| {
            let measures: Measures = names.into_iter().zip(values.by_ref()).collect();
            ensure!(
                measures.values().all(|loss| loss.is_finite()),
                "the loss stopped being finite at step {step}; the last checkpoint is intact, and a lower --learning-rate may help"
            );
            Ok(measures)
        };
        names.into_iter().zip(steps).map(measure).collect()
    }

    /// The gradients and losses on the next step's data. Micro-batches take the devices in turn.
    pub fn next_results(&mut self) -> Result<Vec<MicroBatchResult<T::Network>>> {
        let Self { task, network, devices, batches, .. } = self;
        let count = task.micro_batches();
        let batches: Vec<T::Batch> = batches.take(count).collect::<Result<_>>()?;
        let result = |(number, batch): (usize, T::Batch)| {
            let (device, teacher) = &devices[number % devices.len()];
            let tracked = device.clone().autodiff();
            let replica = network.clone().train().fork(&tracked);
            let (names, losses): (_, Vec<_>) =
                task.losses(&replica, teacher.as_ref(), batch, &tracked).into_iter().unzip();
            let losses = Tensor::cat(losses, 0);
            let gradients =
                GradientsParams::from_grads((losses.clone().sum() / count as f32).backward(), &replica);
            MicroBatchResult {
                replica,
                device: device.clone(),
                gradients,
                names,
                losses: losses.without_autodiff(),
            }
        };
        // Each thread has a GPU stream of its own, so a lone micro-batch stays on this one.
        Ok(match count {
            1 => batches.into_iter().enumerate().map(result).collect(),
            _ => batches.into_par_iter().enumerate().map(result).collect(),
        })
    }
}

/// A weight that, at a `gain` of 1, keeps its input's scale through a ReLU.
fn drawn(taps: usize, outputs: usize, gain: f32, random: &mut Random) -> Vec<f32> {
    let sigma = gain * (2.0 / taps as f32).sqrt();
    let mut values: Vec<f32> = (0..taps * outputs).map(|_| random.normal(sigma)).collect();
    // Filters that sum to zero ignore the mean that every ReLU leaves behind.
    let mut means = vec![0.0; outputs];
    for row in values.chunks_exact(outputs) {
        means.iter_mut().zip(row).for_each(|(mean, value)| *mean += value / taps as f32);
    }
    values.iter_mut().zip(means.iter().cycle()).for_each(|(value, mean)| *value -= mean);
    values
}

/// The share of the peak learning rate at `step` of `steps`.
fn schedule(step: u64, steps: u64) -> f64 {
    let warm_up = (step + 1) as f64 / WARM_UP_STEPS.min(steps as f64 / 10.0);
    let left = (steps - step) as f64 / (DECAY_SHARE * steps as f64);
    warm_up.min(left).min(1.0)
}
