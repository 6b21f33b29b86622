//! How the fingertip finder learns: from generated scenes alone.

mod example;
mod tinted_print;

use anyhow::{Result, bail};
use burn::tensor::activation::log_sigmoid;
use burn::tensor::{Device, Tensor};
use ridgeprint::Model;
use ridgeprint::network::tensor;
use ridgeprint::photo::finder::network::{Network, channel};

use super::compact::muon::Muon;
use super::optimiser::Optimiser;
use super::task::{Batches, Losses, Task};
use super::trainer::{Measures, Start, Trainer};
use super::{MinutiaeTask, Recipe};
use crate::random::Random;
use example::{Example, Framing};

/// A step has a micro-batch of each, with so many thumbnails.
const MICRO_BATCHES: [(Framing, usize); 3] =
    [(Framing::Anywhere, 12), (Framing::Cropped, 7), (Framing::CloseUp, 9)];
const LEARNING_RATE: f64 = 0.006;
const FINE_TUNING_RATE: f64 = 0.003;
/// Steps between reports of the losses.
const REPORT_STEPS: u64 = 100;

struct FinderTask {
    seed: u64,
}

/// Thumbnails of one size. They are drawn by the thread that learns from them.
struct Batch {
    framing: Framing,
    count: usize,
    random: Random,
}

/// Trains a finder on the CPU, afresh or `from` the file of another. `report` is given the steps done, and the mean losses since its last call.
pub fn train(
    steps: u64,
    seed: u64,
    from: Option<&[u8]>,
    mut report: impl FnMut(u64, Measures),
) -> Result<Network> {
    let recipe = Recipe {
        steps,
        seed,
        learning_rate: LEARNING_RATE,
        validate_every: steps,
        groups: MICRO_BATCHES.len() as u64,
        echoes: 1,
        batch: 0,
        augmented: true,
        embedding_fingers: 0,
        minutiae: MinutiaeTask::None,
    };
    let mut trainer = Trainer::new(FinderTask { seed }, recipe, Start::default(), &[Device::flex()])?;
    if let Some(file) = from {
        trainer.network = trainer.network.filled(file)?;
        trainer.recipe.learning_rate = FINE_TUNING_RATE;
    }
    for step in 1..=steps {
        trainer.advance()?;
        if step % REPORT_STEPS == 0 || step == steps {
            let (each, mut means) = (trainer.measures()?, Measures::new());
            for (name, loss) in each.iter().flatten() {
                *means.entry(name).or_default() += loss / each.len() as f32;
            }
            report(step, means);
        }
    }
    Ok(trainer.network)
}

impl Task for FinderTask {
    type Network = Network;
    type Batch = Batch;

    fn network(&self, device: &Device) -> Network {
        Network::zeroed(device)
    }

    fn load(_: &Model, _: &Device) -> Result<Network> {
        bail!("a finder learns from no teacher")
    }

    fn initial_gain(&self, path: &str) -> f32 {
        if path.contains(".residual.") || path.starts_with("head.") { 0.1 } else { 1.0 }
    }

    fn optimiser(&self) -> Box<dyn Optimiser<Network>> {
        Box::new(Muon::default())
    }

    fn micro_batches(&self) -> usize {
        MICRO_BATCHES.len()
    }

    fn batches(&self, first_step: u64) -> Batches<Batch> {
        let seed = self.seed;
        Box::new((first_step..).flat_map(move |step| {
            let batch = move |((framing, count), part)| {
                Ok(Batch { framing, count, random: Random::keyed(&[seed, step, part]) })
            };
            MICRO_BATCHES.into_iter().zip(0..).map(batch)
        }))
    }

    fn losses(&self, network: &Network, _: Option<&Network>, batch: Batch, device: &Device) -> Losses {
        let Batch { framing, count, mut random } = batch;
        let size = framing.size(&mut random);
        let examples: Vec<Example> = (0..count).map(|_| Example::draw(framing, size, &mut random)).collect();
        let joined = |part: fn(&Example) -> &[f32]| examples.iter().map(part).collect::<Vec<_>>().concat();
        let votes =
            network.forward(&tensor(joined(|example| &example.input), [count, size[1], size[0], 3], device));
        let votes: Tensor<2> = votes.flatten(0, 2);
        let rows = votes.dims()[0];
        let [targets, weights] = [joined(|example| &example.targets), joined(|example| &example.weights)]
            .map(|values| tensor(values, [rows, channel::USED], device));
        let parts = |first, end: usize| {
            [&votes, &targets, &weights].map(|all| all.clone().narrow(1, first, end - first))
        };

        let [logits, truth, weight] = parts(0, channel::OFFSET);
        let cross_entropy = (logits.clone() - logits.clone() * truth - log_sigmoid(logits)) * weight;
        let [pose, truth, weight] = parts(channel::OFFSET, channel::USED);
        let error = (pose - truth).abs() * weight;
        vec![("masks", cross_entropy.sum() / rows as f32), ("pose", error.sum() / rows as f32)]
    }
}
