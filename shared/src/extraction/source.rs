//! Telling a photo from a reader's print, by its content.

use ridgeprint_core::PhotoAdvice;

use super::{Analysis, Extractor};
use crate::photo::{Finder, Sighting, sight};
use crate::{Error, Image, ImageSource, Result};

/// A picture with this share of skin in it is a photo, though it shows no fingertip.
const PHOTO_SKIN_SHARE: f32 = 0.1;

impl Extractor {
    /// Reads `image` as what it shows. A grey image is a reader's, and so is one in ink of any colour;
    /// neither asks for the `finder`.
    pub async fn analyse<'a>(
        &self,
        image: &Image,
        finder: impl FnOnce() -> Result<&'a Finder>,
    ) -> Result<Analysis> {
        if !self.has_cells() && image.source().is_some_and(|source| source != ImageSource::Contact) {
            return Err(Error::InvalidModel("the `paper` preset reads no photo and no slap".into()));
        }
        let colours = match (image.source(), image.colours()) {
            (Some(ImageSource::Photo), _) => None,
            (None, Some(colours)) if self.has_cells() => Some(colours),
            _ => return self.analyse_scan(image).await,
        };
        let is_ink = colours.is_some_and(|colours| colours.have_ink() && colours.are_a_tint());
        if is_ink {
            match self.analyse_scan(image).await {
                Err(error) if !shows_a_print(&error) => {}
                result => return result,
            }
        }
        let Sighting { pads, skin_share } = sight(&image.picture(), finder()?);
        match (pads, colours) {
            (Ok(pads), _) => self.dense.extract_photo(image, &pads).await,
            // It may yet be a print in false colours, or with marks drawn on it.
            (Err(advice), Some(colours))
                if skin_share < PHOTO_SKIN_SHARE && advice != PhotoAdvice::OneHand =>
            {
                let is_the_readers = |error: &Error| {
                    shows_a_print(error)
                        || *error == Error::BlankImage
                            && advice != PhotoAdvice::MoreLight
                            && colours.are_a_tint()
                };
                let result = if is_ink { Err(Error::NoFingerprint) } else { self.analyse_scan(image).await };
                result.map_err(
                    |error| if is_the_readers(&error) { error } else { Error::UnusablePhoto(advice) },
                )
            }
            (Err(advice), _) => Err(Error::UnusablePhoto(advice)),
        }
    }
}

/// Whether a scan failed for another reason than that it has no print in it.
fn shows_a_print(error: &Error) -> bool {
    !matches!(error, Error::NoFingerprint | Error::BlankImage | Error::ImageTooLarge(_))
}
