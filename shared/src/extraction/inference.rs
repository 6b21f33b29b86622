//! Running a `compact` network, wherever it lies.

use crate::image::Plane;
use crate::network::IntegerConv;
use crate::network::compact::{Ballot, Layers, Outputs};
use crate::{Model, Result};

/// Where a model's network runs.
#[derive(Clone)]
pub enum Backend {
    /// In integers, with the same result on every processor. Only a `paper` model runs on burn.
    Cpu,
    /// In floats, on burn.
    #[cfg(feature = "burn")]
    Device(burn::tensor::Device),
}

/// A `compact` network, ready to run.
pub struct Inference(Loaded);

enum Loaded {
    Integers(Box<Layers<IntegerConv>>),
    #[cfg(feature = "burn")]
    Floats(Box<super::on_device::OnDevice>),
}

impl Inference {
    /// Refuses a model of another preset.
    pub fn new(model: &Model, backend: Backend) -> Result<Self> {
        Ok(Self(match backend {
            Backend::Cpu => Loaded::Integers(Box::new(model.in_integers()?)),
            #[cfg(feature = "burn")]
            Backend::Device(device) => {
                let network = model.fill(model.sizes()?.init(&device))?;
                Loaded::Floats(Box::new(super::on_device::OnDevice { network, device }))
            }
        }))
    }

    /// The votes on a normalised `input`. `None` if the network has no aligner.
    pub async fn ballot(&self, input: &Plane) -> Result<Option<Ballot>> {
        let grid = match &self.0 {
            Loaded::Integers(layers) => {
                layers.aligner.as_ref().map(|aligner| aligner.grid(&input.clone().into()))
            }
            #[cfg(feature = "burn")]
            Loaded::Floats(network) => network.votes(input).await?,
        };
        Ok(grid.as_ref().map(Ballot::count))
    }

    /// Runs the trunk and the embedder on an upright window.
    pub async fn describe(&self, aligned: &Plane) -> Result<Outputs> {
        match &self.0 {
            Loaded::Integers(layers) => Ok(layers.describe(&aligned.clone().into())),
            #[cfg(feature = "burn")]
            Loaded::Floats(network) => network.describe(aligned).await,
        }
    }
}
