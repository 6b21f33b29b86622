//! All that a run needs to go on, in one file. Random streams are keyed by the step, so the step
//! is their whole state.

use std::path::Path;

use anyhow::Result;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::Recipe;
use crate::files;

pub struct Checkpoint {
    pub recipe: Recipe,
    /// Steps finished.
    pub step: u64,
    pub model: ridgeprint::Model,
    pub optimiser: Vec<u8>,
}

impl Checkpoint {
    pub fn save(&self, path: &Path) -> Result<()> {
        let (progress, model) = (serde_json::to_vec(&(&self.recipe, self.step))?, self.model.to_bytes());
        let mut parts = Vec::new();
        for (name, bytes) in [("progress", &progress), ("model", &model), ("optimiser", &self.optimiser)] {
            parts.push((name, TensorView::new(Dtype::U8, vec![bytes.len()], bytes)?));
        }
        files::write(path, &safetensors::serialize(parts, None)?)
    }

    pub fn load(path: &Path) -> Result<Self> {
        files::naming(path, || {
            let bytes = std::fs::read(path)?;
            let file = SafeTensors::deserialize(&bytes)?;
            let (recipe, step) = serde_json::from_slice(file.tensor("progress")?.data())?;
            let model = ridgeprint::Model::from_bytes(file.tensor("model")?.data())?;
            Ok(Self { recipe, step, model, optimiser: file.tensor("optimiser")?.data().to_vec() })
        })
    }
}
