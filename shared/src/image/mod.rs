//! Scans and photos of fingers: decoding, resolution, and the network's view of them.

mod colour;
mod decode;
mod plane;
mod preprocessing;
mod window;

use std::str::FromStr;
use std::sync::OnceLock;

use ridgeprint_codecs::check_size;
pub use ridgeprint_codecs::{MAX_COLOUR_PIXELS, MAX_FILE_BYTES, MAX_PIXELS, Raster};
use serde::Deserialize;

use crate::photo::Picture;
use crate::{Dpi, Error, Result};
use colour::Colours;
pub use plane::Plane;
pub use preprocessing::Preprocessing;
pub(crate) use window::append_window;

/// What an image shows, for when its content is not to decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ImageSource {
    /// A reader's print of one finger.
    Contact,
    /// A reader's print of up to four fingers of one hand.
    Slap,
    /// A camera's picture of a fingertip or a hand.
    Photo,
}

impl FromStr for ImageSource {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

/// A reader's scan and its resolution, or a photo.
#[derive(Clone, Debug)]
pub struct Image {
    width: usize,
    height: usize,
    /// Of an image in colour, these are made when they are first needed, which for a photo is never.
    pixels: OnceLock<Vec<u8>>,
    colours: Option<Colours>,
    dpi: Dpi,
    /// Whether the ridges may overrule `dpi`, as they may what a file says.
    dpi_is_hint: bool,
    source: Option<ImageSource>,
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.dpi, self.dpi_is_hint, self.source, &self.colours, self.pixels())
            == (other.width, other.dpi, other.dpi_is_hint, other.source, &other.colours, other.pixels())
    }
}

impl Image {
    /// An image of raw `pixels`, row by row from the top.
    pub fn from_pixels(width: usize, height: usize, pixels: Vec<u8>, dpi: Dpi) -> Result<Self> {
        check_size(width, height, MAX_PIXELS)?;
        if pixels.len() != width * height {
            let count = pixels.len();
            return Err(Error::CorruptImage(format!("{count} bytes are not {width} × {height} pixels")));
        }
        Ok(Self {
            width,
            height,
            pixels: pixels.into(),
            colours: None,
            dpi,
            dpi_is_hint: false,
            source: None,
        })
    }

    /// An image of a plane that runs from 0 for black to 1 for white.
    #[doc(hidden)]
    pub fn from_plane(grey: &Plane, dpi: Dpi) -> Result<Self> {
        Self::from_pixels(
            grey.width,
            grey.height,
            grey.values.iter().map(|grey| (grey * 255.0 + 0.5) as u8).collect(),
            dpi,
        )
    }

    /// The same pixels at the resolution given, whatever the file or the ridges say.
    pub fn with_dpi(self, dpi: Dpi) -> Self {
        Self { dpi, dpi_is_hint: false, ..self }
    }

    /// The same image, whose resolution is only a hint that its ridges can overrule. A decoded file's is that already.
    pub fn with_dpi_as_hint(self) -> Self {
        Self { dpi_is_hint: true, ..self }
    }

    pub(crate) fn dpi_is_hint(&self) -> bool {
        self.dpi_is_hint
    }

    /// The same image, to be read as this `source` whatever it seems to show.
    pub fn with_source(self, source: ImageSource) -> Self {
        Self { source: Some(source), ..self }
    }

    /// The source that was given. Without one, the content decides.
    pub fn source(&self) -> Option<ImageSource> {
        self.source
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The grey pixels, row by row from the top; 0 is black.
    pub fn pixels(&self) -> &[u8] {
        self.pixels.get_or_init(|| self.colours.as_ref().map_or_else(Vec::new, |colours| colours.0.luma()))
    }

    /// `None` if it is grey.
    pub(crate) fn colours(&self) -> Option<&Colours> {
        self.colours.as_ref()
    }

    /// The pixels, in colour if it has any.
    #[doc(hidden)]
    pub fn picture(&self) -> Picture<'_> {
        let grey = || Picture { width: self.width, height: self.height, channels: 1, bytes: self.pixels() };
        self.colours().map_or_else(grey, Colours::picture)
    }

    /// The resolution that was stated or, failing that, assumed.
    pub fn dpi(&self) -> Dpi {
        self.dpi
    }
}
