//! Enrolling in a vault, and searching one. Its encryption and storage are the page's.

use ridgeprint::template::EMBEDDING_LEN;
use ridgeprint::{Error, Template};
use ridgeprint_core::vault::Decrypted;
use ridgeprint_core::{Finger, search};
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
use crate::{Failure, or_default, to_js};

#[wasm_bindgen]
impl Engine {
    /// The templates to store of one finger's `touches`, end to end as those are.
    pub fn enrol(&self, touches: &[u8]) -> Result<Vec<u8>, Failure> {
        let finger = Finger::enrol(self.0.comparer(), Template::all_from_bytes(touches)?)?;
        Ok(finger.impressions().iter().flat_map(Template::to_bytes).collect())
    }

    /// Whether `touch` lies exactly where `earlier` lay on the reader, and is much fainter.
    #[wasm_bindgen(js_name = isResidue)]
    pub fn is_residue(&self, touch: &[u8], earlier: &[u8]) -> Result<bool, Failure> {
        Ok(self.0.comparer().is_residue_of(&Template::from_bytes(touch)?, &Template::from_bytes(earlier)?))
    }
}

/// Entries that the page has decrypted.
#[wasm_bindgen]
pub struct VaultEntries {
    store: Decrypted,
}

#[wasm_bindgen]
impl VaultEntries {
    /// None yet, of `engine`'s model, in a vault of `among` entries.
    #[wasm_bindgen(constructor)]
    pub fn new(engine: &Engine, among: usize) -> Self {
        Self { store: Decrypted { model: engine.0.model(), entries: Vec::new(), among, damage: Vec::new() } }
    }

    /// Puts in an entry whose templates are end to end.
    pub fn push(&mut self, id: String, impressions: &[u8]) {
        self.store.push(id, impressions);
    }

    /// The `top` hits, and the damage that was passed over.
    pub fn search(
        &self,
        engine: &Engine,
        probe: &[u8],
        top: usize,
        threshold: Option<f32>,
    ) -> Result<JsValue, Failure> {
        let probe = Template::from_bytes(probe)?;
        Ok(to_js(&search(&self.store, engine.0.comparer(), &probe, top, or_default(threshold)?)?))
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
