//! A file's fingers, on their way to the page and back.

use ridgeprint::{Comparer, Enrolment, Error, Finger, Template};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use wasm_bindgen::JsValue;

/// `FingerPrints` in `js/protocol.ts`.
#[derive(Serialize, Deserialize)]
pub struct Prints {
    finger: Option<String>,
    templates: Vec<ByteBuf>,
}

impl From<&Finger> for Prints {
    fn from(finger: &Finger) -> Self {
        let templates = finger.impressions().iter().map(|template| template.to_bytes().into()).collect();
        Self { finger: (finger.name() != Finger::DEFAULT_NAME).then(|| finger.name().into()), templates }
    }
}

impl TryFrom<Prints> for Finger {
    type Error = Error;

    fn try_from(Prints { finger, templates }: Prints) -> Result<Self, Error> {
        let templates =
            templates.iter().map(|bytes| Template::from_bytes(bytes)).collect::<Result<_, _>>()?;
        Self::stored(templates)?.named(finger.as_deref().unwrap_or(Self::DEFAULT_NAME))
    }
}

/// What to enrol of some `prints`, each a list of [`Prints`].
pub fn enrolment(comparer: &Comparer, prints: JsValue, name: Option<&str>) -> Result<Enrolment, Error> {
    let prints: Vec<Vec<Prints>> =
        serde_wasm_bindgen::from_value(prints).expect("the page sends what it was given");
    let held = |print: Vec<Prints>| {
        Enrolment::of(print.into_iter().map(Finger::try_from).collect::<Result<_, _>>()?)
    };
    Enrolment::enrol(comparer, prints.into_iter().map(held).collect::<Result<_, _>>()?, name)
}
