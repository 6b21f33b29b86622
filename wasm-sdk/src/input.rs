//! A print as the page sends it.

use std::cell::OnceCell;

use js_sys::{Function, Uint8Array};
use ridgeprint::image::Raster;
use ridgeprint::{Dpi, Engine, Error, Examined, Fingers, Image, ImageSource, ReadOptions};
use serde::Deserialize;
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::*;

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
    fn options(&self) -> Result<ReadOptions, Error> {
        let dpi = self.dpi.map(|dpi| Dpi::unequal(dpi, self.dpi_down.unwrap_or(dpi))).transpose()?;
        Ok(ReadOptions { dpi, source: self.source })
    }

    pub fn decode(self) -> Result<Image, Error> {
        let (options, Self { encoding, bytes, width, height, .. }) = (self.options()?, self);
        let image = match encoding {
            Encoding::File => Image::decode_with(&bytes, decode_file),
            Encoding::Grey => Image::from_pixels(width, height, bytes.into_vec(), Dpi::default()),
            Encoding::Packed => Image::from_packed(width, height, &bytes, Dpi::default()),
            Encoding::Rgba => Image::from_rgba(width, height, bytes.into_vec(), Dpi::default()),
        }?;
        Ok(options.apply(image.with_dpi_as_hint()))
    }

    pub async fn examine(self, engine: &Engine) -> Result<Examined, Error> {
        if let Encoding::File = self.encoding {
            return engine.reader(self.options()?, decode_file).print(&self.bytes).await;
        }
        Ok(engine.analyse(&self.decode()?).await?.into())
    }

    pub async fn fingers(self, engine: &Engine) -> Result<Fingers, Error> {
        match self.encoding {
            Encoding::File => engine.reader(self.options()?, decode_file).fingers(&self.bytes).await,
            _ => Ok(self.examine(engine).await?.0.into()),
        }
    }
}

thread_local! {
    static ELSEWHERE: OnceCell<Function> = const { OnceCell::new() };
}

/// Names the function that decodes what this module cannot: `decodeElsewhere` in `js/worker/decoders.ts`.
#[wasm_bindgen(js_name = setDecoder)]
pub fn set_decoder(decode: Function) {
    ELSEWHERE.with(|elsewhere| _ = elsewhere.set(decode));
}

/// What `decoders/src/lib.rs` gave.
#[derive(Deserialize)]
struct Decoded {
    numbers: [usize; 6],
    bytes: ByteBuf,
}

fn decode_file(file: &[u8]) -> Result<Raster, Error> {
    ridgeprint_codecs::decode_or(file, |file| {
        let reply =
            ELSEWHERE.with(|decode| decode.get()?.call1(&JsValue::NULL, &Uint8Array::from(file)).ok());
        let decoded = reply.and_then(|reply| serde_wasm_bindgen::from_value(reply).ok());
        let Decoded { numbers, bytes } = decoded.ok_or(Error::DecodersMissing)?;
        let cause = || String::from_utf8_lossy(&bytes).into_owned();
        match numbers {
            [0, width, height, channels, across, down] => {
                let dpi = Dpi::unequal(across as f32, down as f32).ok();
                Ok(Raster { width, height, channels, samples: bytes.into_vec(), dpi })
            }
            [1, ..] => Err(Error::SeveralPages),
            [2, ..] => Err(Error::ImageTooLarge(cause())),
            _ => Err(Error::CorruptImage(cause())),
        }
    })
}
