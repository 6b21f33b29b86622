//! From an image to a template.

mod advice;
mod analysis;
mod crowding;
mod dense;
mod detector;
mod direction;
mod frame;
#[cfg(feature = "paper")]
mod global;
mod photo;
mod pose;
mod read_back;
mod residue;
mod ridges;
mod scale;
mod slap;
mod source;
mod view;
mod window;

use burn::tensor::{Device, Tensor};

use crate::image::{Image, Plane, Preprocessing};
use crate::model::Description;
use crate::network::{Architecture, compact, tensor};
use crate::{Error, Model, ModelId, Result};
pub use advice::Advice;
pub use analysis::Analysis;
use dense::DenseExtractor;
pub use pose::{Pose, locate};
pub use view::read_cells;
pub use window::Window;

/// The longest side of an image, in inches. Past this it is not one finger at the stated dpi.
const LONGEST_SIDE_INCHES: f32 = 6.0;
/// An input whose values span less than this has nothing on it.
const FAINTEST_DETAIL: f32 = 0.3;

/// A `compact` network, with what it takes to run it.
struct Dense {
    network: compact::Network,
    preprocessing: Preprocessing,
    model: ModelId,
    device: Device,
}

impl Dense {
    fn new(model: &Model, device: Device) -> Result<Self> {
        let Description { architecture: Architecture::Compact(sizes), preprocessing, .. } =
            *model.description()
        else {
            return Err(Error::InvalidModel("a fingerprint detector must be of the `compact` preset".into()));
        };
        Ok(Self { network: model.fill(sizes.init(&device))?, preprocessing, model: model.id(), device })
    }

    fn extractor(&self) -> DenseExtractor<'_> {
        let &Self { ref network, preprocessing, model, ref device } = self;
        DenseExtractor { network, preprocessing, model, device }
    }
}

pub(crate) struct Extractor {
    /// The model's own network. For the `paper` preset, whose networks describe whatever they are
    /// shown, it is the detector's: it resolves the scale, and makes the refusals.
    dense: Dense,
    #[cfg(feature = "paper")]
    global: Option<global::GlobalExtractor>,
}

impl Extractor {
    /// `detector` is asked for a `compact` model, if `model` is not one.
    pub fn new(model: &Model, device: Device, detector: impl FnOnce() -> Result<Model>) -> Result<Self> {
        match model.description().architecture {
            Architecture::Compact(_) => Ok(Self {
                dense: Dense::new(model, device)?,
                #[cfg(feature = "paper")]
                global: None,
            }),
            #[cfg(feature = "paper")]
            Architecture::Paper(design) => Ok(Self {
                global: Some(global::GlobalExtractor::new(model, design, device)?),
                dense: Dense::new(&detector()?, Device::flex())?,
            }),
            #[cfg(not(feature = "paper"))]
            Architecture::Paper(_) => {
                drop(detector);
                let cause =
                    "it is of the `paper` preset; build Ridgeprint with its `paper` feature to run it";
                Err(Error::InvalidModel(cause.into()))
            }
        }
    }

    /// Photos and slaps need cells, which the `paper` preset lacks.
    fn has_cells(&self) -> bool {
        #[cfg(feature = "paper")]
        return self.global.is_none();
        #[cfg(not(feature = "paper"))]
        true
    }

    async fn analyse_scan(&self, image: &Image) -> Result<Analysis> {
        let found = self.dense.extractor().extract_at_true_scale(image).await?;
        #[cfg(feature = "paper")]
        if let Some(global) = &self.global {
            return global.extract(image, &found).await;
        }
        Ok(found)
    }
}

fn check_detail(input: &Plane) -> Result<()> {
    let is_flat = input.values.iter().all(|value| (value - input.values[0]).abs() < FAINTEST_DETAIL);
    if is_flat { Err(Error::BlankImage) } else { Ok(()) }
}

/// Refuses an image that is too long to be one finger at its resolution.
pub fn check_extent(image: &Image) -> Result<()> {
    let dpi = image.dpi();
    let inches = f32::max(
        image.width() as f32 / f32::from(dpi.across()),
        image.height() as f32 / f32::from(dpi.down()),
    );
    if inches <= LONGEST_SIDE_INCHES {
        return Ok(());
    }
    Err(Error::ImageTooLarge(format!(
        "at {} dpi it is {inches:.1} inches long, where the limit is {LONGEST_SIDE_INCHES}; give its true dpi, or crop it to the finger",
        dpi.across()
    )))
}

impl Plane {
    /// The plane as a batch of one image, `[1, height, width, 1]`.
    pub fn into_tensor(self, device: &Device) -> Tensor<4> {
        tensor(self.values, [1, self.height, self.width, 1], device)
    }
}
