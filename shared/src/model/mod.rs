//! A trained model: its weights, and all that is needed to use them.

mod file;
mod first;
pub(crate) mod precision;

use ridgeprint_core::WritableStore;
use serde::{Deserialize, Serialize};

use crate::image::Preprocessing;
use crate::matching::Calibration;
use crate::network::{Architecture, IntegerConv, Scope, Weights, compact};
use crate::{Comparer, Error, ModelId, Result};
pub use precision::Precision;

/// What a model file says of itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The network's sizes.
    pub architecture: Architecture,
    /// How its input is prepared.
    pub preprocessing: Preprocessing,
    /// Its score scale.
    #[serde(flatten)]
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
    #[doc(hidden)]
    pub fn new(description: Description, weights: &Weights, precision: Precision) -> Self {
        Self::assemble(description, precision::store(weights, precision))
    }

    /// The model that comes with the library.
    #[cfg(feature = "shipped-model")]
    pub fn shipped() -> Self {
        Self::from_bytes(include_bytes!("../../models/student.safetensors"))
            .expect("the shipped model is valid")
    }

    /// The copy that `store` keeps of the model that made its entries.
    #[doc(hidden)]
    pub fn of_store(store: &(impl WritableStore + ?Sized)) -> Result<Self> {
        let id = store.model_id();
        let model = Self::from_bytes(&store.model_file()?).ok().filter(|model| model.id == id);
        model.ok_or_else(|| Error::damaged_model(id))
    }

    /// What compares this model's templates. It needs none of the weights.
    pub fn comparer(&self) -> Result<Comparer> {
        Comparer::new(self.id, self.description.architecture.measure(), self.calibration())
    }

    /// The identity that this model's templates carry.
    pub fn id(&self) -> ModelId {
        self.id
    }

    /// The architecture, preprocessing and calibration.
    #[doc(hidden)]
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The same model, and the same identity, with another score scale.
    #[doc(hidden)]
    pub fn with_calibration(mut self, calibration: Calibration) -> Self {
        self.description.calibration = calibration;
        self
    }

    /// The values at `path`, if they are there, have this `shape` and are finite.
    #[doc(hidden)]
    pub fn parameter(&self, path: &str, shape: &[usize]) -> Option<Vec<f32>> {
        precision::restore(&self.tensors, path, shape)
    }

    /// The sizes of a `compact` model.
    pub(crate) fn sizes(&self) -> Result<compact::Sizes> {
        match self.description.architecture {
            Architecture::Compact(sizes) => Ok(sizes),
            Architecture::Paper(_) => Err(Error::InvalidModel("it must be of the `compact` preset".into())),
        }
    }

    /// A `compact` model's network in integers.
    #[doc(hidden)]
    pub fn in_integers(&self) -> Result<compact::Layers<IntegerConv>> {
        let load = |path: &str, config| IntegerConv::load(&self.tensors, path, config);
        compact::Layers::new(&self.sizes()?, &Scope::new(&load))
    }

    /// `network`, which the [architecture](Description::architecture) built, with these weights.
    #[cfg(feature = "burn")]
    #[doc(hidden)]
    pub fn fill<M: crate::network::Parameters>(&self, network: M) -> Result<M> {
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
