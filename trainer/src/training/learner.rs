//! One step of training after another, on one device or several.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use burn::module::Module;
use burn::optim::{GradientsParams, ModuleOptimizer, MultiGradientsParams};
use burn::tensor::{Device, Tensor};
use rayon::prelude::*;
use ridgeprint::Model;
use ridgeprint::network::Parameters;

use super::course::{Course, Group};
use super::{Recipe, host};
use crate::random::Random;

const WARM_UP_STEPS: f64 = 60.0;
/// The share of a run over which the learning rate falls to nothing.
const DECAY_SHARE: f64 = 0.7;

/// The value of each loss.
pub type Measures = BTreeMap<&'static str, f32>;

/// A network in training, with all that it learns from.
pub struct Learner<C: Course> {
    pub course: C,
    pub recipe: Recipe,
    /// Steps finished.
    pub step: u64,
    /// On the first device.
    pub network: C::Network,
    pub optimiser: ModuleOptimizer,
    /// Without gradients.
    devices: Vec<Device>,
}

/// What one group found.
pub struct Lesson<N> {
    /// The group's copy of the network, whose batch statistics have moved.
    replica: N,
    device: Device,
    pub gradients: GradientsParams,
    pub measures: Measures,
}

impl<C: Course> Learner<C> {
    /// Takes from `inherited` each parameter of the same name and shape, and draws the rest.
    pub fn new(course: C, recipe: Recipe, inherited: Option<&Model>, devices: &[Device]) -> Self {
        let (blank, mut random) = (course.network(&devices[0]), Random::keyed(&[recipe.seed]));
        let mut defaults = blank.weights();
        let network = blank.with_weights(|path, shape| {
            let default = defaults.remove(path);
            inherited.and_then(|model| model.parameter(path, shape)).or_else(|| match *shape {
                [taps, outputs] => Some(drawn(taps, outputs, course.initial_gain(path), &mut random)),
                _ => default.map(|array| array.values),
            })
        });
        Self { optimiser: course.optimiser(), course, recipe, step: 0, network, devices: devices.to_vec() }
    }

    /// Takes one step. If its loss is not finite, the network is left as it was.
    pub fn advance(&mut self) -> Result<Measures> {
        let Recipe { steps, learning_rate, groups, .. } = self.recipe;
        let lessons: Vec<_> =
            (0..groups).into_par_iter().map(|group| self.lesson(group)).collect::<Result<_>>()?;
        let (mut measures, mut gradients, mut first) =
            (Measures::new(), MultiGradientsParams::default(), None);
        for lesson in lessons {
            for (name, loss) in lesson.measures {
                *measures.entry(name).or_default() += loss / groups as f32;
            }
            gradients.grads.push((lesson.gradients, lesson.device));
            first.get_or_insert(lesson.replica);
        }
        ensure!(
            measures.values().all(|loss| loss.is_finite()),
            "the loss stopped being finite at step {}; the last checkpoint is intact, and a lower --learning-rate may help",
            self.step
        );
        let rates = self.course.rates(learning_rate * schedule(self.step, steps));
        // burn sums each parameter's gradients on one of the devices, and updates it there.
        let updated = self.optimiser.step_multi(rates, first.expect("a step has a group"), gradients);
        self.network = updated.fork(&self.devices[0].clone().autodiff()).valid();
        self.step += 1;
        Ok(measures)
    }

    /// The gradients and losses of one group. Groups take the devices in turn.
    pub fn lesson(&self, number: u64) -> Result<Lesson<C::Network>> {
        let Recipe { seed, groups, .. } = self.recipe;
        let replica = number as usize % self.devices.len();
        let device = self.devices[replica].clone();
        let random = Random::keyed(&[seed, self.step, number]);
        let mut group = Group { step: self.step, number, replica, device: device.clone().autodiff(), random };
        let replica = self.network.clone().train().fork(&group.device);
        let (names, losses): (Vec<_>, Vec<_>) = self.course.losses(&replica, &mut group)?.into_iter().unzip();
        let losses = Tensor::cat(losses, 0);
        let gradients =
            GradientsParams::from_grads((losses.clone().sum() / groups as f32).backward(), &replica);
        Ok(Lesson { replica, device, gradients, measures: names.into_iter().zip(host(losses)).collect() })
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
