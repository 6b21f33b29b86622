//! All that a run needs to go on, in one file. Random streams are keyed by the step, so the step
//! is their whole state.

use std::path::Path;

use anyhow::Result;
use ridgeprint::Model;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::Recipe;
use super::validation::{Assessed, Report};
use crate::files;

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub recipe: Recipe,
    /// Steps finished.
    pub step: u64,
    /// How many real fingers the run trains on.
    pub fingers: usize,
}

pub struct Checkpoint {
    pub progress: Progress,
    /// The exact weights.
    pub model: Model,
    pub optimiser: Vec<u8>,
    /// What has done best in validation so far.
    pub best: Option<Assessed>,
}

impl Checkpoint {
    pub fn save(self, path: &Path) -> Result<()> {
        let (best, report) = self.best.map(|best| (best.model.to_bytes(), best.report)).unzip();
        let parts = [
            ("progress", serde_json::to_vec(&(self.progress, report))?),
            ("model", self.model.to_bytes()),
            ("optimiser", self.optimiser),
            ("best", best.unwrap_or_default()),
        ];
        let views = parts
            .iter()
            .map(|(name, bytes)| Ok((name, TensorView::new(Dtype::U8, vec![bytes.len()], bytes)?)));
        files::write(path, &safetensors::serialize(views.collect::<Result<Vec<_>>>()?, None)?)
    }

    pub fn load(path: &Path) -> Result<Self> {
        files::naming(path, || {
            let bytes = std::fs::read(path)?;
            let file = SafeTensors::deserialize(&bytes)?;
            let model = |name| anyhow::Ok(Model::from_bytes(file.tensor(name)?.data())?);
            let (progress, report): (_, Option<Report>) =
                serde_json::from_slice(file.tensor("progress")?.data())?;
            Ok(Self {
                progress,
                model: model("model")?,
                optimiser: file.tensor("optimiser")?.data().to_vec(),
                best: report
                    .map(|report| model("best").map(|model| Assessed { model, report }))
                    .transpose()?,
            })
        })
    }
}
