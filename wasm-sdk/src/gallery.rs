//! Searching, over storage that JavaScript provides.

use std::io;

use ridgeprint::{EnrolOptions, Enrolment, Error, Model, Template};
use ridgeprint_core::{
    GalleryFile, Storage, Store, Summary, WritableStore, enrol, for_each_page, person, remove_finger, renew,
    renewal, search,
};
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
use crate::prints::enrolment;
use crate::{Failure, or_default, to_js};

#[wasm_bindgen]
extern "C" {
    /// An object with the methods of [`Storage`].
    pub type GalleryStorage;

    #[wasm_bindgen(method, catch, js_name = size)]
    fn js_size(this: &GalleryStorage) -> Result<f64, js_sys::Error>;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn js_read(this: &GalleryStorage, at: f64, into: &mut [u8]) -> Result<(), js_sys::Error>;
    #[wasm_bindgen(method, catch, js_name = write)]
    fn js_write(this: &GalleryStorage, at: f64, bytes: &[u8]) -> Result<(), js_sys::Error>;
    #[wasm_bindgen(method, catch, js_name = truncate)]
    fn js_truncate(this: &GalleryStorage, size: f64) -> Result<(), js_sys::Error>;
    #[wasm_bindgen(method, catch, js_name = flush)]
    fn js_flush(this: &GalleryStorage) -> Result<(), js_sys::Error>;
}

fn failed(thrown: js_sys::Error) -> io::Error {
    io::Error::other(String::from(thrown.to_string()))
}

impl Storage for GalleryStorage {
    fn size(&self) -> io::Result<u64> {
        self.js_size().map(|size| size as u64).map_err(failed)
    }

    fn read(&self, at: u64, into: &mut [u8]) -> io::Result<()> {
        self.js_read(at as f64, into).map_err(failed)
    }

    fn write(&mut self, at: u64, bytes: &[u8]) -> io::Result<()> {
        self.js_write(at as f64, bytes).map_err(failed)
    }

    fn truncate(&mut self, size: u64) -> io::Result<()> {
        self.js_truncate(size as f64).map_err(failed)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.js_flush().map_err(failed)
    }
}

/// The library's gallery.
#[wasm_bindgen]
pub struct Gallery(GalleryFile<GalleryStorage>);

#[wasm_bindgen]
impl Gallery {
    /// Opens the gallery in `storage`, or starts one there for the `model` file.
    pub fn open(storage: GalleryStorage, model: &[u8]) -> Result<Gallery, Failure> {
        Ok(Self(GalleryFile::open_or_create(storage, Model::from_bytes(model)?.id(), model)?))
    }

    /// The identity of its model.
    pub fn model(&self) -> String {
        self.0.model_id().to_string()
    }

    /// That model, as a file.
    #[wasm_bindgen(js_name = modelFile)]
    pub fn model_file(&self) -> Result<Vec<u8>, Failure> {
        Ok(Model::of_store(&self.0)?.to_bytes())
    }

    /// The number of people.
    pub fn size(&self) -> usize {
        self.0.last_count()
    }

    /// Adds a template under each id: all of them, or none.
    pub fn add(&self, ids: Vec<String>, templates: &[u8]) -> Result<(), Failure> {
        let templates = Template::all_from_bytes(templates)?;
        if ids.len() != templates.len() {
            return Err(Error::InvalidTemplate("there must be one for each id".into()).into());
        }
        Ok(self
            .0
            .add(&ids.into_iter().zip(templates.into_iter().map(Enrolment::from)).collect::<Vec<_>>())?)
    }

    /// Gives a person the fingers of some `prints`, each a list of `FingerPrints`, and returns their summary.
    pub fn enrol(
        &self,
        engine: &Engine,
        id: String,
        prints: JsValue,
        finger: Option<String>,
        replace: bool,
        allow_duplicate: bool,
    ) -> Result<JsValue, Failure> {
        let comparer = engine.0.comparer();
        let fingers = enrolment(comparer, prints, finger.as_deref())?;
        let options = EnrolOptions { replace, allow_duplicate, ..EnrolOptions::default() };
        let person = enrol(&self.0, comparer, &id, &fingers, options)?;
        Ok(to_js(&Summary::of(id, &person, comparer.model())))
    }

    /// Erases a person, or only one `finger`, and says whether that was there.
    pub fn remove(&self, id: &str, finger: Option<String>) -> Result<bool, Failure> {
        match finger.map(|name| remove_finger(&self.0, id, &name)) {
            None => Ok(!self.0.remove(&[id])?.is_empty()),
            Some(Err(Error::UnknownId(_) | Error::UnknownFinger(_))) => Ok(false),
            Some(result) => Ok(result.map(|_| true)?),
        }
    }

    /// Everybody's summary, and the damage that was passed over.
    pub fn list(&self) -> Result<JsValue, Failure> {
        let mut people = Vec::new();
        let damage = for_each_page(&self.0, |page| {
            people.extend(page.into_iter().map(|(id, person)| Summary::of(id, &person, self.0.model_id())));
            Ok(())
        })?;
        Ok(to_js(&(people, damage)))
    }

    /// The verdict on one person.
    pub fn verify(
        &self,
        engine: &Engine,
        id: &str,
        probe: &[u8],
        threshold: Option<f32>,
    ) -> Result<JsValue, Failure> {
        let (person, probe, threshold) =
            (person(&self.0, id)?, Template::from_bytes(probe)?, or_default(threshold)?);
        let verdict = person.verify(engine.0.comparer(), &probe, threshold)?;
        if renewal::is_confident(verdict.score, threshold, 1) {
            // The verdict stands even if there is no room for its touch.
            _ = renew(&self.0, engine.0.comparer(), (id, &person), &probe);
        }
        Ok(to_js(&verdict))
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
        Ok(to_js(&search(&self.0, engine.0.comparer(), &probe, top, or_default(threshold)?)?))
    }
}
