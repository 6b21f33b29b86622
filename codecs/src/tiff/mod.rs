//! TIFF and BigTIFF. The `image` crate reads the common kinds; the others are unpacked here.

mod fax;
mod indexed;
mod samples;

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat};
use ridgeprint_core::{Dpi, Error, Result};
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use crate::resolution::{INCHES_PER_CENTIMETRE, stated};
use crate::{Raster, corrupt, general};

// Photometric interpretations.
const WHITE_IS_ZERO: u16 = 0;
const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;
const Y_CB_CR: u16 = 6;
/// The bits of `NewSubfileType` that mark a thumbnail or a transparency mask.
const NOT_A_PAGE: u32 = 0b101;
/// A pyramid of thumbnails has no more than this.
const MOST_THUMBNAILS: usize = 32;

/// The first image of a file.
struct Page<'a> {
    file: &'a [u8],
    decoder: Decoder<Cursor<&'a [u8]>>,
}

pub fn decode(file: &[u8]) -> Result<Raster> {
    if Page::of(file)?.has_others() {
        return Err(Error::SeveralPages);
    }
    let mut page = Page::of(file)?;
    let orientation = page.number(Tag::Orientation)?.and_then(|value| Orientation::from_exif(value as u8));
    Ok(general::upright(page.picture()?, orientation.unwrap_or(Orientation::NoTransforms), page.resolution()))
}

impl<'a> Page<'a> {
    fn of(file: &'a [u8]) -> Result<Self> {
        Ok(Self { file, decoder: Decoder::new(Cursor::new(file)).map_err(corrupt)? })
    }

    fn numbers<T: TryFrom<u64>>(&mut self, tag: Tag) -> Result<Vec<T>> {
        Ok(self.decoder.find_tag_unsigned_vec(tag).map_err(corrupt)?.unwrap_or_default())
    }

    fn number(&mut self, tag: Tag) -> Result<Option<u16>> {
        Ok(self.numbers(tag)?.first().copied())
    }

    /// Whether another page follows. A pointer that leads nowhere is no page.
    fn has_others(mut self) -> bool {
        for _ in 0..MOST_THUMBNAILS {
            if !self.decoder.more_images() || self.decoder.next_image().is_err() {
                return false;
            }
            let kind: Vec<u32> = self.numbers(Tag::NewSubfileType).unwrap_or_default();
            if kind.first().is_none_or(|kind| kind & NOT_A_PAGE == 0) {
                return true;
            }
        }
        true
    }

    fn picture(&mut self) -> Result<DynamicImage> {
        let (compression, colours) =
            (self.number(Tag::Compression)?, self.number(Tag::PhotometricInterpretation)?);
        let bits = self.number(Tag::BitsPerSample)?.unwrap_or(1);
        let (channels, has_strips) =
            (self.number(Tag::SamplesPerPixel)?.unwrap_or(1), self.decoder.strip_count().is_ok());
        match (compression, colours, channels, bits) {
            (Some(compression @ 2..=4), ..) if has_strips => {
                self.fax(compression, colours == Some(BLACK_IS_ZERO))
            }
            (_, Some(PALETTE), 1, 1 | 2 | 4 | 8) => self.paletted(bits),
            (_, _, 1, 2 | 4) => self.shallow_grey(bits),
            (_, Some(WHITE_IS_ZERO | BLACK_IS_ZERO), 2, 8 | 16) => self.grey_with_alpha(),
            (_, Some(Y_CB_CR), 3, 8) => self.luma_and_chroma(),
            _ => Ok(general::read_with_orientation(self.file, ImageFormat::Tiff)?.0),
        }
    }

    fn resolution(&mut self) -> Option<Dpi> {
        let inches = match self.number(Tag::ResolutionUnit).ok()? {
            None | Some(2) => 1.0,
            Some(3) => INCHES_PER_CENTIMETRE,
            Some(_) => return None,
        };
        let mut dots = |tag| match self.decoder.find_tag(tag).ok()?? {
            Value::Rational(dots, units) => Some(f64::from(dots) / f64::from(units)),
            _ => None,
        };
        stated(dots(Tag::XResolution)?, dots(Tag::YResolution)?, inches)
    }
}
