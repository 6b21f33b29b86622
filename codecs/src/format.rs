//! Knowing a format by its first bytes.

use image::ImageFormat;
use ridgeprint_core::minutiae::is_record;
use ridgeprint_core::{Error, Result};

use crate::{check_file_size, corrupt};

/// A format that can be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Wsq,
    Jpeg2000,
    Tiff,
    /// One that the `image` crate reads whole.
    General(ImageFormat),
}

impl Format {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        check_file_size(bytes)?;
        match bytes {
            [] => Err(corrupt("the file is empty")),
            [0xff, 0xa0, ..] => Ok(Self::Wsq),
            [0, 0, 0, 12, b'j', b'P', b' ', b' ', ..] | [0xff, 0x4f, 0xff, 0x51, ..] => Ok(Self::Jpeg2000),
            // 43 marks a BigTIFF.
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Ok(Self::Tiff),
            _ if is_record(bytes) => Err(Error::MinutiaeRecord),
            _ => match image::guess_format(bytes) {
                Ok(format) if READ.contains(&format) => Ok(Self::General(format)),
                _ => Err(unread_name(bytes).map_or(Error::UnsupportedFormat, Error::UnreadFormat)),
            },
        }
    }
}

const READ: [ImageFormat; 6] = {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, WebP};
    [Png, Jpeg, Bmp, Gif, WebP, Pnm]
};

/// The formats that phones and scanners save, and that are not read.
fn unread_name(bytes: &[u8]) -> Option<&'static str> {
    let brands = bytes.get(4..).and_then(|rest| rest.strip_prefix(b"ftyp")).unwrap_or_default();
    let has_brand = |names: &[&[u8]]| brands.chunks(4).take(8).any(|brand| names.contains(&brand));
    match bytes {
        [b'%', b'P', b'D', b'F', ..] => Some("PDF"),
        [0xff, 0x0a, ..] | [0, 0, 0, 12, b'J', b'X', b'L', ..] => Some("JPEG XL"),
        _ if has_brand(&[b"avif", b"avis"]) => Some("AVIF"),
        _ if has_brand(&[b"heic", b"heix", b"hevc", b"mif1", b"msf1"]) => Some("HEIC"),
        _ => None,
    }
}
