//! Bindings that the npm package's worker calls. They only convert values.
//!
//! The crate is built twice: plain for the CPU, and with `webgpu`.

use std::rc::Rc;

use burn::tensor::Device;
use ridgeprint::{Advice, Analysis, Dpi, Error, Image, Minutia, Model, Template, Threshold};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

/// A library error on its way to JavaScript, where it becomes `{ code, message }`.
pub struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> Self {
        to_js(&std::collections::BTreeMap::from([("code", error.code()), ("message", &error.to_string())]))
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    value.serialize(&serializer).unwrap_or_else(JsValue::from)
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Encoding {
    File,
    Grey,
    Rgba,
}

/// `EncodedImage` in `js/protocol.ts`.
#[derive(Deserialize)]
struct EncodedImage {
    encoding: Encoding,
    bytes: ByteBuf,
    width: usize,
    height: usize,
    dpi: Option<f32>,
}

impl EncodedImage {
    fn decode(self) -> Result<Image, Error> {
        let Self { encoding, bytes, width, height, dpi } = self;
        let image = match encoding {
            Encoding::File => Image::decode(&bytes),
            Encoding::Grey => Image::from_pixels(width, height, bytes.into_vec(), Dpi::default()),
            Encoding::Rgba => Image::from_rgba(width, height, bytes.into_vec(), Dpi::default()),
        }?;
        Ok(match dpi {
            Some(dpi) => image.with_dpi(Dpi::new(dpi)?),
            None => image,
        })
    }
}

/// `Stages` in `js/protocol.ts`.
#[derive(Serialize)]
struct Stages {
    template: ByteBuf,
    quality: u8,
    advice: Option<Guidance>,
    dpi: u16,
    radians: f32,
    minutiae: Vec<Minutia>,
    iso: ByteBuf,
    aligned: Aligned,
}

#[derive(Serialize)]
struct Guidance {
    reason: Advice,
    message: &'static str,
}

#[derive(Serialize)]
struct Aligned {
    width: usize,
    height: usize,
    pixels: ByteBuf,
    minutiae: Vec<Minutia>,
}

impl From<Analysis> for Stages {
    fn from(analysis: Analysis) -> Self {
        Self {
            template: analysis.template.to_bytes().into(),
            quality: analysis.template.quality(),
            advice: analysis.advice().map(|reason| Guidance { reason, message: reason.message() }),
            dpi: analysis.dpi.across(),
            radians: analysis.window.direction.radians(),
            iso: analysis.iso_record().into(),
            aligned: Aligned {
                width: analysis.aligned.width,
                height: analysis.aligned.height,
                pixels: analysis.aligned_pixels().into(),
                minutiae: analysis.aligned_minutiae,
            },
            minutiae: analysis.minutiae,
        }
    }
}

#[cfg(feature = "webgpu")]
async fn device() -> Result<Device, Error> {
    Device::wgpu_options().init_async().await.map_err(|cause| Error::Device(cause.to_string()))
}

#[cfg(not(feature = "webgpu"))]
async fn device() -> Result<Device, Error> {
    Ok(Device::flex())
}

/// A model loaded on this module's device.
#[wasm_bindgen]
pub struct Engine(Rc<ridgeprint::Engine>);

#[wasm_bindgen]
impl Engine {
    /// Loads a model file.
    pub async fn load(model: Vec<u8>) -> Result<Engine, Failure> {
        Ok(Self(Rc::new(ridgeprint::Engine::on_device(&Model::from_bytes(&model)?, device().await?)?)))
    }

    /// The model's identity.
    pub fn model(&self) -> String {
        self.0.model().to_string()
    }

    /// The `Stages` of an `EncodedImage`.
    pub fn analyse(&self, image: JsValue) -> js_sys::Promise {
        let engine = Rc::clone(&self.0);
        future_to_promise(async move {
            let image = serde_wasm_bindgen::from_value::<EncodedImage>(image)?.decode().map_err(Failure)?;
            Ok(to_js(&Stages::from(engine.analyse(&image).await.map_err(Failure)?)))
        })
    }

    /// The `Comparison` of two templates' bytes.
    pub fn compare(&self, a: &[u8], b: &[u8], threshold: Option<f32>) -> Result<JsValue, Failure> {
        let threshold = threshold.map(Threshold::new).transpose()?.unwrap_or_default();
        Ok(to_js(&self.0.compare(&Template::from_bytes(a)?, &Template::from_bytes(b)?, threshold)?))
    }
}
