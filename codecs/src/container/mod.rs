//! The standard containers for images of fingers. `docs/formats.md` has the editions.

mod iso;
mod nist;
mod raw;

use ridgeprint_core::{Dpi, Error, FingerPosition, Result};

use crate::{Decode, Raster, check_file_size, corrupt};

/// A ten-print card has fourteen images.
const MOST_IMAGES: usize = 64;
/// A card at 1000 dpi has about half of this.
const MOST_PIXELS: usize = 100_000_000;

/// What an image shows, by its position code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// One finger, which may be named.
    Finger(Option<FingerPosition>),
    /// Several side by side, with their codes from left to right if those are known.
    Slap(&'static [u8]),
}

impl Subject {
    /// `None` for a palm or a sole.
    fn of_code(code: u8) -> Option<Self> {
        match code {
            13 => Some(Self::Slap(&[2, 3, 4, 5])),
            14 => Some(Self::Slap(&[10, 9, 8, 7])),
            15 => Some(Self::Slap(&[6, 1])),
            40..=54 => Some(Self::Slap(&[])),
            ..=19 | u8::MAX => Some(Self::Finger(FingerPosition::of_code(code))),
            _ => None,
        }
    }
}

/// An image in a container, not yet decoded.
#[derive(Clone, Copy, Debug)]
pub struct Enclosed<'a> {
    /// What it shows.
    pub subject: Subject,
    dpi: Option<Dpi>,
    /// `None` if `data` is an image file.
    layout: Option<raw::Layout>,
    data: &'a [u8],
}

/// A container's images of fingers. It decodes one at a time, within a limit on them all.
#[derive(Debug)]
pub struct Container<'a> {
    images: Vec<Enclosed<'a>>,
    pixels_left: usize,
}

impl<'a> Container<'a> {
    /// `None` if `bytes` are neither ISO/IEC 19794-4 nor ANSI/NIST-ITL.
    pub fn open(bytes: &'a [u8]) -> Result<Option<Self>> {
        check_file_size(bytes)?;
        let (name, images) = match bytes {
            [b'F', b'I', b'R', 0, ..] => ("ISO/IEC 19794-4", iso::images(bytes)),
            _ if nist::is_transaction(bytes) => ("ANSI/NIST-ITL", nist::images(bytes)),
            _ => return Ok(None),
        };
        match images {
            None => Err(corrupt(format_args!("the {name} file is cut short or damaged"))),
            Some(images) if images.is_empty() => Err(Error::NoFingerImage(name)),
            Some(images) if images.len() > MOST_IMAGES => {
                Err(Error::ImageTooLarge(format!("the limit is {MOST_IMAGES} images in a file")))
            }
            Some(images) => Ok(Some(Self { images, pixels_left: MOST_PIXELS })),
        }
    }

    /// In the file's order. There is at least one.
    pub fn images(&self) -> Vec<Enclosed<'a>> {
        self.images.clone()
    }

    /// The pixels of one of its images. The container's resolution overrules that of the file inside.
    pub fn decode(&mut self, image: &Enclosed, decode: Decode) -> Result<Raster> {
        let raster = match image.layout {
            Some(layout) => layout.unpack(image.data),
            None => decode(image.data),
        }?;
        self.pixels_left = self.pixels_left.checked_sub(raster.width * raster.height).ok_or_else(|| {
            Error::ImageTooLarge(format!("the limit is {} million pixels in a file", MOST_PIXELS / 1_000_000))
        })?;
        Ok(Raster { dpi: image.dpi.or(raster.dpi), ..raster })
    }
}

/// Both standards give a resolution in dots per inch (`unit` 1) or per centimetre (2).
fn resolution(unit: u8, dots: [u16; 2]) -> Option<Dpi> {
    let [across, down] = match unit {
        1 => dots.map(f32::from),
        2 => dots.map(Dpi::per_inch),
        _ => return None,
    };
    Dpi::unequal(across, down).ok()
}
