//! JPEG 2000, as a JP2 file or a bare codestream.

use hayro_jpeg2000::{ColorSpace, DecodeSettings, DecoderContext, Image};
use ridgeprint_core::Result;

use crate::{MAX_PIXELS, Raster, check_size, corrupt, resolution};

const CODESTREAM_END: [u8; 2] = [0xff, 0xd9];

pub fn decode(bytes: &[u8]) -> Result<Raster> {
    let image = Image::new(bytes, &DecodeSettings::default()).map_err(corrupt)?;
    let (width, height) = (image.width() as usize, image.height() as usize);
    let colours = image.color_space().num_channels();
    if matches!(image.color_space(), ColorSpace::CMYK) || !matches!(colours, 1 | 3) {
        return Err(corrupt("its colours are neither grey nor red, green and blue"));
    }
    // The decoder holds every sample as a float several times over, so the limit is on samples.
    let channels = usize::from(colours) + usize::from(image.has_alpha());
    check_size(width, height, MAX_PIXELS / channels)?;
    // It blurs what is missing and says nothing. Coded data never holds this marker.
    if !bytes.windows(2).rev().any(|pair| pair == CODESTREAM_END) {
        return Err(corrupt("the file is cut short"));
    }
    let samples =
        image.decode(&mut DecoderContext::default()).map_err(corrupt)?.data_u8().map_err(corrupt)?;
    if samples.len() != width * height * channels {
        return Err(corrupt("its components do not fit its header"));
    }
    Ok(Raster { width, height, channels, samples, dpi: resolution::of_jp2(bytes) })
}
