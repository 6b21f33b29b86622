//! An image as the page sends it.

use ridgeprint::{Dpi, Error, Image, ImageSource};
use serde::Deserialize;
use serde_bytes::ByteBuf;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Encoding {
    File,
    Grey,
    Packed,
    Rgba,
}

/// `EncodedImage` in `js/protocol.ts`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EncodedImage {
    encoding: Encoding,
    bytes: ByteBuf,
    width: usize,
    height: usize,
    dpi: Option<f32>,
    dpi_down: Option<f32>,
    source: Option<ImageSource>,
}

impl EncodedImage {
    pub fn decode(self) -> Result<Image, Error> {
        let Self { encoding, bytes, width, height, dpi, dpi_down, source } = self;
        let image = match encoding {
            Encoding::File => Image::decode(&bytes),
            Encoding::Grey => Image::from_pixels(width, height, bytes.into_vec(), Dpi::default()),
            Encoding::Packed => Image::from_packed(width, height, &bytes, Dpi::default()),
            Encoding::Rgba => Image::from_rgba(width, height, bytes.into_vec(), Dpi::default()),
        }?;
        let image = source.into_iter().fold(image, Image::with_source);
        Ok(match dpi {
            Some(dpi) => image.with_dpi(Dpi::unequal(dpi, dpi_down.unwrap_or(dpi))?),
            None => image.with_dpi_as_hint(),
        })
    }
}
