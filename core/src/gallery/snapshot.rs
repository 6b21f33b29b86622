//! A gallery's index in memory as of one commit, checked against the header.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Storage;
use super::audit::Audit;
use super::header::{Header, slot_checksum};
use super::mark::Mark;
use super::record;
use crate::finger_entries::Stored;
use crate::index::Index;
use crate::index::block::{EMBEDDINGS, KEYS, VACANT};
use crate::{Damage, Result, Shortlist, Template};

/// Reading one embedding alone takes about as long as reading this many in a row.
const FETCH_COST: usize = 4;

pub struct Snapshot {
    /// With the true key of each entry, and no marks.
    pub index: Index,
    /// The slots that bear a mark in storage.
    pub marked: Vec<usize>,
    /// Whether a writer has made sure that nothing is stored past the last slot.
    pub end_is_clean: bool,
    /// What showed when the index was checked.
    pub damage: Vec<Damage>,
    /// Embeddings that searches have read from storage one by one.
    fetches: AtomicUsize,
    /// The slot of each key. A search does not need it, so it is made on first use.
    slots: OnceLock<HashMap<u64, usize>>,
}

/// A slot's entry, or what is wrong with it.
pub type Entry = std::result::Result<(String, Template), Damage>;

impl Snapshot {
    /// Reads the index. If it is not what `header` describes, every record is read to put it right.
    pub fn load(storage: &impl Storage, header: &Header, signs_only: bool) -> Result<Self> {
        let read = |first, bytes: &mut [u8]| storage.read(header.offset(KEYS, first), bytes);
        let (mut index, mut marked) = (Index::load(header.slots, signs_only, read)?, Vec::new());
        for slot in 0..header.slots {
            let Some(mark) = Mark::parse(index.key(slot)) else { continue };
            marked.push(slot);
            if !mark.is_live(header.generation) {
                index.clear(slot);
            } else if let Some(id) = record::id(&header.read_record(storage, slot)?) {
                index.set_key(slot, record::key(id));
            }
        }
        let mut snapshot = Self {
            index,
            marked,
            end_is_clean: false,
            damage: Vec::new(),
            fetches: 0.into(),
            slots: OnceLock::new(),
        };
        // A commit by another process during the read explains a difference, and the next call reads afresh.
        if !snapshot.agrees_with(header) && header.is_current(storage)? {
            let audit = Audit::of(storage, header)?;
            for fault in &audit.faults {
                if let Some((key, embedding)) = &fault.recovered {
                    snapshot.index.set(fault.slot, *key, embedding);
                }
            }
            snapshot.damage = audit.damage(header);
        }
        Ok(snapshot)
    }

    /// Whether searches have spent as much on single embeddings as it would cost to load them all.
    /// A command that searches once never gets there, and a service soon does.
    pub fn should_hold_embeddings(&self) -> bool {
        self.fetches.load(Ordering::Relaxed) * FETCH_COST > self.index.slots()
    }

    fn agrees_with(&self, header: &Header) -> bool {
        let index = &self.index;
        let (entries, checksum) = self.tally();
        entries == header.entries
            && match header.checksums {
                Some(checksums) => checksums.index == checksum,
                None => (0..index.slots())
                    .all(|slot| (index.key(slot) == VACANT) == (*index.signs(slot) == [0; _])),
            }
    }

    /// The number of entries, and the checksum of their keys and signs.
    pub fn tally(&self) -> (usize, u32) {
        self.occupied()
            .fold((0, 0), |(entries, checksum), slot| (entries + 1, checksum ^ self.checksum(slot)))
    }

    pub fn checksum(&self, slot: usize) -> u32 {
        slot_checksum(slot, self.index.key(slot), self.index.signs(slot))
    }

    fn occupied(&self) -> impl Iterator<Item = usize> {
        (0..self.index.slots()).filter(|&slot| self.index.key(slot) != VACANT)
    }

    pub fn slot_of(&self, id: &str) -> Option<usize> {
        let slots =
            self.slots.get_or_init(|| self.occupied().map(|slot| (self.index.key(slot), slot)).collect());
        slots.get(&record::key(id)).copied()
    }

    pub fn insert(&mut self, slot: usize, id: &str, template: &Template) {
        self.index.set(slot, record::key(id), template.quantised_embedding());
        if let Some(slots) = self.slots.get_mut() {
            slots.insert(self.index.key(slot), slot);
        }
    }

    pub fn remove(&mut self, slot: usize, id: &str) {
        self.index.clear(slot);
        self.damage.retain(|damage| damage.id() != Some(id));
        if let Some(slots) = self.slots.get_mut() {
            slots.remove(&record::key(id));
        }
    }

    /// `None` if another process has removed it since this snapshot.
    pub fn entry(&self, storage: &impl Storage, header: &Header, slot: usize) -> Result<Option<Entry>> {
        let entry = record::read(&header.read_record(storage, slot)?, self.index.key(slot), header.model);
        if entry.is_ok() || header.is_current(storage)? {
            return Ok(Some(entry));
        }
        let mut key = [0; KEYS.width];
        storage.read(header.offset(KEYS, slot), &mut key)?;
        Ok((u64::from_le_bytes(key) == self.index.key(slot)).then_some(entry))
    }

    /// Those of `ids` that are there.
    pub fn get(&self, storage: &impl Storage, header: &Header, ids: &[&str]) -> Result<Stored> {
        let mut found = HashMap::new();
        for (id, slot) in ids.iter().filter_map(|&id| Some((id, self.slot_of(id)?))) {
            if let Some(entry) = self.entry(storage, header, slot)? {
                let template = entry.map(|(_, template)| template);
                found.insert(id.to_owned(), template.map_err(|_| Damage::Entry(Some(id.to_owned()))));
            }
        }
        Ok(found)
    }

    pub fn shortlist(
        &self,
        storage: &impl Storage,
        header: &Header,
        probe: &Template,
        count: usize,
    ) -> Result<Shortlist> {
        let (mut fetched, mut fetches) = (Ok(()), 0);
        let (nearest, misindexed) =
            self.index.nearest_with(probe.quantised_embedding(), count, |slot, into| {
                fetches += 1;
                if fetched.is_ok() {
                    fetched = storage.read(header.offset(EMBEDDINGS, slot), into);
                }
            });
        fetched?;
        self.fetches.fetch_add(fetches, Ordering::Relaxed);
        let (mut entries, mut met) = (Vec::new(), Vec::new());
        // An entry whose embedding is damaged may be the nearest, so it is ranked too.
        for (place, &slot) in nearest.iter().chain(&misindexed).enumerate() {
            match self.entry(storage, header, slot)? {
                Some(Ok((id, template))) => {
                    met.extend((place >= nearest.len()).then(|| Damage::Index(id.clone())));
                    entries.push((id, template.into()));
                }
                Some(Err(damage)) => met.push(damage),
                None => {}
            }
        }
        met.retain(|damage| !self.damage.contains(damage));
        Ok(Shortlist { entries, among: header.entries, damage: [&self.damage[..], &met].concat() })
    }
}
