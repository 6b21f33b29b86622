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
use super::embedding::Fitting;
use super::learner::{Learner, Measures};
use super::optimiser::{initial_network, optimiser};
use super::pairing::register_corpus;
use super::validation::Validation;
use crate::files;

const CHECKPOINT_EVERY: Duration = Duration::from_secs(120);
/// Hundredths of the first phase at which real fingers are paired again, by the better model.
const PAIRING_AT: [u64; 4] = [4, 15, 40, 70];

/// Fingers that the embedding is fitted to when time has run out.
const HURRIED_FINGERS: u64 = 64;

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
        let in_time = || self.time_limit.is_none_or(|limit| started.elapsed() < limit);
        let history = self.descend(&mut learner, &validation, &in_time)?;

        // Even past the time limit this is done, in haste, so that the model's cosine means something.
        let Recipe { seed, embedding_fingers, .. } = learner.recipe;
        let fingers = if in_time() { embedding_fingers } else { embedding_fingers.min(HURRIED_FINGERS) };
        let bar = progress_bar(fingers, 0, "fingers for the embedding")?;
        let fitting = Fitting {
            corpus: &learner.corpus,
            device: &learner.device,
            seed,
            anchors: self.architecture.anchors,
            fingers,
        };
        learner.network = fitting.fit(learner.network, |done| {
            bar.set_position(done);
            in_time()
        })?;
        let finished = learner.step == learner.recipe.steps && bar.position() == embedding_fingers;
        bar.finish_and_clear();
        self.save(&learner, &validation, &history)?;
        if !finished {
            eprintln!("stopped at the time limit; the same command with --resume goes on");
        }
        Ok(())
    }

    /// The first phase. Returns the losses since the last checkpoint.
    fn descend(
        &self,
        learner: &mut Learner,
        validation: &Validation,
        in_time: &dyn Fn() -> bool,
    ) -> Result<Vec<Measures>> {
        let steps = learner.recipe.steps;
        let bar = progress_bar(steps, learner.step, "steps")?;
        let pair = |learner: &mut Learner| {
            if !learner.corpus.fingers.is_empty() {
                let paired = register_corpus(&mut learner.corpus, &learner.network.trunk, &learner.device);
                bar.suspend(|| {
                    eprintln!("step {}: paired the impressions of {paired} real fingers", learner.step)
                });
            }
        };
        let pairings = PAIRING_AT.map(|hundredths| (steps * hundredths / 100).max(1));
        if self.start_from.is_some() || learner.step >= pairings[0] {
            pair(learner);
        }
        let (mut saved, mut history) = (Instant::now(), Vec::new());
        while learner.step < steps {
            let measures = learner.advance()?;
            bar.set_message(format!(", loss {:.3}", measures.values().sum::<f32>()));
            bar.inc(1);
            history.push(measures);
            if !in_time() {
                break;
            }
            if pairings.contains(&learner.step) {
                pair(learner);
            }
            if saved.elapsed() >= CHECKPOINT_EVERY || learner.step == steps {
                bar.suspend(|| self.save(learner, validation, &std::mem::take(&mut history)))?;
                saved = Instant::now();
            }
        }
        bar.finish_and_clear();
        Ok(history)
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
        let losses = losses.iter().map(|(name, loss)| format!("{name} {loss:.3}"));
        let validation = report.map(|report| format!("validation EER {:.2}%", 100.0 * report.eer));
        eprintln!("step {}: {}", learner.step, losses.chain(validation).collect::<Vec<_>>().join(", "));
        Ok(())
    }
}

fn progress_bar(len: u64, done: u64, unit: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(&format!(
        "{{bar:30}} {{pos}}/{{len}} {unit}, {{per_sec}}, {{eta}} left{{msg}}"
    ))?;
    let bar = ProgressBar::new(len).with_style(style).with_position(done);
    bar.reset_eta();
    Ok(bar)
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
