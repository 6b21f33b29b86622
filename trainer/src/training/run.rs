//! A run from start to finish.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use ridgeprint::extraction::Backend;
use ridgeprint::matching::Calibration;
use ridgeprint::model::{Description, Precision};
use ridgeprint::network::{Architecture, Parameters, Weights};
use ridgeprint::{Dpi, Model};

use super::Recipe;
use super::checkpoint::{Checkpoint, Progress};
use super::compact::CompactTask;
use super::corpus::Corpus;
use super::paper::PaperTask;
use super::run_folder::{RunFolder, describe};
use super::task::Task;
use super::trainer::{Start, Trainer};
use super::validation::{Assessed, Validation};
use crate::progress;

const CHECKPOINT_EVERY: Duration = Duration::from_secs(120);
/// How often the losses are read, which makes a GPU wait.
const MEASURE_EVERY: Duration = Duration::from_secs(2);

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
        let (recipe, devices) = (self.recipe, &self.devices[..]);
        // A GPU would compile kernels for each size of print, so it validates only what needs one.
        let validation = match self.architecture {
            Architecture::Compact(_) => Validation::new(&corpus, Backend::Cpu)?,
            Architecture::Paper(_) => Validation::new(&corpus, Backend::Device(devices[0].clone()))?,
        };
        let training =
            TrainingLoop { run: &self, folder: &folder, validation, fingers: corpus.fingers.len(), started };
        match self.architecture {
            Architecture::Compact(sizes) => {
                training.follow(CompactTask::new(sizes, recipe, corpus, devices), checkpoint)
            }
            Architecture::Paper(design) => training
                .follow(PaperTask::new(design, recipe, corpus, self.start_from.is_some())?, checkpoint),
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
struct TrainingLoop<'a> {
    run: &'a Run,
    folder: &'a RunFolder,
    validation: Validation,
    fingers: usize,
    started: Instant,
}

impl TrainingLoop<'_> {
    fn in_time(&self) -> bool {
        self.run.time_limit.is_none_or(|limit| self.started.elapsed() < limit)
    }

    fn follow<T: Task>(&self, task: T, checkpoint: Option<Checkpoint>) -> Result<()> {
        let Run { recipe, start_from, teacher, devices, architecture, .. } = self.run;
        let start = Start {
            inherited: checkpoint.as_ref().map(|saved| &saved.model).or(start_from.as_ref()),
            teacher: teacher.as_ref(),
            step: checkpoint.as_ref().map_or(0, |saved| saved.progress.step),
        };
        let mut trainer = Trainer::new(task, *recipe, start, devices)?;
        let mut best = None;
        if let Some(saved) = checkpoint {
            trainer.optimiser.restore(saved.optimiser, &devices[0])?;
            best = saved.best;
        } else if let Some(model) =
            start_from.as_ref().filter(|model| model.description().architecture == *architecture)
        {
            // Fine-tuning has to beat the model that it starts from, which keeps its identity and its scale.
            let report = self.validation.assess(model.clone(), 0)?.report;
            self.folder.record(0, &[], 0.0, Some(report))?;
            best = Some(Assessed { model: model.clone(), report });
        }

        let mut best = self.descend(&mut trainer, best)?;
        // A run of no steps is a request to refit.
        if best.report.step > 0 || recipe.steps == 0 {
            best = self.refitted(&trainer.task, best)?;
        }
        self.folder.write_model(&best.model)?;
        match start_from.as_ref().is_some_and(|start| start.id() == best.model.id()) {
            true => eprintln!("nothing improved on the starting model, so it is kept unchanged"),
            false => eprintln!("kept the weights of step {}: {}", best.report.step, describe(best.report)),
        }
        if !self.in_time() {
            eprintln!("stopped at the time limit; the same command with --resume goes on");
        }
        Ok(())
    }

    /// The `best` model, or the task's refit of it if that has the better embedding.
    fn refitted(&self, task: &impl Task, best: Assessed) -> Result<Assessed> {
        let Some(weights) = task.refit(&best.model, &|| self.in_time())? else { return Ok(best) };
        let Assessed { model, report } = self.assess(&weights, best.report.step)?;
        eprintln!("with the embedding refitted: {}", describe(report));
        // The cells are the same, and so is their scale.
        let model = model.with_calibration(best.model.description().calibration.clone());
        Ok(if report.cosine_separation > best.report.cosine_separation {
            Assessed { model, report }
        } else {
            best
        })
    }

    /// Steps until the end or the time limit, and returns the best model of the whole run.
    fn descend<T: Task>(&self, trainer: &mut Trainer<T>, mut best: Option<Assessed>) -> Result<Assessed> {
        let Recipe { steps, validate_every, .. } = trainer.recipe;
        let bar = progress::bar(steps, trainer.step(), "steps");
        let (mut saved, mut measured, mut history) = (Instant::now(), Instant::now(), Vec::new());
        while trainer.step() < steps {
            trainer.advance()?;
            bar.inc(1);
            let (step, stopping) = (trainer.step(), !self.in_time());
            let due = step.is_multiple_of(validate_every) || step == steps;
            let saving = due || stopping || saved.elapsed() >= CHECKPOINT_EVERY;
            if saving || measured.elapsed() >= MEASURE_EVERY {
                history.extend(trainer.measures()?);
                let latest = history.last().into_iter().flat_map(|measures| measures.values());
                bar.set_message(format!(", loss {:.3}", latest.sum::<f32>()));
                measured = Instant::now();
            }
            if !saving {
                continue;
            }
            let elapsed = saved.elapsed();
            let latest = (due || stopping).then(|| self.assess_latest(trainer)).transpose()?;
            let report = latest.as_ref().map(|latest| latest.report);
            let leader = latest.map(|latest| latest.or_better(best.clone()));
            // Only planned validations are remembered, so where a run was stopped never changes its end.
            if due {
                best.clone_from(&leader);
            }
            self.save(trainer, best.clone())?;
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
        best.map_or_else(|| self.assess_latest(trainer), Ok)
    }

    fn model(&self, weights: &Weights, precision: Precision) -> Model {
        let architecture = self.run.architecture;
        let description = Description {
            architecture,
            preprocessing: architecture.preprocessing(),
            calibration: Calibration::default(),
        };
        Model::new(description, weights, precision)
    }

    /// Validates the latest weights as they would be released.
    fn assess_latest<T: Task>(&self, trainer: &Trainer<T>) -> Result<Assessed> {
        let mut weights = trainer.network.weights();
        trainer.task.release(&mut weights, trainer.step());
        self.assess(&weights, trainer.step())
    }

    fn assess(&self, weights: &Weights, step: u64) -> Result<Assessed> {
        let assessed = self.validation.assess(self.model(weights, self.run.precision), step);
        assessed.with_context(|| format!("validation failed at step {step}; the last checkpoint is intact, and a lower --learning-rate may help"))
    }

    fn save<T: Task>(&self, trainer: &Trainer<T>, best: Option<Assessed>) -> Result<()> {
        let (step, weights) = (trainer.step(), trainer.network.weights());
        ensure!(
            weights.values().flat_map(|array| &array.values).all(|value| value.is_finite()),
            "the weights stopped being finite at step {step}; the last checkpoint is intact"
        );
        let checkpoint = Checkpoint {
            progress: Progress { recipe: trainer.recipe, step, fingers: self.fingers },
            model: self.model(&weights, Precision::F32),
            optimiser: trainer.optimiser.save()?,
            best,
        };
        checkpoint.save(&self.folder.checkpoint())
    }
}
