//! Bindings that the npm package calls. They only convert values.
//!
//! The crate is built twice: plain for the CPU, and with `webgpu`.

mod engine;
mod gallery;
mod input;
mod page;
mod prints;
mod stages;
mod throttle;
mod vault;

use ridgeprint::{Error, PhotoAdvice, Threshold};
use serde::Serialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

/// A library error on its way to JavaScript, where it becomes `{ code, message, touch, reason, id, retryAfterMs }`.
pub struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> Self {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Plain {
            code: &'static str,
            message: String,
            touch: Option<usize>,
            reason: Option<PhotoAdvice>,
            id: Option<String>,
            retry_after_ms: Option<u32>,
        }
        let id = if let Error::DuplicateFinger { id } = &error { Some(id.clone()) } else { None };
        let retry_after_ms =
            if let Error::Throttled { retry_after_ms } = error { Some(retry_after_ms) } else { None };
        let reason = if let Error::UnusablePhoto(advice) = error { Some(advice) } else { None };
        to_js(&Plain {
            code: error.code(),
            message: error.to_string(),
            touch: error.touch(),
            reason,
            id,
            retry_after_ms,
        })
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    value.serialize(&serializer).unwrap_or_else(JsValue::from)
}

fn or_default(threshold: Option<f32>) -> Result<Threshold, Error> {
    threshold.map_or(Ok(Threshold::default()), Threshold::new)
}
