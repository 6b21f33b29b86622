//! TIFFs with a palette, or with 2 or 4 bits of grey.

use std::io::Cursor;

use image::{DynamicImage, RgbImage};
use ridgeprint_core::Result;
use tiff::decoder::Decoder;
use tiff::tags::{PhotometricInterpretation, Tag};

use super::Page;
use crate::{MAX_PIXELS, check_size, corrupt};

impl Page<'_> {
    pub(super) fn paletted(&mut self, bits: u16) -> Result<DynamicImage> {
        let grey = relabelled_as_grey(self.file).ok_or_else(|| corrupt("its directory is damaged"))?;
        looked_up(&grey, bits.into(), &self.numbers(Tag::ColorMap)?)
    }

    pub(super) fn shallow_grey(&self, bits: u16) -> Result<DynamicImage> {
        let ramp: Vec<u16> = (0..=u16::MAX).step_by(65535 / ((1 << bits) - 1)).collect();
        looked_up(self.file, bits.into(), &ramp.repeat(3))
    }
}

fn looked_up(file: &[u8], bits: usize, palette: &[u16]) -> Result<DynamicImage> {
    let colours = 1 << bits;
    if palette.len() != 3 * colours {
        return Err(corrupt("its palette has the wrong length"));
    }
    // Some programs write 8-bit colours where the standard asks for 16.
    let shift = if palette.iter().any(|&value| value > 255) { 8 } else { 0 };

    let mut decoder = Decoder::new(Cursor::new(file)).map_err(corrupt)?;
    let (width, height) = decoder.dimensions().map_err(corrupt)?;
    check_size(width as usize, height as usize, MAX_PIXELS)?;
    let row_len = (width as usize * bits).div_ceil(8);
    let mut packed = vec![0; row_len * height as usize];
    decoder.read_image_bytes(&mut packed).map_err(corrupt)?;
    let picture = RgbImage::from_fn(width, height, |x, y| {
        let bit = x as usize * bits;
        let index = usize::from(packed[y as usize * row_len + bit / 8] >> (8 - bits - bit % 8)) % colours;
        [0, 1, 2].map(|channel| (palette[channel * colours + index] >> shift) as u8).into()
    });
    Ok(picture.into())
}

/// A copy that calls its palette indices grey levels, which the `tiff` crate will then unpack.
fn relabelled_as_grey(bytes: &[u8]) -> Option<Vec<u8>> {
    let big_endian = bytes.starts_with(b"MM");
    let number = |at: usize, len: usize| {
        let digits = bytes.get(at..at.checked_add(len)?)?.iter();
        let append = |number: usize, &digit: &u8| number << 8 | usize::from(digit);
        Some(if big_endian { digits.fold(0, append) } else { digits.rfold(0, append) })
    };
    let (offset_len, count_len) = if number(2, 2)? == 43 { (8, 8) } else { (4, 2) };
    let directory = number(offset_len, offset_len)?;
    let entries =
        (0..number(directory, count_len)?).map(|index| directory + count_len + (4 + 2 * offset_len) * index);
    let entry = entries
        .take_while(|&entry| entry < bytes.len())
        .find(|&entry| number(entry, 2) == Some(Tag::PhotometricInterpretation.to_u16().into()))?;
    let mut grey = bytes.to_vec();
    *grey.get_mut(entry + 4 + offset_len + usize::from(big_endian))? =
        PhotometricInterpretation::BlackIsZero.to_u16() as u8;
    Some(grey)
}
