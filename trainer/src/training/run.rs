//! A run from start to finish.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use burn::tensor::{Bytes, Device};
use ridgeprint::matching::Calibration;
use ridgeprint::model::{Description, Precision};
use ridgeprint::network::{Architecture, Parameters, Weights};
use ridgeprint::{Dpi, Model};

use super::checkpoint::{Checkpoint, Progress};
use super::corpus::Corpus;
use super::course::Course;
use super::learner::Learner;
use super::run_folder::{RunFolder, describe};
use super::validation::{Assessed, Validation};
use super::{Recipe, compact, paper};
use crate::progress;

const CHECKPOINT_EVERY: Duration = Duration::from_secs(120);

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
    pub devices: Vec<Device>,
    pub folder: PathBuf,
    pub resume: bool,
    pub time_limit: Option<Duration>,
}

impl Run {
    /// Returns the path of the model.
    pub fn execute(mut self) -> Result<PathBuf> {
        let started = Instant::now();
        let (folder, checkpoint) = RunFolder::open(self.folder.clone(), self.resume)?;
        let corpus = Corpus::survey(&self.data, self.dpi)?;
        if let Some(checkpoint) = &checkpoint {
            self.adopt(checkpoint, &corpus)?;
        }
        let (recipe, devices, teacher) = (self.recipe, &self.devices[..], self.teacher.as_ref());
        let validation = Validation::new(&corpus, &devices[0])?;
        let descent =
            Descent { run: &self, folder: &folder, validation, fingers: corpus.fingers.len(), started };
        let warm = self.start_from.is_some();
        match self.architecture {
            Architecture::Compact(sizes) => descent
                .follow(compact::Course::new(sizes, recipe, corpus, warm, teacher, devices)?, checkpoint),
            Architecture::Paper(design) => descent
                .follow(paper::Course::new(design, recipe, corpus, warm, teacher, devices)?, checkpoint),
        }?;
        Ok(folder.model())
    }

    /// Makes this the run that `checkpoint` is of.
    fn adopt(&mut self, Checkpoint { progress, model, .. }: &Checkpoint, corpus: &Corpus) -> Result<()> {
        let (folder, fingers) = (self.folder.display(), progress.fingers);
        let same_network = model.description().architecture == self.architecture;
        ensure!(same_network, "{folder} holds a run of another network; give its options, or another folder");
        ensure!(
            fingers == corpus.fingers.len(),
            "{folder} holds a run on {fingers} fingers; give the same --data"
        );
        if progress.recipe != self.recipe {
            eprintln!("going on with the options that the run began with: {}", progress.recipe);
        }
        self.recipe = progress.recipe;
        Ok(())
    }
}

/// A run under way.
struct Descent<'a> {
    run: &'a Run,
    folder: &'a RunFolder,
    validation: Validation,
    fingers: usize,
    started: Instant,
}

