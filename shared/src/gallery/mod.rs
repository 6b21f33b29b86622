//! One print against many.
//!
//! A search narrows three times: the embeddings' signs sift every entry, whole embeddings choose a
//! shortlist, and the cells of those few, read from storage only now, rank them.

mod block;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod header;
mod index;
mod record;
mod scan;
mod storage;

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::{Comparison, Engine, Error, Model, ModelId, Result, Template, Threshold};
use block::{Block, SLOTS};
#[cfg(not(target_arch = "wasm32"))]
pub use disk::Disk;
use header::Header;
pub use index::Index;
pub use record::check_id;
use record::{RECORD_BYTES, key};
pub use scan::shortlist_len;
pub use storage::Storage;

/// An entry that a search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// The name it was added under.
    pub id: String,
    /// How it compares with the probe. `is_match` allows for the number of entries searched.
    #[serde(flatten)]
    pub comparison: Comparison,
}

/// Templates under ids, with the model that made them. Nothing in it is encrypted.
pub struct Gallery<S> {
    storage: S,
    header: Header,
    /// A copy of the blocks, where the storage cannot be read in place.
    resident: Option<Index>,
    /// The slot of each key. Only a writer needs this, so it is made on first use.
    slots: Option<HashMap<u64, usize>>,
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::InvalidGallery(cause.to_string())
}

impl<S: Storage> Gallery<S> {
    /// Opens the gallery in `storage`. If nothing was ever stored there, starts one for `model`.
    pub fn open_or_create(mut storage: S, model: &Model) -> Result<Self> {
        if Header::is_unfinished(&storage)? {
            Header::create(&mut storage, model)?;
        }
        Self::open(storage)
    }

    /// Opens the gallery in `storage`; in constant time, if that can be read in place.
    pub fn open(storage: S) -> Result<Self> {
        let header = Header::read(&storage)?;
        let load = |block: usize, bytes: &mut [u8]| storage.read(header.block_at(block), bytes);
        let resident = storage.in_place().is_none().then(|| Index::load(header.slots, load)).transpose()?;
        Ok(Self { storage, header, resident, slots: None })
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.header.entries
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The identity of the model that made the entries.
    pub fn model_id(&self) -> ModelId {
        self.header.model
    }

    /// That model, which the gallery keeps so that it can be searched after the model is replaced.
    pub fn model(&self) -> Result<Model> {
        self.header.read_model(&self.storage)
    }

    /// The storage, which holds every change so far.
    pub fn into_storage(self) -> S {
        self.storage
    }

    /// The template stored under `id`.
    pub fn get(&mut self, id: &str) -> Result<Option<Template>> {
        let slot = self.slots().get(&key(id)).copied();
        Ok(slot.map(|slot| self.entry(slot)).transpose()?.flatten().map(|(_, template)| template))
    }

    /// Adds all of `entries` or, on any failure, none. They are durable when this returns.
    pub fn add(&mut self, entries: &[(String, Template)]) -> Result<()> {
        let mut new = HashSet::new();
        for (id, template) in entries {
            check_id(id)?;
            template.check_model(self.header.model)?;
            if self.slots().contains_key(&key(id)) || !new.insert(key(id)) {
                return Err(Error::DuplicateId(id.clone()));
            }
        }
        let first = self.header.slots;
        let (in_open_block, rest) = entries.split_at(entries.len().min(SLOTS - first % SLOTS));
        let mut slot = first;
        for run in [in_open_block].into_iter().chain(rest.chunks(SLOTS)).filter(|run| !run.is_empty()) {
            let embeddings = run.iter().map(|(id, template)| (key(id), template.quantised_embedding()));
            let records: Vec<_> = run.iter().map(|(id, template)| record::write(id, template)).collect();
            self.overwrite(slot, block::columns(slot, embeddings), &records.concat())?;
            slot += run.len();
        }
        self.commit(Header { slots: slot, entries: self.len() + entries.len(), ..self.header })?;
        self.slots().extend(entries.iter().map(|(id, _)| key(id)).zip(first..));
        Ok(())
    }

    /// Erases the entry under `id`, and says whether there was one.
    pub fn remove(&mut self, id: &str) -> Result<bool> {
        let Some(&slot) = self.slots().get(&key(id)) else { return Ok(false) };
        self.overwrite(slot, block::erased(slot), &[0; RECORD_BYTES])?;
        self.slots().remove(&key(id));
        self.commit(Header { entries: self.len().saturating_sub(1), ..self.header })?;
        Ok(true)
    }

    /// The `top` entries most like `probe`, the best first. `engine` must run the gallery's model.
    pub fn search(
        &self,
        engine: &Engine,
        probe: &Template,
        top: usize,
        threshold: Threshold,
    ) -> Result<Vec<Hit>> {
        probe.check_model(self.header.model)?;
        engine.identify(probe, &self.shortlist(probe, shortlist_len(top))?, self.len(), top, threshold)
    }

    /// The `count` entries whose embeddings are nearest to the probe's, the nearest first.
    pub fn shortlist(&self, probe: &Template, count: usize) -> Result<Vec<(String, Template)>> {
        let slots = scan::nearest(&self.blocks(), probe.quantised_embedding(), count);
        slots.into_iter().filter_map(|slot| self.entry(slot).transpose()).collect()
    }

    fn block(&self, number: usize) -> Block<'_> {
        let bytes = match &self.resident {
            Some(index) => index.block(number),
            None => &self.storage.in_place().unwrap_or_default()[self.header.block_at(number) as usize..],
        };
        Block::new(bytes, self.header.slots - number * SLOTS)
    }

