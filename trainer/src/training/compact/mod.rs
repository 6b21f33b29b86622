//! How the `compact` preset learns.
//!
//! Descent trains the trunk on pairs of crops and the aligner on whole prints. Then those are held
//! still, and the embedder is fitted.

mod cell_task;
mod discriminant;
mod embedding;
mod losses;
mod pairing;
mod pool;
mod pose_task;
mod subjects;
#[cfg(test)]
mod tests;
mod view;

use anyhow::{Result, bail};
use burn::module::ParamGroup;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::{AdamWConfig, AdjustLrFn, ModuleOptimizer, MuonConfig};
use burn::tensor::Device;
use ridgeprint::Model;
use ridgeprint::network::compact::{Network, Sizes};
use ridgeprint::network::{Architecture, Parameters, Weights};

use super::corpus::Corpus;
use super::course::{self, Group, Losses};
use super::{MinutiaeTask, Recipe};
use crate::progress;
use cell_task::CellBatch;
use embedding::Fitting;
use pool::Pool;
use pose_task::PoseBatch;
use subjects::Subject;

/// The sizes of the families of twins in each group.
const TWINS: [usize; 2] = [3, 2];
const REAL_FINGERS: usize = 3;
/// The aligner gains nothing from a second twin, so it sees these of a group's subjects.
const ALIGNED_SUBJECTS: [usize; 5] = [0, 3, 5, 6, 7];
const WEIGHT_DECAY: f32 = 0.1;
/// Hundredths of a run at which real fingers are paired again, by the better model.
const PAIRING_AT: [u64; 4] = [4, 15, 40, 70];
/// Fingers that the embedding is fitted to when time has run out.
const HURRIED_FINGERS: u64 = 64;

pub struct Course {
    sizes: Sizes,
    recipe: Recipe,
    pool: Pool,
    /// Whether the first weights can already pair impressions.
    warm: bool,
    /// A copy for each device; none when there is no teacher.
    teachers: Vec<Network>,
    device: Device,
}

impl Course {
    pub fn new(
        sizes: Sizes,
        recipe: Recipe,
        corpus: Corpus,
        warm: bool,
        teacher: Option<&Model>,
        devices: &[Device],
    ) -> Result<Self> {
        let teachers = match teacher.map(|model| (model, model.description().architecture)) {
            Some((model, Architecture::Compact(sizes))) => {
                devices.iter().map(|device| model.fill(sizes.init(device))).collect::<Result<_, _>>()?
            }
            Some(_) => bail!("a compact student needs a compact teacher"),
            None => Vec::new(),
        };
        let pool = Pool::new(corpus, &recipe, recipe.groups * REAL_FINGERS as u64);
        Ok(Self { sizes, recipe, pool, warm, teachers, device: devices[0].clone() })
    }
}

impl course::Course for Course {
    type Network = Network;

    fn network(&self, device: &Device) -> Network {
        self.sizes.init(device)
    }

    /// With no normalisation layers, blocks and regression heads must start close to silent.
    fn initial_gain(&self, path: &str) -> f32 {
        if [".residual.", ".map_head.", ".head."].iter().any(|part| path.contains(part)) { 0.1 } else { 1.0 }
    }

    /// Muon for the weights, whose even updates stand in for normalisation layers; Adam for the biases.
    fn optimiser(&self) -> ModuleOptimizer {
        let muon = MuonConfig::new()
            .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
            .with_weight_decay(Some(WeightDecayConfig::new(WEIGHT_DECAY)));
        let adam = AdamWConfig::new().with_weight_decay(0.0).init();
        adam.with_group(ParamGroup::from_predicate("weight"), muon.build(), None)
    }

    fn prepare(&mut self, step: u64, network: &Network) -> Result<Option<String>> {
        let pairings = PAIRING_AT.map(|hundredths| (self.recipe.steps * hundredths / 100).max(1));
        let fresh = self.pool.load_for(step)?;
        let due = pairings.contains(&step) || fresh && (self.warm || step > pairings[0]);
        Ok((due && !self.pool.fingers.is_empty()).then(|| {
            let paired = pairing::register_all(&mut self.pool.fingers, &network.trunk, &self.device);
            format!("paired the impressions of {paired} of {} real fingers", self.pool.fingers.len())
        }))
    }

    fn losses(&self, network: &Network, Group { replica, device, random, .. }: &mut Group) -> Result<Losses> {
        let real = &self.pool.fingers;
        let mut subjects: Vec<Subject> =
            TWINS.iter().flat_map(|&count| Subject::twins(real, count, random)).collect();
        subjects.extend((0..REAL_FINGERS).map(|_| Subject::real(real, random)));
        let mut losses =
            CellBatch::draw(&subjects, random).losses(network, self.teachers.get(*replica), device);
        if let Some(aligner) = &network.aligner {
            let poses = PoseBatch::draw(ALIGNED_SUBJECTS.iter().map(|&index| &subjects[index]), random);
            losses.extend(poses.losses(aligner, device));
        }
        losses.retain(|&(name, _)| name != "minutiae" || self.recipe.minutiae != MinutiaeTask::None);
        Ok(losses)
    }

    /// Even past the time limit this is done, in haste, so that the model's cosine means something.
    fn complete(&mut self, best: &Model, in_time: &dyn Fn() -> bool) -> Result<Option<Weights>> {
        let Recipe { seed, embedding_fingers, steps, .. } = self.recipe;
        let network = best.fill(self.sizes.init(&self.device))?;
        if self.pool.fingers.is_empty() {
            self.prepare(steps, &network)?;
        }
        let fingers = if in_time() { embedding_fingers } else { embedding_fingers.min(HURRIED_FINGERS) };
        let bar = progress::bar(fingers, 0, "fingers for the embedding");
        let fitting = Fitting {
            real: &self.pool.fingers,
            device: &self.device,
            seed,
            anchors: self.sizes.anchors,
            fingers,
        };
        let fitted = fitting.fit(network, |done| {
            bar.set_position(done);
            in_time()
        })?;
        Ok(Some(fitted.weights()))
    }
}