impl Descent<'_> {
    fn in_time(&self) -> bool {
        self.run.time_limit.is_none_or(|limit| self.started.elapsed() < limit)
    }

    fn follow<C: Course>(&self, course: C, checkpoint: Option<Checkpoint>) -> Result<()> {
        let Run { recipe, start_from, devices, architecture, .. } = self.run;
        let inherited = checkpoint.as_ref().map(|saved| &saved.model).or(start_from.as_ref());
        let mut learner = Learner::new(course, *recipe, inherited, devices);
        let mut best = None;
        if let Some(saved) = checkpoint {
            learner.optimiser = learner.optimiser.from_bytes(Bytes::from_bytes_vec(saved.optimiser))?;
            (learner.step, best) = (saved.progress.step, saved.best);
        } else if start_from.as_ref().is_some_and(|model| model.description().architecture == *architecture) {
            // Fine-tuning has to beat the model that it starts from.
            let start = self.assess_latest(&learner)?;
            self.folder.record(0, &[], 0.0, Some(start.report))?;
            best = Some(start);
        }

        let mut best = self.descend(&mut learner, best)?;
        if let Some(weights) = learner.course.complete(&best.model, &|| self.in_time())? {
            best = self.assess(&weights, best.report.step)?;
        }
        self.folder.write_model(&best.model)?;
        eprintln!("kept the weights of step {}: {}", best.report.step, describe(best.report));
        if !self.in_time() {
            eprintln!("stopped at the time limit; the same command with --resume goes on");
        }
        Ok(())
    }

    /// Steps until the end or the time limit, and returns the best model of the whole run.
    fn descend<C: Course>(&self, learner: &mut Learner<C>, mut best: Option<Assessed>) -> Result<Assessed> {
        let Recipe { steps, validate_every, .. } = learner.recipe;
        let bar = progress::bar(steps, learner.step, "steps");
        let (mut saved, mut history) = (Instant::now(), Vec::new());
        while learner.step < steps {
            if let Some(news) = learner.course.prepare(learner.step, &learner.network)? {
                bar.suspend(|| eprintln!("step {}: {news}", learner.step));
            }
            let measures = learner.advance()?;
            bar.set_message(format!(", loss {:.3}", measures.values().sum::<f32>()));
            bar.inc(1);
            history.push(measures);

            let (step, stopping, elapsed) = (learner.step, !self.in_time(), saved.elapsed());
            let due = step.is_multiple_of(validate_every) || step == steps;
            if !(due || stopping || elapsed >= CHECKPOINT_EVERY) {
                continue;
            }
            let latest = (due || stopping).then(|| self.assess_latest(learner)).transpose()?;
            let report = latest.as_ref().map(|latest| latest.report);
            let leader = latest.map(|latest| latest.or_better(best.clone()));
            // Only planned validations are remembered, so where a run was stopped never changes its end.
            if due {
                best.clone_from(&leader);
            }
            self.save(learner, best.clone())?;
            bar.suspend(|| {
                self.folder.record(step, &std::mem::take(&mut history), elapsed.as_secs_f64(), report)
            })?;
            match leader {
                Some(leader) if stopping => return Ok(leader),
                Some(leader) => self.folder.write_model(&leader.model)?,
                None => {}
            }
            saved = Instant::now();
        }
        best.map_or_else(|| self.assess_latest(learner), Ok)
    }

    fn model(&self, weights: &Weights, precision: Precision) -> Model {
        let architecture = self.run.architecture;
        let description = Description {
            architecture,
            preprocessing: architecture.preprocessing(),
            calibration: Calibration::unknown(),
        };
        Model::new(description, weights, precision)
    }

    /// Validates the latest weights as they would be released.
    fn assess_latest<C: Course>(&self, learner: &Learner<C>) -> Result<Assessed> {
        let mut weights = learner.network.weights();
        learner.course.release(&mut weights, learner.step);
        self.assess(&weights, learner.step)
    }

    fn assess(&self, weights: &Weights, step: u64) -> Result<Assessed> {
        let assessed = self.validation.assess(self.model(weights, self.run.precision), step);
        assessed.with_context(|| format!("validation failed at step {step}; the last checkpoint is intact, and a lower --learning-rate may help"))
    }

    fn save<C: Course>(&self, learner: &Learner<C>, best: Option<Assessed>) -> Result<()> {
        let (step, weights) = (learner.step, learner.network.weights());
        ensure!(
            weights.values().flat_map(|array| &array.values).all(|value| value.is_finite()),
            "the weights stopped being finite at step {step}; the last checkpoint is intact"
        );
        let checkpoint = Checkpoint {
            progress: Progress { recipe: learner.recipe, step, fingers: self.fingers },
            model: self.model(&weights, Precision::F32),
            optimiser: learner.optimiser.into_bytes()?.to_vec(),
            best,
        };
        checkpoint.save(&self.folder.checkpoint())
    }
}
