//! Images from files, and from pixels in other layouts.

use std::sync::OnceLock;

use ridgeprint_codecs::container::{Container, Subject};
use ridgeprint_codecs::{Decode, Raster, check_size};

use super::{Colours, Dpi, Image, ImageSource, MAX_COLOUR_PIXELS, MAX_PIXELS};
use crate::{Error, Result};

impl Image {
    /// An image of red, green, blue and alpha bytes, as a canvas holds them.
    pub fn from_rgba(width: usize, height: usize, rgba: Vec<u8>, dpi: Dpi) -> Result<Self> {
        Ok(Self::of_raster(Raster { width, height, channels: 4, samples: rgba, dpi: None })?.with_dpi(dpi))
    }

    /// An image of two 4-bit pixels to a byte, the left one in the high half, as serial readers send
    /// it. A row of odd width ends in an unused half.
    pub fn from_packed(width: usize, height: usize, packed: &[u8], dpi: Dpi) -> Result<Self> {
        check_size(width, height, MAX_PIXELS)?;
        if packed.len() != width.div_ceil(2) * height {
            let count = packed.len();
            return Err(Error::CorruptImage(format!(
                "{count} bytes are not {width} × {height} 4-bit pixels"
            )));
        }
        let rows = packed.chunks_exact(width.div_ceil(2));
        let halves = rows.flat_map(|row| row.iter().flat_map(|byte| [byte >> 4, byte & 15]).take(width));
        Self::from_pixels(width, height, halves.map(|half| half * 17).collect(), dpi)
    }

    /// Decodes a PNG, JPEG, JPEG 2000, BMP, GIF, TIFF, WebP, PGM or WSQ file, or a standard container
    /// of one image, with the resolution it states as a hint.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with(bytes, ridgeprint_codecs::decode)
    }

    /// The same, with another way to `decode` image files.
    #[doc(hidden)]
    pub fn decode_with(bytes: &[u8], decode: Decode) -> Result<Self> {
        let Some(mut container) = Container::open(bytes)? else { return Self::of_raster(decode(bytes)?) };
        match &container.images()[..] {
            [only] => {
                let image = Self::of_raster(container.decode(only, decode)?)?;
                Ok(Self { source: ImageSource::of_subject(only.subject), ..image })
            }
            several => Err(Error::SeveralPrints(several.len())),
        }
    }

    /// An image of a `raster`, whose resolution is a hint.
    #[doc(hidden)]
    pub fn of_raster(raster: Raster) -> Result<Self> {
        let Raster { width, height, channels, .. } = raster;
        check_size(width, height, MAX_COLOUR_PIXELS)?;
        if !(1..=4).contains(&channels) || raster.samples.len() != width * height * channels {
            let count = raster.samples.len();
            return Err(Error::CorruptImage(format!("{count} bytes are not {width} × {height} pixels")));
        }
        let dpi = raster.dpi.unwrap_or_default();
        let (pixels, colours) = match Colours::of(raster) {
            Ok(colours) => (OnceLock::new(), Some(colours)),
            Err(grey) => {
                check_size(width, height, MAX_PIXELS)?;
                (if channels == 1 { grey.samples } else { grey.luma() }.into(), None)
            }
        };
        Ok(Self { width, height, pixels, colours, dpi, dpi_is_hint: true, source: None })
    }
}

impl ImageSource {
    /// What a container's word on an image settles.
    pub(crate) fn of_subject(subject: Subject) -> Option<Self> {
        matches!(subject, Subject::Slap(_)).then_some(Self::Slap)
    }
}
