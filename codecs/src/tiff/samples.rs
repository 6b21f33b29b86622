//! TIFFs whose samples the `tiff` crate reads, and gives no meaning to.

use image::{DynamicImage, GrayAlphaImage, RgbImage};
use ridgeprint_core::Result;
use tiff::decoder::DecodingResult;
use tiff::tags::Tag;

use super::Page;
use crate::raster::narrowed;
use crate::{MAX_COLOUR_PIXELS, MAX_PIXELS, check_size, corrupt};

/// `ExtraSamples` for an alpha by which the grey is already multiplied, and for a plain one.
const PREMULTIPLIED: u16 = 1;
const ALPHA: u16 = 2;

impl Page<'_> {
    pub(super) fn grey_with_alpha(&mut self) -> Result<DynamicImage> {
        let (width, height, samples) = self.samples(2, MAX_PIXELS)?;
        let mut picture = GrayAlphaImage::from_raw(width, height, samples).ok_or_else(in_planes)?;
        let extra = self.number(Tag::ExtraSamples)?;
        for [grey, alpha] in picture.as_chunks_mut().0.iter_mut().filter(|_| extra != Some(ALPHA)) {
            let paper = if extra == Some(PREMULTIPLIED) { 255 - *alpha } else { 0 };
            (*grey, *alpha) = (grey.saturating_add(paper), 255);
        }
        Ok(picture.into())
    }

    /// By JPEG's equations, which are also TIFF's default.
    pub(super) fn luma_and_chroma(&mut self) -> Result<DynamicImage> {
        let (width, height, mut samples) = self.samples(3, MAX_COLOUR_PIXELS)?;
        for pixel in samples.as_chunks_mut::<3>().0 {
            let [luma, blue, red] = pixel.map(f32::from);
            let (blue, red) = (blue - 128.0, red - 128.0);
            let offsets = [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue];
            *pixel = offsets.map(|offset| (luma + offset + 0.5) as u8);
        }
        Ok(RgbImage::from_raw(width, height, samples).ok_or_else(in_planes)?.into())
    }

    fn samples(&mut self, channels: usize, limit: usize) -> Result<(u32, u32, Vec<u8>)> {
        let (width, height) = self.decoder.dimensions().map_err(corrupt)?;
        check_size(width as usize, height as usize, limit)?;
        match self.decoder.read_image().map_err(corrupt)? {
            DecodingResult::U8(samples) => Ok((width, height, samples)),
            DecodingResult::U16(samples) => Ok((width, height, narrowed(&samples, channels))),
            _ => Err(corrupt("its samples are signed or real numbers")),
        }
    }
}

fn in_planes() -> ridgeprint_core::Error {
    corrupt("its channels are stored in separate planes")
}
