//! Telling a photo from a reader's print, by its content.

use ridgeprint_core::PhotoAdvice;

use super::{Analysis, Extractor};
use crate::photo::{Finder, Sighting, sight};
use crate::{Error, Image, ImageSource, Result};

/// A picture with this share of skin in it is a photo, though it shows no fingertip.
const PHOTO_SKIN_SHARE: f32 = 0.1;
/// A reader's image of one finger has fewer pixels than this.
const CAMERA_PIXELS: usize = 2_000_000;

impl Extractor {
    /// Reads `image` as what it shows. A reader's print, in grey or in ink of any colour, never asks
    /// for the `finder`.
    pub async fn analyse<'a>(
        &self,
        image: &Image,
        finder: impl FnOnce() -> Result<&'a Finder>,
    ) -> Result<Analysis> {
        match (image.source(), self.has_cells()) {
            (Some(ImageSource::Photo | ImageSource::Slap), false) => {
                Err(Error::InvalidModel("the `paper` preset reads no photo and no slap".into()))
            }
            (Some(ImageSource::Photo), true) => {
                let pads = sight(&image.picture(), finder()?).pads.map_err(Error::UnusablePhoto)?;
                self.dense.extract_photo(image, &pads).await
            }
            (None, true) => self.analyse_by_content(image, finder).await,
            _ => self.analyse_scan(image).await,
        }
    }

    async fn analyse_by_content<'a>(
        &self,
        image: &Image,
        finder: impl FnOnce() -> Result<&'a Finder>,
    ) -> Result<Analysis> {
        let (picture, is_grey) = (image.picture(), image.colours().is_none());
        let is_tint = || image.colours().is_none_or(|colours| colours.are_a_tint());
        let mut refusal = None;
        if is_grey || picture.has_ink() && is_tint() {
            let may_be_photo = |error: &Error| {
                let is_monochrome = || {
                    picture.width * picture.height >= CAMERA_PIXELS
                        && *error != Error::BlankImage
                        && !picture.has_ink()
                };
                !shows_a_print(error) && (!is_grey || is_monochrome())
            };
            match self.analyse_scan(image).await {
                Err(error) if may_be_photo(&error) => refusal = Some(error),
                result => return result,
            }
        }
        let Sighting { pads, survey } = sight(&picture, finder()?);
        let advice = match pads {
            Ok(pads) => match self.dense.extract_photo(image, &pads).await {
                Err(Error::UnusablePhoto(advice)) => advice,
                result => return result,
            },
            Err(advice) => advice,
        };
        // The finder may take a print in warm colours for skin.
        let is_inked = picture.width * picture.height < CAMERA_PIXELS && picture.has_ink();
        if survey.skin_share >= PHOTO_SKIN_SHARE && !is_inked || advice == PhotoAdvice::OneHand {
            return Err(Error::UnusablePhoto(advice));
        }
        let scan = match refusal {
            Some(error) if is_grey => return Err(error),
            Some(error) => Err(error),
            // It may yet be a print in false colours, or with marks drawn on it.
            None => self.analyse_scan(image).await,
        };
        match scan {
            // The ridges on a finger are the mirror image of its print, and would silently match nobody.
            Ok(print) if is_inked || survey.skin.logit(print.middle) < 0.0 => Ok(print),
            Err(Error::BlankImage) if advice == PhotoAdvice::ShowFingertips && is_tint() => {
                Err(Error::BlankImage)
            }
            Err(error) if shows_a_print(&error) && survey.skin_share < PHOTO_SKIN_SHARE => Err(error),
            _ => Err(Error::UnusablePhoto(advice)),
        }
    }
}

/// Whether a scan failed for another reason than that it has no print in it.
fn shows_a_print(error: &Error) -> bool {
    !matches!(error, Error::NoFingerprint | Error::BlankImage | Error::ImageTooLarge(_))
}