    fn blocks(&self) -> Vec<Block<'_>> {
        (0..self.header.slots.div_ceil(SLOTS)).map(|number| self.block(number)).collect()
    }

    fn slots(&mut self) -> &mut HashMap<u64, usize> {
        if self.slots.is_none() {
            let keys = self.blocks().into_iter().flat_map(|block| block.keys());
            self.slots = Some(keys.zip(0..).filter(|&(key, _)| key != block::VACANT).collect());
        }
        self.slots.get_or_insert_default()
    }

    /// `None` if another process has removed it since the scan.
    fn entry(&self, slot: usize) -> Result<Option<(String, Template)>> {
        let mut bytes = [0; RECORD_BYTES];
        self.storage.read(self.header.record_at(slot), &mut bytes)?;
        match self.block(slot / SLOTS).key(slot % SLOTS) {
            block::VACANT => Ok(None),
            key => record::read(&bytes, key).map(Some),
        }
    }

    /// Writes consecutive slots of one block, keys first, so that an erasure takes effect at once.
    fn overwrite(&mut self, slot: usize, columns: block::Columns, records: &[u8]) -> Result<()> {
        for (offset, bytes) in &columns {
            self.storage.write(self.header.block_at(slot / SLOTS) + *offset as u64, bytes)?;
        }
        self.resident.iter_mut().for_each(|index| index.overwrite(slot, &columns));
        Ok(self.storage.write(self.header.record_at(slot), records)?)
    }

    /// Slots count only once the header does, and that is written after they are safely stored.
    fn commit(&mut self, header: Header) -> Result<()> {
        self.storage.flush()?;
        header.write(&mut self.storage)?;
        self.header = header;
        Ok(())
    }
}

impl Engine {
    /// The `top` best of a `shortlist` that was drawn from `among` entries, wherever those are kept.
    pub fn identify(
        &self,
        probe: &Template,
        shortlist: &[(String, Template)],
        among: usize,
        top: usize,
        threshold: Threshold,
    ) -> Result<Vec<Hit>> {
        let candidates = shortlist.iter().map(|(_, template)| std::slice::from_ref(template));
        let ranked = self.rank(probe, candidates, among, threshold)?.into_iter().take(top);
        Ok(ranked.map(|(index, comparison)| Hit { id: shortlist[index].0.clone(), comparison }).collect())
    }
}
