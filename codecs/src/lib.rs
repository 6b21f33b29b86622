//! Image files and standard containers, known by their content, to 8-bit pixels.
//!
//! This is a part of the `ridgeprint` crate, whose `Engine::read` is the stable way to use it.

pub mod container;
mod format;
mod general;
mod jpeg2000;
mod raster;
mod resolution;
mod tiff;
mod wsq;

use ridgeprint_core::{Error, Result};

use format::Format;
pub use raster::{Raster, narrowed};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: usize = 64 << 20;
/// The most pixels that a grey image may have.
pub const MAX_PIXELS: usize = 25_000_000;
/// The same for one in colour. Cameras that are sold as 50 megapixels have up to this many.
pub const MAX_COLOUR_PIXELS: usize = 52_000_000;

/// [`decode`], or something that gives the same results.
pub type Decode = fn(&[u8]) -> Result<Raster>;

/// Decodes a PNG, JPEG, JPEG 2000, BMP, GIF, TIFF, WebP, PGM or WSQ file.
pub fn decode(bytes: &[u8]) -> Result<Raster> {
    match Format::of(bytes)? {
        Format::Wsq => wsq::decode(bytes),
        Format::Jpeg2000 => jpeg2000::decode(bytes),
        Format::Tiff => tiff::decode(bytes),
        Format::General(format) => general::decode(bytes, format),
    }
}

/// The same, where all but what readers send (BMP, and PNG without EXIF) is left to `others`. A
/// program that calls only this links none of their decoders.
pub fn decode_or(bytes: &[u8], others: Decode) -> Result<Raster> {
    let plain = match Format::of(bytes)? {
        Format::General(format) => general::decode_plain(bytes, format)?,
        _ => None,
    };
    plain.map_or_else(|| others(bytes), Ok)
}

/// Refuses a file that is over [`MAX_FILE_BYTES`].
pub fn check_file_size(bytes: &[u8]) -> Result<()> {
    if bytes.len() <= MAX_FILE_BYTES {
        return Ok(());
    }
    let limit = MAX_FILE_BYTES >> 20;
    Err(Error::ImageTooLarge(format!("the limit is {limit} MiB a file; crop it to the finger")))
}

/// Refuses an image of no pixels, or of more than `limit`.
pub fn check_size(width: usize, height: usize, limit: usize) -> Result<()> {
    match width.saturating_mul(height) {
        0 => Err(corrupt("it has no pixels")),
        pixels if pixels <= limit => Ok(()),
        _ => Err(Error::ImageTooLarge(format!(
            "{width} × {height} pixels, where the limit is {} million; crop it to the finger",
            limit / 1_000_000
        ))),
    }
}

fn corrupt(cause: impl std::fmt::Display) -> Error {
    Error::CorruptImage(cause.to_string())
}
