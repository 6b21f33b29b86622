//! A file's fingers, on their way to the page and back.

use ridgeprint::{Error, Finger, Template};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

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
