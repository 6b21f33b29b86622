//! Searching, over storage that JavaScript provides.

use std::io;

use ridgeprint::{Error, Model, Template};
use ridgeprint_core::{GalleryFile, Storage, Store, WritableStore, search};
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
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

    /// The number of entries.
    pub fn size(&self) -> usize {
        self.0.last_count()
    }

    /// Adds a template under each id: all of them, or none.
    pub fn add(&self, ids: Vec<String>, templates: &[u8]) -> Result<(), Failure> {
        let templates = Template::all_from_bytes(templates)?;
        if ids.len() != templates.len() {
            return Err(Error::InvalidTemplate("there must be one for each id".into()).into());
        }
        Ok(self.0.add(&ids.into_iter().zip(templates).collect::<Vec<_>>())?)
    }

    /// Erases an entry, and says whether there was one.
    pub fn remove(&self, id: &str) -> Result<bool, Failure> {
        Ok(!self.0.remove(&[id])?.is_empty())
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
