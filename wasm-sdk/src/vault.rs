//! Enrolling in a vault, and searching one. Its encryption and storage are the page's.

use ridgeprint::template::EMBEDDING_LEN;
use ridgeprint::{Error, Template};
use ridgeprint_core::vault::{self, Decrypted, VaultHit};
use ridgeprint_core::{Damage, renewal};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
use crate::prints::{Prints, enrolment};
use crate::{Failure, or_default, to_js};

#[wasm_bindgen]
impl Engine {
    /// The `FingerPrints` to store of some `prints`, each of which is a list of those.
    pub fn enrol(&self, prints: JsValue, finger: Option<String>) -> Result<JsValue, Failure> {
        let person = enrolment(self.0.comparer(), prints, finger.as_deref())?;
        Ok(to_js(&person.fingers().iter().map(Prints::from).collect::<Vec<_>>()))
    }

    /// A finger's `impressions` after `touch` has matched them confidently, if they change.
    pub fn renew(&self, impressions: &[u8], touch: &[u8]) -> Result<Option<Vec<u8>>, Failure> {
        let (impressions, touch) = (Template::all_from_bytes(impressions)?, Template::from_bytes(touch)?);
        let renewed = renewal::renewed(self.0.comparer(), &impressions, &touch);
        Ok(renewed.map(|impressions| impressions.iter().flat_map(Template::to_bytes).collect()))
    }

    /// Whether `touch` lies exactly where `earlier` lay on the reader, and is much fainter.
    #[wasm_bindgen(js_name = isResidue)]
    pub fn is_residue(&self, touch: &[u8], earlier: &[u8]) -> Result<bool, Failure> {
        Ok(self.0.comparer().is_residue_of(&Template::from_bytes(touch)?, &Template::from_bytes(earlier)?))
    }
}

/// Refuses `names` that one person's fingers cannot have.
#[wasm_bindgen(js_name = checkFingers)]
pub fn check_fingers(names: Vec<String>) -> Result<(), Failure> {
    Ok(vault::check_fingers(&names)?)
}

/// Entries that the page has decrypted.
#[wasm_bindgen]
#[derive(Default)]
pub struct VaultEntries(Decrypted);

#[wasm_bindgen]
impl VaultEntries {
    /// None yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts in a person, each of whose `fingers` has its templates end to end.
    pub fn push(&mut self, id: String, fingers: Vec<js_sys::Uint8Array>) {
        self.0.push(id, fingers.iter().map(js_sys::Uint8Array::to_vec));
    }

    /// The `FoundInVault` of the `top` hits, in a vault of `among` people.
    pub fn search(
        &self,
        engine: &Engine,
        probe: &[u8],
        among: usize,
        top: usize,
        threshold: Option<f32>,
    ) -> Result<JsValue, Failure> {
        #[derive(Serialize)]
        struct Found<'a> {
            hits: Vec<VaultHit>,
            damage: &'a [Damage],
            untried: Option<String>,
        }
        let probe = Template::from_bytes(probe)?;
        let hits = self.0.rank(engine.0.comparer(), &probe, among, top, or_default(threshold)?)?;
        let untried = self.0.passes_over(&probe).then(|| Error::NoMinutiae.to_string());
        Ok(to_js(&Found { hits, damage: &self.0.damage, untried }))
    }
}

/// The embeddings of one model's entries.
#[wasm_bindgen]
#[derive(Default)]
pub struct VaultIndex(ridgeprint_core::vault::VaultIndex);

#[wasm_bindgen]
impl VaultIndex {
    /// An empty one.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts in the entry with this `serial` number, whose embeddings are end to end.
    pub fn insert(&mut self, serial: u32, embeddings: &[u8]) -> Result<(), Failure> {
        let (embeddings, []) = embeddings.as_chunks::<EMBEDDING_LEN>() else {
            return Err(Error::InvalidTemplate("its embedding has the wrong length".into()).into());
        };
        self.0.insert(serial, &embeddings.iter().map(|bytes| bytes.map(u8::cast_signed)).collect::<Vec<_>>());
        Ok(())
    }

    /// Erases an entry.
    pub fn remove(&mut self, serial: u32) {
        self.0.remove(serial);
    }

    /// The serial numbers of the entries that a search for the `top` best will rank.
    #[wasm_bindgen(js_name = toDecrypt)]
    pub fn to_decrypt(&self, probe: &[u8], top: usize, widened: bool) -> Result<Vec<u32>, Failure> {
        Ok(self.0.to_decrypt(&Template::from_bytes(probe)?, top, widened))
    }
}
