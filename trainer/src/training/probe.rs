//! Single steps of training outside a run, for timing them and for holding one device to another.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use burn::optim::GradientsParams;
use burn::tensor::Device;
use ridgeprint::Model;
use ridgeprint::network::{Architecture, Parameters, parameter_id};

use super::compact::CompactTask;
use super::corpus::Corpus;
use super::paper::PaperTask;
use super::task::Task;
use super::trainer::{Measures, Start, Trainer};
use super::{MinutiaeTask, Recipe, host};

/// The gradient of each weight, by its path.
pub type WeightGradients = BTreeMap<String, Vec<f32>>;

/// A network in training, of either preset.
pub trait Probe {
    /// Takes so many steps, data and update included, and waits for the last.
    fn steps(&mut self, count: u64) -> Result<Vec<Measures>>;

    /// The gradients on the last micro-batch of the next step's data, with no update.
    fn gradients(&mut self) -> Result<WeightGradients>;
}

/// What a probe trains. Anything else is as in a run with no options.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub architecture: Architecture,
    pub groups: u64,
    pub echoes: u64,
    /// Prints in a step of the `paper` preset, and the folders that they come from.
    pub batch: u64,
    pub data: &'a [PathBuf],
    pub teacher: Option<&'a Model>,
}

impl Setup<'_> {
    /// One group of synthetic fingers to a step.
    pub fn new(architecture: Architecture) -> Self {
        Self { architecture, groups: 1, echoes: 1, batch: 2, data: &[], teacher: None }
    }

    pub fn on(self, devices: &[Device]) -> Result<Box<dyn Probe>> {
        let Self { architecture, groups, echoes, batch, data, teacher } = self;
        let recipe = Recipe {
            steps: 1_000_000,
            validate_every: u64::MAX,
            groups,
            echoes,
            batch,
            augmented: true,
            embedding_fingers: 0,
            minutiae: MinutiaeTask::All,
            learning_rate: 0.003,
            seed: 0,
        };
        let (corpus, start) = (Corpus::survey(data, None)?, Start { teacher, ..Start::default() });
        Ok(match architecture {
            Architecture::Compact(sizes) => Box::new(Trainer::new(
                CompactTask::new(sizes, recipe, corpus, devices),
                recipe,
                start,
                devices,
            )?),
            Architecture::Paper(design) => Box::new(Trainer::new(
                PaperTask::new(design, recipe, corpus, false)?,
                recipe,
                start,
                devices,
            )?),
        })
    }
}

impl<T: Task> Probe for Trainer<T> {
    fn steps(&mut self, count: u64) -> Result<Vec<Measures>> {
        (0..count).try_for_each(|_| self.advance())?;
        self.measures()
    }

    fn gradients(&mut self) -> Result<WeightGradients> {
        let last = self.next_results()?.pop();
        Ok(last.map(|result| weight_gradients(&self.network, &result.gradients)).unwrap_or_default())
    }
}

/// The gradient of each weight of `network`; empty for one that has none.
pub fn weight_gradients(network: &impl Parameters, gradients: &GradientsParams) -> WeightGradients {
    let paths = network.weights().into_keys().filter(|path| path.ends_with("weight"));
    let values = |path: &str| gradients.get::<2>(parameter_id(path)).map(host).unwrap_or_default();
    paths.map(|path| (path.clone(), values(&path))).collect()
}

/// The weight whose gradient `found` is furthest from the `expected`, and by what share of its length.
pub fn worst_difference(expected: &WeightGradients, found: &WeightGradients) -> (String, f32) {
    let length =
        |values: &mut dyn Iterator<Item = f32>| values.map(|value| value * value).sum::<f32>().sqrt();
    let difference = |(path, expected): (&String, &Vec<f32>)| {
        let share = match found.get(path).filter(|found| found.len() == expected.len()) {
            Some(found) => {
                length(&mut expected.iter().zip(found).map(|(a, b)| a - b))
                    / (length(&mut expected.iter().copied()) + 1e-20)
            }
            None => f32::INFINITY,
        };
        (path.clone(), if share.is_nan() { f32::INFINITY } else { share })
    };
    expected
        .iter()
        .map(difference)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or((String::new(), f32::INFINITY))
}
