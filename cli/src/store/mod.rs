//! A gallery as the commands see it: in a file, or in PostgreSQL.

mod database;

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use ridgeprint::{Disk, Gallery, Model, ModelId, Template};

use database::Database;
use ridgeprint_trainer::files;

pub trait Store {
    fn model_id(&self) -> ModelId;
    /// The model that made the entries.
    fn model(&mut self) -> Result<Model>;
    fn len(&mut self) -> Result<usize>;
    /// The templates of those `ids` that are there.
    fn get(&mut self, ids: &[&str]) -> Result<HashMap<String, Template>>;
    /// Adds all of `entries`, or none.
    fn add(&mut self, entries: &[(String, Template)]) -> Result<()>;
    fn remove(&mut self, id: &str) -> Result<bool>;
    /// The `count` entries whose embeddings are nearest to the probe's.
    fn shortlist(&mut self, probe: &Template, count: usize) -> Result<Vec<(String, Template)>>;
}

#[derive(Clone, Copy)]
pub enum Access<'a> {
    Read,
    Change,
    /// The same, starting a gallery for this model if there is none.
    Create(&'a Model),
}

pub fn open(place: &Path, access: Access) -> Result<Box<dyn Store>> {
    let is_url = |text: &&str| text.starts_with("postgresql://") || text.starts_with("postgres://");
    if let Some(url) = place.to_str().filter(is_url) {
        return Ok(Box::new(Database::open(url, access)?));
    }
    let writing =
        || Disk::writing(place, || eprintln!("waiting for another process to finish writing the gallery"));
    files::naming(place, || {
        Ok(Box::new(match access {
            Access::Read => Gallery::open(Disk::reading(place)?),
            Access::Change => Gallery::open(std::fs::metadata(place).and_then(|_| writing())?),
            Access::Create(model) => Gallery::open_or_create(writing()?, model),
        }?) as Box<dyn Store>)
    })
}

impl Store for Gallery<Disk> {
    fn model_id(&self) -> ModelId {
        self.model_id()
    }

    fn model(&mut self) -> Result<Model> {
        Ok(Gallery::model(self)?)
    }

    fn len(&mut self) -> Result<usize> {
        Ok(Gallery::len(self))
    }

    fn get(&mut self, ids: &[&str]) -> Result<HashMap<String, Template>> {
        let entry = |&id: &&str| Some(self.get(id).transpose()?.map(|template| (id.to_owned(), template)));
        Ok(ids.iter().filter_map(entry).collect::<ridgeprint::Result<_>>()?)
    }

    fn add(&mut self, entries: &[(String, Template)]) -> Result<()> {
        Ok(self.add(entries)?)
    }

    fn remove(&mut self, id: &str) -> Result<bool> {
        Ok(self.remove(id)?)
    }

    fn shortlist(&mut self, probe: &Template, count: usize) -> Result<Vec<(String, Template)>> {
        Ok(Gallery::shortlist(self, probe, count)?)
    }
}
