//! Scans of fingers: decoding, resolution, and the network's view of them.

mod decode;
mod indexed_tiff;
mod plane;
mod preprocessing;
mod resolution;

use crate::{Dpi, Error, Result};
pub use plane::Plane;
pub use preprocessing::Preprocessing;

/// The largest image file that is read, in bytes.
pub const MAX_FILE_BYTES: usize = 64 << 20;
/// The most pixels that an image may have.
pub const MAX_PIXELS: usize = 25_000_000;

/// An 8-bit greyscale scan and its resolution.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
    dpi: Dpi,
    /// Whether the ridges may overrule `dpi`, as they may what a file says.
    dpi_is_hint: bool,
}

impl Image {
    /// An image of raw `pixels`, row by row from the top.
    pub fn from_pixels(width: usize, height: usize, pixels: Vec<u8>, dpi: Dpi) -> Result<Self> {
        check_size(width, height)?;
        if pixels.len() != width * height {
            let count = pixels.len();
            return Err(Error::CorruptImage(format!("{count} bytes are not {width} × {height} pixels")));
        }
        Ok(Self { width, height, pixels, dpi, dpi_is_hint: false })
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

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The pixels, row by row from the top; 0 is black.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The resolution that was stated or, failing that, assumed.
    pub fn dpi(&self) -> Dpi {
        self.dpi
    }
}

fn check_size(width: usize, height: usize) -> Result<()> {
    match width.saturating_mul(height) {
        0 => Err(Error::CorruptImage("it has no pixels".into())),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(Error::ImageTooLarge(format!(
            "{width} × {height} pixels, where the limit is {} million; crop it to the finger",
            MAX_PIXELS / 1_000_000
        ))),
    }
}

fn corrupt(cause: impl std::fmt::Display) -> Error {
    Error::CorruptImage(cause.to_string())
}
