//! From an image to a template.

mod advice;
mod analysis;
mod crowding;
mod dense;
mod detector;
mod direction;
#[cfg(feature = "paper")]
mod global;
mod inference;
#[cfg(feature = "burn")]
mod on_device;
mod photo;
mod pose;
#[cfg(feature = "burn")]
mod read_back;
mod residue;
mod ridges;
mod scale;
mod slap;
mod source;
mod view;
mod window;

use crate::image::{Image, Plane};
use crate::network::Architecture;
use crate::{Error, Model, Result};
pub use advice::Advice;
pub use analysis::Analysis;
use dense::DenseExtractor;
pub use inference::{Backend, Inference};
pub use pose::{Pose, locate};
pub use view::View;
pub use window::Window;

/// The longest side of an image, in inches. Past this it is not one finger at the stated dpi.
const LONGEST_SIDE_INCHES: f32 = 6.0;
/// An input whose values span less than this has nothing on it.
const FAINTEST_DETAIL: f32 = 0.3;

pub(crate) struct Extractor {
    /// The model's own network. For the `paper` preset, whose networks describe whatever they are
    /// shown, it is the detector's: it resolves the scale, and makes the refusals.
    dense: DenseExtractor,
    #[cfg(feature = "paper")]
    global: Option<global::GlobalExtractor>,
}

impl Extractor {
    /// `detector` is asked for a `compact` model, if `model` is not one.
    pub fn new(model: &Model, backend: Backend, detector: impl FnOnce() -> Result<Model>) -> Result<Self> {
        match model.description().architecture {
            Architecture::Compact(_) => Ok(Self {
                dense: DenseExtractor::new(model, backend)?,
                #[cfg(feature = "paper")]
                global: None,
            }),
            #[cfg(feature = "paper")]
            Architecture::Paper(design) => Ok(Self {
                global: Some(global::GlobalExtractor::new(model, design, backend)?),
                dense: DenseExtractor::new(&detector()?, Backend::Cpu)?,
            }),
            #[cfg(not(feature = "paper"))]
            Architecture::Paper(_) => {
                drop(detector);
                Err(Error::PaperNotBuilt)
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
        let found = self.dense.extract_at_true_scale(image).await?;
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
