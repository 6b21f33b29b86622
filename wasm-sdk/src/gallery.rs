//! Searching, over storage that JavaScript provides.

use std::io;

use ridgeprint::gallery::{self, Storage, shortlist_len};
use ridgeprint::template::EMBEDDING_LEN;
use ridgeprint::{Error, Model, Template};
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

    fn flush(&mut self) -> io::Result<()> {
        self.js_flush().map_err(failed)
    }
}

/// The library's gallery.
#[wasm_bindgen]
pub struct Gallery(ridgeprint::Gallery<GalleryStorage>);

#[wasm_bindgen]
impl Gallery {
    /// Opens the gallery in `storage`, or starts one there for the `model` file.
    pub fn open(storage: GalleryStorage, model: &[u8]) -> Result<Gallery, Failure> {
        Ok(Self(ridgeprint::Gallery::open_or_create(storage, &Model::from_bytes(model)?)?))
    }

    /// The identity of its model.
    pub fn model(&self) -> String {
        self.0.model_id().to_string()
    }

    /// That model, as a file.
    #[wasm_bindgen(js_name = modelFile)]
    pub fn model_file(&self) -> Result<Vec<u8>, Failure> {
        Ok(self.0.model()?.to_bytes())
    }

    /// The number of entries.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Adds a template under each id: all of them, or none.
    pub fn add(&mut self, ids: Vec<String>, templates: &[u8]) -> Result<(), Failure> {
        let templates = crate::templates(templates)?;
        if ids.len() != templates.len() {
            return Err(Error::InvalidTemplate("there must be one for each id".into()).into());
        }
        Ok(self.0.add(&ids.into_iter().zip(templates).collect::<Vec<_>>())?)
    }

    /// Erases an entry, and says whether there was one.
    pub fn remove(&mut self, id: &str) -> Result<bool, Failure> {
        Ok(self.0.remove(id)?)
    }

    /// The `top` hits, the best first.
    pub fn search(
        &self,
        engine: &Engine,
        probe: &[u8],
        top: usize,
        threshold: Option<f32>,
    ) -> Result<JsValue, Failure> {
        Ok(to_js(&self.0.search(&engine.0, &Template::from_bytes(probe)?, top, or_default(threshold)?)?))
    }
}

/// The library's index.
#[wasm_bindgen]
#[derive(Default)]
pub struct Index(gallery::Index);

#[wasm_bindgen]
impl Index {
    /// An empty one.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the bytes of a template's embedding, and gives their slot.
    pub fn add(&mut self, embedding: &[u8]) -> Result<usize, Failure> {
        let wrong_length = |_| Error::InvalidTemplate("its embedding has the wrong length".into());
        let bytes: [u8; EMBEDDING_LEN] = embedding.try_into().map_err(wrong_length)?;
        Ok(self.0.add(&bytes.map(u8::cast_signed)))
    }

    /// Erases a slot.
    pub fn remove(&mut self, slot: usize) {
        self.0.remove(slot);
    }

    /// The slots worth ranking in order to find the `top` best.
    pub fn shortlist(&self, probe: &[u8], top: usize) -> Result<Vec<usize>, Failure> {
        Ok(self.0.shortlist(&Template::from_bytes(probe)?, shortlist_len(top)))
    }
}
