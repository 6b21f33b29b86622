//! A model, loaded on a device and ready to use.

use burn::tensor::Device;

use crate::extraction::{Analysis, Extractor};
use crate::matching::{Calibration, Comparison, Threshold, similarity};
use crate::{Error, Image, Model, ModelId, Result, Template};

/// Extracts and compares templates. One engine can serve many threads at once.
pub struct Engine {
    extractor: Extractor,
    calibration: Calibration,
}

impl Engine {
    /// An engine that runs `model` on the CPU.
    pub fn new(model: &Model) -> Result<Self> {
        Self::on_device(model, Device::flex())
    }

    /// An engine that runs `model` on any of burn's devices.
    pub fn on_device(model: &Model, device: Device) -> Result<Self> {
        let (network, description) = (model.network(&device)?, model.description());
        let extractor =
            Extractor { network, preprocessing: description.preprocessing, model: model.id(), device };
        Ok(Self { extractor, calibration: description.calibration.clone() })
    }

    /// The identity of the model in use.
    pub fn model(&self) -> ModelId {
        self.extractor.model
    }

    /// The template of the print in `image`. This blocks, which WebGPU does not allow: there, use
    /// [`analyse`](Self::analyse).
    pub fn extract(&self, image: &Image) -> Result<Template> {
        Ok(pollster::block_on(self.analyse(image))?.template)
    }

    /// The template of the print in `image`, with its minutiae and the stages that led to it.
    pub async fn analyse(&self, image: &Image) -> Result<Analysis> {
        self.extractor.analyse(image).await
    }

    /// Refuses a template that another model made.
    pub fn check(&self, template: &Template) -> Result<()> {
        if template.model == self.model() {
            return Ok(());
        }
        Err(Error::ModelMismatch { template: template.model, model: self.model() })
    }

    /// Decides whether two templates are of one finger. Their order makes no difference.
    pub fn compare(&self, a: &Template, b: &Template, threshold: Threshold) -> Result<Comparison> {
        self.check(a)?;
        self.check(b)?;
        let score = self.calibration.score(similarity(a, b));
        Ok(Comparison { is_match: score >= threshold.score(), score, cosine: a.cosine(b) })
    }
}
