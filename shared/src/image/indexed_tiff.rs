//! TIFFs with a palette, or with 2 or 4 bits of grey, which the `image` crate refuses.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use tiff::decoder::Decoder;
use tiff::tags::{PhotometricInterpretation, Tag};

use super::{check_size, corrupt};
use crate::Result;

/// The picture, or `None` if this TIFF is of another kind.
pub fn decode(bytes: &[u8]) -> Result<Option<(DynamicImage, Orientation)>> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(corrupt)?;
    let mut tag = |tag| decoder.find_tag_unsigned_vec::<u16>(tag).map_err(corrupt);
    let bits = tag(Tag::BitsPerSample)?.unwrap_or(vec![1]);
    let has_palette =
        tag(Tag::PhotometricInterpretation)? == Some(vec![PhotometricInterpretation::RGBPalette.to_u16()]);
    let orientation = tag(Tag::Orientation)?.and_then(|value| Orientation::from_exif(*value.first()? as u8));
    let (bits, palette, bytes) = match (&bits[..], has_palette) {
        (&[bits @ (1 | 2 | 4 | 8)], true) => {
            let grey = relabelled_as_grey(bytes).ok_or_else(|| corrupt("its directory is damaged"))?;
            (usize::from(bits), tag(Tag::ColorMap)?.unwrap_or_default(), grey)
        }
        (&[bits @ (2 | 4)], false) => {
            let ramp: Vec<u16> = (0..=u16::MAX).step_by(65535 / ((1 << bits) - 1)).collect();
            (usize::from(bits), ramp.repeat(3), bytes.to_vec())
        }
        _ => return Ok(None),
    };
    let colours = 1 << bits;
    if palette.len() != 3 * colours {
        return Err(corrupt("its palette has the wrong length"));
    }
    // Some programs write 8-bit colours where the standard asks for 16.
    let shift = if palette.iter().any(|&value| value > 255) { 8 } else { 0 };

    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(corrupt)?;
    let (width, height) = decoder.dimensions().map_err(corrupt)?;
    check_size(width as usize, height as usize)?;
    let row_len = (width as usize * bits).div_ceil(8);
    let mut packed = vec![0; row_len * height as usize];
    decoder.read_image_bytes(&mut packed).map_err(corrupt)?;
    let picture = RgbImage::from_fn(width, height, |x, y| {
        let bit = x as usize * bits;
        let index = usize::from(packed[y as usize * row_len + bit / 8] >> (8 - bits - bit % 8)) % colours;
        [0, 1, 2].map(|channel| (palette[channel * colours + index] >> shift) as u8).into()
    });
    Ok(Some((picture.into(), orientation.unwrap_or(Orientation::NoTransforms))))
}

/// A copy that calls its palette indices grey levels, which the `tiff` crate will then unpack.
fn relabelled_as_grey(bytes: &[u8]) -> Option<Vec<u8>> {
    let big_endian = bytes.starts_with(b"MM");
    let number = |at: usize, len: usize| {
        let digits = bytes.get(at..at.checked_add(len)?)?.iter();
        let append = |number: usize, &digit: &u8| number << 8 | usize::from(digit);
        Some(if big_endian { digits.fold(0, append) } else { digits.rfold(0, append) })
    };
    let directory = number(4, 4)?;
    let mut entries = (0..number(directory, 2)?).map(|index| directory + 2 + 12 * index);
    let entry =
        entries.find(|&entry| number(entry, 2) == Some(Tag::PhotometricInterpretation.to_u16().into()))?;
    let mut grey = bytes.to_vec();
    *grey.get_mut(entry + 8 + usize::from(big_endian))? =
        PhotometricInterpretation::BlackIsZero.to_u16() as u8;
    Some(grey)
}
