//! Extraction and comparison.

use std::rc::Rc;

use ridgeprint::extraction::Backend;
use ridgeprint::matching::{Region, RigidTransform};
use ridgeprint::{Error, Examined, Fingers, Image, Model, Template};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::input::EncodedImage;
use crate::prints::Prints;
use crate::stages::{Grey, Stages, Verdict};
use crate::{Failure, or_default, to_js};

/// `Region` in `js/types.ts`.
#[derive(Serialize)]
struct PlacedRegion {
    #[serde(flatten)]
    region: Region,
    placed: bool,
}

#[cfg(feature = "webgpu")]
async fn webgpu() -> Result<Backend, Error> {
    use burn::tensor::Device;

    // Every model in a worker shares the one device.
    static DEVICE: std::sync::OnceLock<Device> = std::sync::OnceLock::new();
    if let Some(device) = DEVICE.get() {
        return Ok(Backend::Device(device.clone()));
    }
    let device =
        Device::wgpu_options().init_async().await.map_err(|cause| Error::Device(cause.to_string()))?;
    Ok(Backend::Device(DEVICE.get_or_init(|| device).clone()))
}

#[cfg(not(feature = "webgpu"))]
async fn webgpu() -> Result<Backend, Error> {
    Err(Error::Device("this module has no WebGPU".into()))
}

fn decoded(image: JsValue) -> Result<Image, JsValue> {
    Ok(serde_wasm_bindgen::from_value::<EncodedImage>(image)?.decode().map_err(Failure)?)
}

/// A model that is ready to run.
#[wasm_bindgen]
pub struct Engine(pub(crate) Rc<ridgeprint::Engine>);

#[wasm_bindgen]
impl Engine {
    /// Loads a model file. One of the `paper` preset takes its refusals from the `detector`'s file.
    pub async fn load(model: Vec<u8>, detector: Option<Vec<u8>>, on_gpu: bool) -> Result<Engine, Failure> {
        let (model, detector) =
            (Model::from_bytes(&model)?, || Model::from_bytes(&detector.unwrap_or_default()));
        let backend = if on_gpu { webgpu().await? } else { Backend::Cpu };
        Ok(Self(Rc::new(ridgeprint::Engine::with_detector(&model, backend, detector)?)))
    }

    /// The model's identity.
    pub fn model(&self) -> String {
        self.0.model().to_string()
    }

    /// What the page's own instance needs in order to compare this model's templates.
    pub fn comparer(&self) -> Vec<u8> {
        serde_json::to_vec(self.0.comparer()).expect("a comparer is plain data")
    }

    /// Loads the weights that find fingertips in photos.
    #[wasm_bindgen(js_name = loadFinder)]
    pub fn load_finder(&self, file: &[u8]) -> Result<(), Failure> {
        Ok(self.0.load_finder(file)?)
    }

    /// The `Assessment` of an `EncodedImage`.
    pub fn assess(&self, frame: JsValue) -> Result<JsValue, JsValue> {
        Ok(to_js(&Verdict::from(self.0.assess(&decoded(frame)?).map_err(Failure)?)))
    }

    /// The `GreyImage` of an `EncodedImage`.
    pub fn decode(image: JsValue) -> Result<JsValue, JsValue> {
        Ok(to_js(&Grey::from(decoded(image)?)))
    }

    /// The `Stages` of an `EncodedImage`.
    pub fn analyse(&self, image: JsValue) -> js_sys::Promise {
        self.examine_into(image, |(_, analysis)| {
            Ok(to_js(&Stages::from(analysis.ok_or(Error::MinutiaeRecord)?)))
        })
    }

    /// The bytes of an `EncodedImage`'s template.
    pub fn extract(&self, image: JsValue) -> js_sys::Promise {
        self.examine_into(
            image,
            |(template, _)| Ok(js_sys::Uint8Array::from(&template.to_bytes()[..]).into()),
        )
    }

    fn examine_into(
        &self,
        image: JsValue,
        convert: fn(Examined) -> Result<JsValue, Error>,
    ) -> js_sys::Promise {
        let engine = Rc::clone(&self.0);
        future_to_promise(async move {
            let image: EncodedImage = serde_wasm_bindgen::from_value(image)?;
            Ok(image.examine(&engine).await.and_then(convert).map_err(Failure)?)
        })
    }

    /// The `FingerPrints` of each finger in an `EncodedImage`.
    pub fn fingers(&self, image: JsValue) -> js_sys::Promise {
        let engine = Rc::clone(&self.0);
        future_to_promise(async move {
            let image: EncodedImage = serde_wasm_bindgen::from_value(image)?;
            let person = image.fingers(&engine).await.and_then(Fingers::enrolment).map_err(Failure)?;
            Ok(to_js(&person.fingers().iter().map(Prints::from).collect::<Vec<_>>()))
        })
    }

    /// The `Comparison` of two templates' bytes.
    pub fn compare(&self, a: &[u8], b: &[u8], threshold: Option<f32>) -> Result<JsValue, Failure> {
        let (a, b) = (Template::from_bytes(a)?, Template::from_bytes(b)?);
        Ok(to_js(&self.0.compare(&a, &b, or_default(threshold)?)?))
    }

    /// The cosine that impostors reach as seldom as `threshold`.
    #[wasm_bindgen(js_name = cosineThreshold)]
    pub fn cosine_threshold(&self, threshold: Option<f32>) -> Result<Option<f32>, Failure> {
        Ok(self.0.comparer().cosine_threshold(or_default(threshold)?))
    }

    /// The patches of skin that gave two templates their score. `second_poses` has, for each one,
    /// the `secondPose` of its `Stages` if that is known.
    pub fn regions(&self, a: &[u8], b: &[u8], second_poses: JsValue) -> Result<JsValue, JsValue> {
        let read = |bytes| {
            let template = Template::from_bytes(bytes)?;
            template.check_model(self.0.model()).map(|()| template)
        };
        let (a, b) = (read(a).map_err(Failure)?, read(b).map_err(Failure)?);
        let second_poses: [Option<RigidTransform>; 2] = serde_wasm_bindgen::from_value(second_poses)?;
        let (regions, placed) = self.0.comparer().regions([&a, &b], second_poses);
        Ok(to_js(&regions.into_iter().map(|region| PlacedRegion { region, placed }).collect::<Vec<_>>()))
    }
}
