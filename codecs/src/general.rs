//! The formats that the `image` crate reads.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};
use ridgeprint_core::{Dpi, Error, Result};

use crate::{MAX_COLOUR_PIXELS, MAX_PIXELS, Raster, check_size, corrupt, resolution};

const JPEG_SCAN: [u8; 2] = [0xff, 0xda];
const JPEG_END: [u8; 2] = [0xff, 0xd9];

pub fn decode(bytes: &[u8], format: ImageFormat) -> Result<Raster> {
    if format == ImageFormat::Jpeg && is_cut_short(bytes) {
        return Err(corrupt("the file is cut short"));
    }
    let (picture, orientation) = read_with_orientation(bytes, format)?;
    if format == ImageFormat::Gif && is_animated(bytes) {
        return Err(Error::SeveralPages);
    }
    Ok(upright(picture, orientation, resolution::of_file(bytes, format)))
}

/// A BMP, or a PNG that has no EXIF to turn it or to give its resolution.
pub fn decode_plain(bytes: &[u8], format: ImageFormat) -> Result<Option<Raster>> {
    let (picture, dpi) = match format {
        ImageFormat::Bmp => {
            (read(BmpDecoder::new(Cursor::new(bytes)).map_err(corrupt)?)?, resolution::of_bmp(bytes))
        }
        ImageFormat::Png if !bytes.windows(4).any(|name| name == b"eXIf") => {
            let decoder = PngDecoder::with_limits(Cursor::new(bytes), Limits::default()).map_err(corrupt)?;
            (read(decoder)?, resolution::of_png(bytes))
        }
        _ => return Ok(None),
    };
    Ok(Some(Raster { dpi, ..Raster::of(picture) }))
}

pub fn read_with_orientation(bytes: &[u8], format: ImageFormat) -> Result<(DynamicImage, Orientation)> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(corrupt)?;
    let orientation = decoder.orientation().map_err(corrupt)?;
    Ok((read(decoder)?, orientation))
}

fn read(decoder: impl ImageDecoder) -> Result<DynamicImage> {
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    // A picture of more than four bytes a pixel is no phone's.
    let is_photo = colour.has_color() && colour.bytes_per_pixel() <= 4;
    check_size(width as usize, height as usize, if is_photo { MAX_COLOUR_PIXELS } else { MAX_PIXELS })?;
    DynamicImage::from_decoder(decoder).map_err(corrupt)
}

/// The `picture` as it is meant to be seen.
pub fn upright(mut picture: DynamicImage, orientation: Orientation, dpi: Option<Dpi>) -> Raster {
    picture.apply_orientation(orientation);
    // EXIF numbers the four orientations that swap the axes from 5.
    let dpi = dpi.map(|dpi| if orientation.to_exif() >= 5 { dpi.transposed() } else { dpi });
    Raster { dpi, ..Raster::of(picture) }
}

/// The JPEG decoder paints a missing end grey and says nothing.
fn is_cut_short(jpeg: &[u8]) -> bool {
    let last = |marker: [u8; 2]| jpeg.windows(2).rposition(|pair| pair == marker);
    last(JPEG_END) <= last(JPEG_SCAN)
}

fn is_animated(gif: &[u8]) -> bool {
    let frames = GifDecoder::new(Cursor::new(gif)).and_then(|mut decoder| {
        decoder.set_limits(Limits::default())?;
        Ok(decoder.into_frames())
    });
    frames.is_ok_and(|mut frames| frames.nth(1).is_some_and(|second| second.is_ok()))
}
