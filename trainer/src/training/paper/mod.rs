//! How the `paper` preset learns: a teacher by classifying fingers and drawing their minutiae, and
//! a student by copying the teacher's embedding.

mod example;
#[cfg(test)]
mod tests;

use anyhow::{Result, bail, ensure};
use burn::module::ParamGroup;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::lr_scheduler::module_lr_scheduler::{ModuleLearningRate, ModuleLrScheduler};
use burn::optim::{ModuleOptimizer, RmsPropConfig};
use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Tensor};
use rayon::prelude::*;
use ridgeprint::extraction::Window;
use ridgeprint::network::paper::{
    ALIGNED_SIDE, Design, INPUT_SIDE, NORM_MOMENTUM, Network, Outputs, map_layout,
};
use ridgeprint::network::{Architecture, Weights, tensor};
use ridgeprint::{Minutia, Model};

use super::corpus::Corpus;
use super::course::{self, Group, Losses};
use super::{Recipe, host, indices};
use crate::random::Random;
use example::Example;

const LOCALISER_RATE: f64 = 0.035;
const KEPT_BY_DROPOUT: f32 = 0.8;
const WEIGHT_DECAY: f32 = 4e-5;
/// Brings the map's summed squared error to about the size of a cross-entropy.
const MAP_WEIGHT: f32 = 0.01;

pub struct Course {
    design: Design,
    recipe: Recipe,
    corpus: Corpus,
    /// The prints of all the fingers up to and including each.
    prints_so_far: Vec<usize>,
    /// Whether the norms began with statistics of real prints.
    warm: bool,
    /// A copy for each device; none when there is no teacher.
    teachers: Vec<Network>,
}

impl Course {
    pub fn new(
        design: Design,
        recipe: Recipe,
        corpus: Corpus,
        warm: bool,
        teacher: Option<&Model>,
        devices: &[Device],
    ) -> Result<Self> {
        ensure!(!corpus.fingers.is_empty(), "the paper preset learns from given prints alone; add --data");
        let teachers = match teacher.map(|model| (model, model.description().architecture)) {
            Some((model, Architecture::Paper(design))) => {
                devices.iter().map(|device| model.fill(design.init(0, device))).collect::<Result<_, _>>()?
            }
            Some(_) => bail!("a paper student needs a paper teacher"),
            None => Vec::new(),
        };
        let totals = corpus.fingers.iter().scan(0, |total, finger| {
            *total += finger.prints.len();
            Some(*total)
        });
        Ok(Self { design, recipe, prints_so_far: totals.collect(), corpus, warm, teachers })
    }

    /// The group's share of the batch, read from disk. Each epoch takes every print once.
    fn draw(&self, Group { step, number, random, .. }: &mut Group) -> Result<Vec<Example>> {
        let Recipe { batch, groups, seed, augmented, .. } = self.recipe;
        let prints = self.prints_so_far[self.prints_so_far.len() - 1];
        let turns: Vec<usize> =
            (*number..batch).step_by(groups as usize).map(|place| (*step * batch + place) as usize).collect();
        let mut drawn = Vec::new();
        for turns in turns.chunk_by(|a, b| a / prints == b / prints) {
            let order =
                Random::keyed(&[seed, (turns[0] / prints) as u64]).some_of((0..prints).collect(), prints);
            drawn.extend(turns.iter().map(|turn| (order[turn % prints], random.split())));
        }
        let example = |(print, mut random): (usize, Random)| {
            let finger = self.prints_so_far.partition_point(|&total| total <= print);
            let path = &self.corpus.fingers[finger].prints[self.prints_so_far[finger] - 1 - print];
            Example::read(&self.corpus, path, finger, self.design.minutiae, augmented.then_some(&mut random))
        };
        drawn.into_par_iter().map(example).collect()
    }
}

impl course::Course for Course {
    type Network = Network;

    fn network(&self, device: &Device) -> Network {
        self.design.init(self.corpus.fingers.len(), device)
    }

