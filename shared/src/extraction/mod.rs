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
mod pose;
mod read_back;
mod residue;
mod ridges;
mod scale;
mod view;
mod window;

use burn::tensor::{Device, Tensor};

use crate::image::{Image, Plane, Preprocessing};
#[cfg(feature = "paper")]
use crate::network::paper;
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

enum Network {
    Compact(Box<compact::Network>),
    #[cfg(feature = "paper")]
    Paper(Box<paper::Network>),
}

pub(crate) struct Extractor {
    network: Network,
    preprocessing: Preprocessing,
    model: ModelId,
    device: Device,
}

impl Extractor {
    pub fn new(model: &Model, device: Device) -> Result<Self> {
        let network = match model.description().architecture {
            Architecture::Compact(sizes) => Network::Compact(model.fill(sizes.init(&device))?.into()),
            #[cfg(feature = "paper")]
            Architecture::Paper(design) => Network::Paper(model.fill(design.init(0, &device))?.into()),
            #[cfg(not(feature = "paper"))]
            Architecture::Paper(_) => {
                let cause =
                    "it is of the `paper` preset; build Ridgeprint with its `paper` feature to run it";
                return Err(Error::InvalidModel(cause.into()));
            }
        };
        Ok(Self { network, preprocessing: model.description().preprocessing, model: model.id(), device })
    }

    pub async fn analyse(&self, image: &Image) -> Result<Analysis> {
        let &Self { preprocessing, model, ref device, .. } = self;
        check_extent(image)?;
        let grey = image.resampled(preprocessing.dpi);
        let input = preprocessing.normalise(&grey);
        check_detail(&input)?;
        match &self.network {
            Network::Compact(network) => {
                let extractor = DenseExtractor { network, preprocessing, model, device };
                // A print at too fine a resolution can look like several, so the scale is checked first.
                let analysis = extractor.check_scale(image, extractor.extract(image, input).await?).await?;
                if analysis.is_one_of_several {
                    Err(Error::SeveralFingers)
                } else {
                    analysis.without_residue(&grey)
                }
            }
            #[cfg(feature = "paper")]
            Network::Paper(network) => {
                global::extract(network, (image, input, preprocessing.dpi), model, device).await
            }
        }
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
