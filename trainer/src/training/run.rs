//! A run from start to finish: its folder, its checkpoints and its reports.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use burn::tensor::{Bytes, Device};
use indicatif::{ProgressBar, ProgressStyle};
use ridgeprint::image::Preprocessing;
use ridgeprint::matching::Calibration;
use ridgeprint::model::{Description, Precision};
use ridgeprint::network::{Architecture, Weights};
use ridgeprint::{Dpi, Model};

use super::Recipe;
use super::checkpoint::Checkpoint;
use super::corpus::Corpus;
use super::learner::{Learner, Measures};
use super::optimiser::{initial_network, optimiser};
use super::pairing::register_corpus;
use super::validation::Validation;
use crate::files;

const CHECKPOINT_EVERY: Duration = Duration::from_secs(120);
/// Hundredths of the first phase at which real fingers are paired again, by the better model.
const PAIRING_AT: [u64; 4] = [4, 15, 40, 70];

/// What to train, and where.
pub struct Run {
    pub recipe: Recipe,
    pub architecture: Architecture,
    /// How the finished model is stored.
    pub precision: Precision,
    /// A model whose weights are taken wherever they fit.
    pub start_from: Option<Model>,
    pub teacher: Option<Model>,
    pub data: Vec<PathBuf>,
    pub dpi: Option<Dpi>,
    pub device: Device,
    pub folder: PathBuf,
    pub resume: bool,
    pub time_limit: Option<Duration>,
}

impl Run {
    pub fn execute(&self) -> Result<()> {
        let started = Instant::now();
        let mut learner = self.learner()?;
        let validation = Validation::new(std::mem::take(&mut learner.corpus.held_out));
        let Recipe { steps, embedding_steps, .. } = learner.recipe;
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} steps, {per_sec}, {eta} left, loss {msg}")?;
        let bar = ProgressBar::new(steps + embedding_steps).with_style(style).with_position(learner.step);
        bar.reset_eta();

        let pairings = PAIRING_AT.map(|hundredths| (steps * hundredths / 100).max(1));
        let mut pairing_due = self.start_from.is_some() || learner.step >= pairings[0];
        let (mut saved, mut history) = (Instant::now(), Vec::new());
        while learner.step < steps + embedding_steps {
            if std::mem::take(&mut pairing_due) && !learner.corpus.fingers.is_empty() {
                let paired = register_corpus(&mut learner.corpus, &learner.network.trunk, &learner.device);
                bar.suspend(|| {
                    eprintln!("step {}: paired the impressions of {paired} real fingers", learner.step)
                });
            }
            let measures = learner.advance()?;
            pairing_due = pairings.contains(&learner.step);
            bar.set_message(format!("{:.3}", measures.values().sum::<f32>()));
            bar.inc(1);
            history.push(measures);
            if self.time_limit.is_some_and(|limit| started.elapsed() >= limit) {
                break;
            }
            if saved.elapsed() >= CHECKPOINT_EVERY {
                bar.suspend(|| self.save(&learner, &validation, &std::mem::take(&mut history)))?;
                saved = Instant::now();
            }
        }
        bar.finish_and_clear();
        self.save(&learner, &validation, &history)?;
        if learner.step < steps + embedding_steps {
            eprintln!("stopped at the time limit; the same command with --resume goes on");
        }
        Ok(())
    }

    fn checkpoint_path(&self) -> PathBuf {
        self.folder.join("checkpoint.safetensors")
    }

    /// The checkpoint to go on from, if there is one and it is this run's.
    fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let (path, folder) = (self.checkpoint_path(), self.folder.display());
        if !path.exists() {
            ensure!(
                !self.folder.join("model.safetensors").exists(),
                "{folder} already holds a model; give another folder"
            );
            return Ok(None);
        }
        ensure!(
            self.resume,
            "{folder} already holds a run; add --resume to go on with it, or give another folder"
        );
        let checkpoint = Checkpoint::load(&path)?;
        let same_network = checkpoint.model.description().architecture == self.architecture;
        ensure!(same_network, "{folder} holds a run of another network; give another folder");
        if checkpoint.recipe != self.recipe {
            eprintln!("going on with the options that the run began with: {}", checkpoint.recipe);
        }
        Ok(Some(checkpoint))
    }

    fn learner(&self) -> Result<Learner> {
        let checkpoint = self.checkpoint()?;
        let corpus = Corpus::load(&self.data, self.dpi)?;
        files::create_folder(&self.folder)?;
        let prints: usize = corpus.fingers.iter().map(|finger| finger.prints.len()).sum();
        let (fingers, held_out) = (corpus.fingers.len(), corpus.held_out.len());
        eprintln!(
            "training on {prints} prints of {fingers} fingers and on synthetic ones; {held_out} more fingers are held out"
        );

        let inherited =
            match checkpoint.as_ref().map(|checkpoint| &checkpoint.model).or(self.start_from.as_ref()) {
                Some(model) => model.network(&Device::flex())?.weights(),
                None => Weights::new(),
            };
        let (recipe, step, optimiser) = match checkpoint {
            Some(saved) => {
                (saved.recipe, saved.step, optimiser().from_bytes(Bytes::from_bytes_vec(saved.optimiser))?)
            }
            None => (self.recipe, 0, optimiser()),
        };
        Ok(Learner {
            recipe,
            step,
            network: initial_network(&self.architecture, &inherited, recipe.seed, &self.device),
            teacher: self.teacher.as_ref().map(|teacher| teacher.network(&self.device)).transpose()?,
            optimiser,
            corpus,
            pool: None,
            device: self.device.clone(),
        })
    }

    /// Writes the checkpoint, the model and a line of metrics.
    fn save(&self, learner: &Learner, validation: &Validation, history: &[Measures]) -> Result<()> {
        let description = Description {
            architecture: self.architecture,
            preprocessing: Preprocessing::COMPACT,
            calibration: Calibration::unknown(),
        };
        let weights = learner.network.weights();
        // This fails for weights that are not finite, before anything is overwritten.
        let (model, report) = validation.assess(Model::new(description.clone(), &weights, self.precision))?;
        let checkpoint = Checkpoint {
            recipe: learner.recipe,
            step: learner.step,
            model: Model::new(description, &weights, Precision::F32),
            optimiser: learner.optimiser.into_bytes()?.to_vec(),
        };
        checkpoint.save(&self.checkpoint_path())?;
        files::write(&self.folder.join("model.safetensors"), &model.to_bytes())?;

        let losses = means(history);
        let line = serde_json::json!({ "step": learner.step, "losses": losses, "validation": report });
        let path = self.folder.join("metrics.jsonl");
        files::naming(&path, || {
            Ok(writeln!(File::options().create(true).append(true).open(&path)?, "{line}")?)
        })?;
        let losses: Vec<String> = losses.iter().map(|(name, loss)| format!("{name} {loss:.3}")).collect();
        let validation = report.map(|report| format!("; validation EER {:.2}%", 100.0 * report.eer));
        eprintln!("step {}: {}{}", learner.step, losses.join(", "), validation.unwrap_or_default());
        Ok(())
    }
}

/// The mean of each loss over the steps that had it.
fn means(history: &[Measures]) -> Measures {
    let mean = |name| {
        let values = history.iter().filter_map(|measures| measures.get(name));
        (name, values.clone().sum::<f32>() / values.count() as f32)
    };
    let names: std::collections::BTreeSet<_> = history.iter().flat_map(Measures::keys).copied().collect();
    names.into_iter().map(mean).collect()
}