    fn initial_gain(&self, path: &str) -> f32 {
        match path {
            "localiser.placement.weight" => 0.0,
            _ if path.starts_with("classifiers.") || path.starts_with("map_head.head.") => 0.1,
            _ => 1.0,
        }
    }

    fn optimiser(&self) -> ModuleOptimizer {
        let decay = Some(WeightDecayConfig::new(WEIGHT_DECAY));
        RmsPropConfig::new().with_alpha(0.9).with_momentum(0.0).with_weight_decay(decay).init()
    }

    fn rates(&self, rate: f64) -> ModuleLearningRate {
        ModuleLrScheduler::new(rate)
            .with_group(ParamGroup::from_predicate("localiser"), rate * LOCALISER_RATE)
            .step()
    }

    /// A fresh norm's running mean starts at 0 and its variance at 1. Left in, what remains of that
    /// start is enough to spoil a short run's model.
    fn release(&self, weights: &mut Weights, step: u64) {
        weights.retain(|path, _| !path.starts_with("classifiers."));
        let remains = (1.0 - NORM_MOMENTUM).powf(step as f64) as f32;
        for (path, array) in weights.iter_mut().filter(|_| !self.warm && step > 0) {
            if path.ends_with("running_mean") {
                array.values.iter_mut().for_each(|mean| *mean /= 1.0 - remains);
            } else if path.ends_with("running_var") {
                array
                    .values
                    .iter_mut()
                    .for_each(|variance| *variance = (*variance - remains).max(0.0) / (1.0 - remains));
            }
        }
    }

    fn losses(&self, network: &Network, group: &mut Group) -> Result<Losses> {
        let examples = self.draw(group)?;
        let Group { replica, device, random, .. } = group;
        let inputs = examples.iter().flat_map(|example| &example.input.values).copied().collect();
        let inputs = tensor(inputs, [examples.len(), INPUT_SIDE, INPUT_SIDE, 1], device);
        if let Some(teacher) = self.teachers.get(*replica) {
            let taught = teacher.forward(inputs.clone().without_autodiff()).embedding().autodiff();
            let distances = (network.forward(inputs).embedding() - taught).square().sum_dim(1);
            return Ok(vec![("teacher's embedding", distances.mean())]);
        }

        // The masks come from the step's own stream, so that a resumed run draws the same ones.
        let outputs = network.forward_with(inputs, &mut |pooled| {
            let kept = |_| f32::from(random.chance(KEPT_BY_DROPOUT)) / KEPT_BY_DROPOUT;
            let mask = tensor((0..pooled.dims().iter().product()).map(kept).collect(), pooled.dims(), device);
            pooled * mask
        });
        let fingers = indices(examples.iter().map(|example| example.finger), device).unsqueeze_dim::<2>(1);
        let cross_entropy = |branch: usize| {
            let logits: Tensor<2> =
                network.classifiers[branch].forward(outputs.branches[branch].clone()).flatten(0, 2);
            -log_softmax(logits, 1).gather(1, fingers.clone()).mean()
        };
        let mut losses = vec![("texture class", cross_entropy(0)), ("minutiae class", cross_entropy(1))];
        losses.extend(map_loss(outputs, &examples, device).map(|loss| ("minutiae", loss)));
        Ok(losses)
    }
}

fn map_loss(Outputs { map, pose, .. }: Outputs, examples: &[Example], device: &Device) -> Option<Tensor<1>> {
    let (map, poses) = (map?, host(pose.joined()));
    let targets =
        examples.iter().zip(poses.chunks(4)).flat_map(|(example, pose)| map_target(&example.minutiae, pose));
    let targets = tensor(targets.collect(), map.dims(), device);
    Some((map - targets).square().sum() * (MAP_WEIGHT / examples.len() as f32))
}

/// The map of an input's `minutiae`, once the aligner has moved them by `pose`.
fn map_target(minutiae: &[Minutia], pose: &[f32]) -> Vec<f32> {
    let window = Window::of_pose(pose, ALIGNED_SIDE);
    map_layout().encode(
        &minutiae.iter().map(|minutia| minutia.moved(|pixel| window.to_window(pixel))).collect::<Vec<_>>(),
    )
}
