//! A trained model: its weights, and all that is needed to use them.

mod file;
mod precision;

use std::fmt;

use burn::module::Module;
use serde::{Deserialize, Serialize};

use crate::image::Preprocessing;
use crate::matching::Calibration;
use crate::network::{Architecture, Parameters, Weights};
use crate::{Error, Result};
pub use precision::Precision;

/// A hash of everything that decides a template's content. Calibration is not part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId(pub(crate) [u8; 16]);

impl fmt::Display for ModelId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// What a model file says of itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The network's sizes.
    pub architecture: Architecture,
    /// How its input is prepared.
    pub preprocessing: Preprocessing,
    /// Its score scale.
    pub calibration: Calibration,
}

/// The content of a model file.
#[derive(Clone)]
pub struct Model {
    description: Description,
    tensors: precision::Stored,
    id: ModelId,
}

impl Model {
    /// Rounds `weights` to `precision`.
    pub fn new(description: Description, weights: &Weights, precision: Precision) -> Self {
        Self::assemble(description, precision::store(weights, precision))
    }

    /// The model that comes with the library.
    #[cfg(feature = "shipped-model")]
    pub fn shipped() -> Self {
        Self::from_bytes(include_bytes!("../../models/student.safetensors"))
            .expect("the shipped model is valid")
    }

    /// The identity that this model's templates carry.
    pub fn id(&self) -> ModelId {
        self.id
    }

    /// The architecture, preprocessing and calibration.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The same model, and the same identity, with another score scale.
    pub fn with_calibration(mut self, calibration: Calibration) -> Self {
        self.description.calibration = calibration;
        self
    }

    /// The values at `path`, if they are there, have this `shape` and are finite.
    pub fn parameter(&self, path: &str, shape: &[usize]) -> Option<Vec<f32>> {
        precision::restore(&self.tensors, path, shape)
    }

    /// `network`, which the [architecture](Description::architecture) built, with these weights.
    pub fn fill<M: Module>(&self, network: M) -> Result<M> {
        let mut missing = None;
        let network = network.with_weights(|path, shape| {
            let values = self.parameter(path, shape);
            if values.is_none() {
                missing = Some(format!("it has no finite {path} of shape {shape:?}"));
            }
            values
        });
        missing.map_or(Ok(network), |cause| Err(Error::InvalidModel(cause)))
    }
}
