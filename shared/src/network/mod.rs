//! The networks, defined once for training, the command and the browser.

#[cfg(feature = "autodiff")]
mod autodiff;
pub mod compact;
#[cfg(feature = "burn")]
mod conv;
#[cfg(feature = "burn")]
mod cpu;
mod design;
#[cfg(feature = "gpu")]
mod gpu;
mod integer;
mod layer;
#[cfg(feature = "paper")]
pub mod paper;
#[cfg(feature = "burn")]
mod parameters;
#[cfg(feature = "burn")]
mod sampler;
mod weights;

use serde::{Deserialize, Serialize};

#[cfg(feature = "burn")]
pub use conv::{Conv2d, l2_normalize, tensor, with_burns_convolution};
pub use integer::{Grid, IntegerConv};
pub use layer::{ConvConfig, Layer, Scope};
#[cfg(feature = "burn")]
pub use parameters::{Parameters, parameter_id};
#[cfg(feature = "burn")]
pub use sampler::sample;
pub use weights::{Array, Weights};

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

/// The chance that a `logit` stands for.
pub(crate) fn sigmoid(logit: f32) -> f32 {
    (1.0 + libm::expf(-logit)).recip()
}
