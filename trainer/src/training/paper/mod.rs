//! How the `paper` preset learns: a teacher by classifying fingers and drawing their minutiae, and
//! a student by copying the teacher's embedding.

mod example;
mod loader;
mod rms_prop;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Tensor};
use ridgeprint::extraction::Window;
use ridgeprint::network::paper::{
    ALIGNED_SIDE, Design, INPUT_SIDE, NORM_MOMENTUM, Network, Outputs, map_layout,
};
use ridgeprint::network::{Architecture, Weights, tensor};
use ridgeprint::{Minutia, Model};

use super::corpus::Corpus;
use super::optimiser::Optimiser;
use super::prefetch::prefetched;
use super::task::{Batches, Losses, Task};
use super::{Recipe, host, indices};
use example::Example;
use loader::{Batch, Loader};
use rms_prop::RmsProp;

const KEPT_BY_DROPOUT: f32 = 0.8;
/// Brings the map's summed squared error to about the size of a cross-entropy.
const MAP_WEIGHT: f32 = 0.01;

pub struct PaperTask {
    design: Design,
    groups: u64,
    loader: Arc<Loader>,
    /// Whether the norms began with statistics of real prints.
    warm: bool,
}

impl PaperTask {
    pub fn new(design: Design, recipe: Recipe, corpus: Corpus, warm: bool) -> Result<Self> {
        ensure!(!corpus.fingers.is_empty(), "the paper preset learns from given prints alone; add --data");
        Ok(Self {
            design,
            groups: recipe.groups,
            loader: Arc::new(Loader::new(corpus, recipe, design.minutiae)),
            warm,
        })
    }
}

impl Task for PaperTask {
    type Network = Network;
    type Batch = Batch;

    fn network(&self, device: &Device) -> Network {
        self.design.init(self.loader.corpus.fingers.len(), device)
    }

    fn load(model: &Model, device: &Device) -> Result<Network> {
        let Architecture::Paper(design) = model.description().architecture else {
            bail!("the model is not of the paper preset")
        };
        Ok(model.fill(design.init(0, device))?)
    }

    fn initial_gain(&self, path: &str) -> f32 {
        match path {
            "localiser.placement.weight" => 0.0,
            _ if path.starts_with("classifiers.") || path.starts_with("map_head.head.") => 0.1,
            _ => 1.0,
        }
    }

    fn optimiser(&self) -> Box<dyn Optimiser<Network>> {
        Box::new(RmsProp::default())
    }

    fn micro_batches(&self) -> usize {
        self.groups as usize
    }

    fn batches(&self, first_step: u64) -> Batches<Batch> {
        let (groups, loader) = (self.groups, self.loader.clone());
        let parts = (first_step..).flat_map(move |step| (0..groups).map(move |group| (step, group)));
        Box::new(prefetched(parts.map(move |(step, group)| {
            let loader = loader.clone();
            move || loader.batch(step, group)
        })))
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

    fn losses(&self, network: &Network, teacher: Option<&Network>, batch: Batch, device: &Device) -> Losses {
        let Batch { examples, mut random } = batch;
        let inputs = examples.iter().flat_map(|example| &example.input.values).copied().collect();
        let inputs = tensor(inputs, [examples.len(), INPUT_SIDE, INPUT_SIDE, 1], device);
        if let Some(teacher) = teacher {
            let taught = teacher.forward(inputs.clone().without_autodiff()).embedding().autodiff();
            let distances = (network.forward(inputs).embedding() - taught).square().sum_dim(1);
            return vec![("teacher's embedding", distances.mean())];
        }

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
        losses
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
