//! The files of a run: its checkpoint, its model and its metrics.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ridgeprint::Model;

use super::checkpoint::Checkpoint;
use super::trainer::Measures;
use super::validation::Report;
use crate::files;

pub struct RunFolder {
    path: PathBuf,
    /// Open, and locked against a second run, for as long as this one lasts.
    metrics: File,
}

impl RunFolder {
    /// Takes the folder, with the checkpoint to go on from if it has one.
    pub fn open(path: PathBuf, resume: bool) -> Result<(Self, Option<Checkpoint>)> {
        files::create_folder(&path)?;
        let metrics = path.join("metrics.jsonl");
        let metrics =
            files::naming(&metrics, || Ok(File::options().create(true).append(true).open(&metrics)?))?;
        let folder = Self { path, metrics };
        let name = folder.path.display();
        if let Err(std::fs::TryLockError::WouldBlock) = folder.metrics.try_lock() {
            bail!("{name} is in use by another run; give another folder");
        }
        if !folder.checkpoint().exists() {
            ensure!(!folder.model().exists(), "{name} already holds a model; give another folder");
            return Ok((folder, None));
        }
        ensure!(resume, "{name} already holds a run; add --resume to go on with it, or give another folder");
        let checkpoint = Checkpoint::load(&folder.checkpoint())?;
        Ok((folder, Some(checkpoint)))
    }

    pub fn checkpoint(&self) -> PathBuf {
        self.path.join("checkpoint.safetensors")
    }

    pub fn model(&self) -> PathBuf {
        self.path.join("model.safetensors")
    }

    pub fn write_model(&self, model: &Model) -> Result<()> {
        files::write(&self.model(), &model.to_bytes())
    }

    /// Adds a line of metrics for the steps of `history`, which took `seconds`, and says the same.
    pub fn record(
        &self,
        step: u64,
        history: &[Measures],
        seconds: f64,
        report: Option<Report>,
    ) -> Result<()> {
        let losses = means(history);
        let rate = (!history.is_empty()).then(|| history.len() as f64 / seconds);
        let line = serde_json::json!({ "step": step, "steps_per_second": rate, "losses": losses, "validation": report });
        files::naming(&self.path, || Ok((&self.metrics).write_all(format!("{line}\n").as_bytes())?))?;
        let losses = losses.iter().map(|(name, loss)| format!("{name} {loss:.3}"));
        eprintln!("step {step}: {}", losses.chain(report.map(describe)).collect::<Vec<_>>().join(", "));
        Ok(())
    }
}

pub fn describe(Report { eer, separation, cosine_eer, cosine_separation, .. }: Report) -> String {
    let [eer, cosine_eer] = [eer, cosine_eer].map(|share| 100.0 * share);
    format!(
        "validation EER {eer:.2}%, separation {separation:.2}; by cosine {cosine_eer:.2}%, {cosine_separation:.2}"
    )
}

/// The mean of each loss over the steps that had it.
fn means(history: &[Measures]) -> Measures {
    let mean = |name| {
        let values = history.iter().filter_map(|measures| measures.get(name));
        (name, values.clone().sum::<f32>() / values.count() as f32)
    };
    let names: BTreeSet<_> = history.iter().flat_map(Measures::keys).copied().collect();
    names.into_iter().map(mean).collect()
}
