//! Image files, known by their content, to 8-bit pixels.

use std::io::Cursor;
use std::sync::OnceLock;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::{
    Colours, Dpi, Image, MAX_COLOUR_PIXELS, MAX_FILE_BYTES, MAX_PIXELS, check_size, check_size_within,
    corrupt, indexed_tiff, resolution,
};
use crate::{Error, Result};

const WSQ_START: [u8; 2] = [0xff, 0xa0];
const MINUTIAE_RECORD_START: &[u8] = b"FMR\0";
const JPEG_SCAN: [u8; 2] = [0xff, 0xda];
const JPEG_END: [u8; 2] = [0xff, 0xd9];

impl Image {
    /// An image of red, green, blue and alpha bytes, as a canvas holds them.
    pub fn from_rgba(width: usize, height: usize, rgba: Vec<u8>, dpi: Dpi) -> Result<Self> {
        check_size_within(width, height, MAX_COLOUR_PIXELS)?;
        let picture = RgbaImage::from_raw(width as u32, height as u32, rgba);
        let picture = picture.ok_or_else(|| corrupt("it has fewer pixels than its size says"))?;
        Self::of(picture.into(), dpi)
    }

    /// An image of two 4-bit pixels to a byte, the left one in the high half, as serial readers send
    /// it. A row of odd width ends in an unused half.
    pub fn from_packed(width: usize, height: usize, packed: &[u8], dpi: Dpi) -> Result<Self> {
        check_size(width, height)?;
        if packed.len() != width.div_ceil(2) * height {
            return Err(corrupt(format_args!(
                "{} bytes are not {width} × {height} 4-bit pixels",
                packed.len()
            )));
        }
        let rows = packed.chunks_exact(width.div_ceil(2));
        let halves = rows.flat_map(|row| row.iter().flat_map(|byte| [byte >> 4, byte & 15]).take(width));
        Self::from_pixels(width, height, halves.map(|half| half * 17).collect(), dpi)
    }

    /// Decodes a PNG, JPEG, BMP, TIFF, WebP, PGM or WSQ file, with the resolution it states as a hint.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(Error::ImageTooLarge(format!(
                "the limit is {limit} MiB a file; crop it to the finger"
            )));
        }
        if bytes.is_empty() {
            return Err(corrupt("the file is empty"));
        }
        if bytes.starts_with(MINUTIAE_RECORD_START) {
            return Err(Error::MinutiaeRecord);
        }
        if bytes.starts_with(&WSQ_START) {
            return decode_wsq(bytes).map(Self::with_dpi_as_hint);
        }
        let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
        let format = format.ok_or(Error::UnsupportedFormat)?;
        let (mut picture, orientation) = decode_picture(bytes, format)?;
        picture.apply_orientation(orientation);
        let dpi = resolution::of_file(bytes, format).unwrap_or_default();
        // EXIF numbers the four orientations that swap the axes from 5.
        let dpi = if orientation.to_exif() >= 5 { dpi.transposed() } else { dpi };
        Self::of(picture, dpi).map(Self::with_dpi_as_hint)
    }

    fn of(picture: DynamicImage, dpi: Dpi) -> Result<Self> {
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        let is_deep = picture.color().has_color() && picture.color().bytes_per_pixel() > 4;
        let (pixels, picture) = match is_deep {
            true => (grey(&picture).into(), picture.into_rgb8().into()),
            false => (OnceLock::new(), picture),
        };
        match Colours::of(picture) {
            Ok(colours) => Ok(Self {
                width,
                height,
                pixels,
                colours: Some(colours),
                dpi,
                dpi_is_hint: false,
                source: None,
            }),
            Err(DynamicImage::ImageLuma8(grey)) => Self::from_pixels(width, height, grey.into_raw(), dpi),
            Err(picture) => {
                check_size(width, height)?;
                Self::from_pixels(width, height, pixels.into_inner().unwrap_or_else(|| grey(&picture)), dpi)
            }
        }
    }
}

fn decode_wsq(bytes: &[u8]) -> Result<Image> {
    let info = wsq_codec::read_info(bytes).map_err(corrupt)?;
    check_size(info.width, info.height)?;
    let scan = wsq_codec::decode(bytes).map_err(corrupt)?;
    let dpi = scan.ppi.and_then(|ppi| Dpi::new(ppi as f32).ok()).unwrap_or_default();
    Image::from_pixels(scan.width, scan.height, scan.pixels, dpi)
}

fn decode_picture(bytes: &[u8], format: ImageFormat) -> Result<(DynamicImage, Orientation)> {
    if format == ImageFormat::Tiff
        && let Some(decoded) = indexed_tiff::decode(bytes)?
    {
        return Ok(decoded);
    }
    if format == ImageFormat::Jpeg && is_cut_short(bytes) {
        return Err(corrupt("the file is cut short"));
    }
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(corrupt)?;
    let (width, height) = decoder.dimensions();
    let limit = if decoder.color_type().has_color() { MAX_COLOUR_PIXELS } else { MAX_PIXELS };
    check_size_within(width as usize, height as usize, limit)?;
    let orientation = decoder.orientation().map_err(corrupt)?;
    Ok((DynamicImage::from_decoder(decoder).map_err(corrupt)?, orientation))
}

/// The JPEG decoder paints a missing end grey and says nothing.
fn is_cut_short(jpeg: &[u8]) -> bool {
    let last = |marker: [u8; 2]| jpeg.windows(2).rposition(|pair| pair == marker);
    last(JPEG_END) <= last(JPEG_SCAN)
}

/// The luma of the picture laid on white paper.
pub(super) fn grey(picture: &DynamicImage) -> Vec<u8> {
    let pixels = picture.to_luma_alpha16();
    // Readers store 10, 12 or 14 bits in the low end of 16.
    let brightest = pixels.pixels().map(|pixel| pixel[0]).max().unwrap_or(0);
    let bits = (u16::BITS - brightest.leading_zeros()).next_multiple_of(2).max(8);
    let white = ((1u32 << bits) - 1) as f32;
    let on_paper =
        |[luma, alpha]: [u16; 2]| 1.0 - (1.0 - f32::from(luma) / white) * f32::from(alpha) / 65535.0;
    pixels.pixels().map(|pixel| (on_paper(pixel.0) * 255.0 + 0.5) as u8).collect()
}
