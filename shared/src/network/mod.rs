//! The networks, defined once for training, the command and the browser.

#[cfg(feature = "autodiff")]
mod autodiff;
pub mod compact;
mod conv;
mod cpu;
mod design;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "paper")]
pub mod paper;
mod sampler;
mod weights;

use burn::tensor::{Device, Tensor, TensorData};
use serde::{Deserialize, Serialize};

pub use conv::{Conv2d, ConvConfig, l2_normalize, with_burns_convolution};
pub use sampler::sample;
pub use weights::{Array, Parameters, Weights, parameter_id};

use crate::image::Preprocessing;
use crate::matching::Measure;

/// Everything needed to build a network before its weights are loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "preset", rename_all = "lowercase")]
pub enum Architecture {
    /// The paper's plan at a size that suits a web page.
    Compact(compact::Sizes),
    /// The published networks.
    Paper(design::Design),
}

impl Architecture {
    /// How this preset's input is prepared in training.
    pub fn preprocessing(&self) -> Preprocessing {
        match self {
            Self::Compact(_) => Preprocessing::COMPACT,
            Self::Paper(_) => Preprocessing::PAPER,
        }
    }

    /// What this preset's templates are compared by.
    pub fn measure(&self) -> Measure {
        match self {
            Self::Compact(_) => Measure::Cells,
            Self::Paper(_) => Measure::Cosine,
        }
    }

    /// Whether a file that claims this can be built without exhausting memory.
    pub(crate) fn is_reasonable(&self) -> bool {
        match self {
            Self::Compact(sizes) => sizes.is_reasonable(),
            Self::Paper(design) => design.slim >= 1,
        }
    }
}

/// A tensor of `values` on `device`.
pub fn tensor<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}
