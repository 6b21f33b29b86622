//! One step of training after another.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use burn::module::Module;
use burn::optim::{GradientsAccumulator, GradientsParams, ModuleOptimizer};
use burn::tensor::{Device, Tensor};
use rayon::prelude::*;
use ridgeprint::network::Network;

use super::cell_task::CellBatch;
use super::corpus::Corpus;
use super::losses::Losses;
use super::optimiser::schedule;
use super::pose_task::PoseBatch;
use super::subjects::Subject;
use super::{Recipe, host};
use crate::random::Random;

/// The sizes of the families of twins in each group.
const TWINS: [usize; 2] = [3, 2];
const REAL_FINGERS: usize = 3;
/// The aligner gains nothing from a second twin, so it sees these of a group's subjects.
const ALIGNED_SUBJECTS: [usize; 5] = [0, 3, 5, 6, 7];

/// The value of each loss.
pub type Measures = BTreeMap<&'static str, f32>;

/// A network in training, with all that it learns from.
pub struct Learner {
    pub recipe: Recipe,
    /// Steps finished.
    pub step: u64,
    pub network: Network,
    pub teacher: Option<Network>,
    pub optimiser: ModuleOptimizer,
    pub corpus: Corpus,
    /// Without gradients.
    pub device: Device,
}

impl Learner {
    /// Takes one step. If its loss is not finite, the network is left as it was.
    pub fn advance(&mut self) -> Result<Measures> {
        let Recipe { steps, learning_rate, groups, .. } = self.recipe;
        let results: Vec<_> = (0..groups).into_par_iter().map(|group| self.gradients(group)).collect();
        let network = self.network.clone().train();
        let (mut total, mut measures) = (GradientsAccumulator::new(), Measures::new());
        for (gradients, losses) in results {
            total.accumulate(&network, gradients);
            losses
                .into_iter()
                .for_each(|(name, loss)| *measures.entry(name).or_default() += loss / groups as f32);
        }
        ensure!(
            measures.values().all(|loss| loss.is_finite()),
            "the loss stopped being finite at step {}; the last checkpoint is intact, and a lower --learning-rate may help",
            self.step
        );
        self.network =
            self.optimiser.step(learning_rate * schedule(self.step, steps), network, total.grads()).valid();
        self.step += 1;
        Ok(measures)
    }

    /// The gradients and losses of one group, which makes its own data and its own graph.
    pub fn gradients(&self, group: u64) -> (GradientsParams, Measures) {
        let mut random = Random::keyed(&[self.recipe.seed, self.step, group]);
        let (network, device) = (self.network.clone().train(), self.device.clone().autodiff());
        let losses = self.losses(&network, &device, &mut random);
        let total = Tensor::cat(losses.iter().map(|(_, loss)| loss.clone()).collect(), 0).sum();
        let gradients = GradientsParams::from_grads(total.backward(), &network);
        (gradients, losses.into_iter().map(|(name, loss)| (name, host(loss)[0])).collect())
    }

    fn losses(&self, network: &Network, device: &Device, random: &mut Random) -> Losses {
        let mut subjects: Vec<Subject> =
            TWINS.iter().flat_map(|&count| Subject::twins(&self.corpus, count, random)).collect();
        subjects.extend((0..REAL_FINGERS).map(|_| Subject::real(&self.corpus, random)));
        let mut losses = CellBatch::draw(&subjects, random).losses(network, self.teacher.as_ref(), device);
        let poses = PoseBatch::draw(ALIGNED_SUBJECTS.iter().map(|&index| &subjects[index]), random);
        losses.extend(poses.losses(&network.aligner, device));
        losses
    }
}
