//! A gallery's index in memory as of one commit, checked against the header.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Bound;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::Storage;
use super::audit::Audit;
use super::header::{Header, slot_checksum};
use super::mark::Mark;
use super::record::{self, Entry, Label, is_first};
use crate::index::Index;
use crate::index::block::{EMBEDDINGS, KEYS, SLOTS, VACANT};
use crate::rows::{self, Read};
use crate::template::Embedding;
use crate::{Damage, Enrolment, Result, Shortlist, Template};

/// Reading one embedding alone takes about as long as reading this many in a row.
const FETCH_COST: usize = 4;

pub struct Snapshot {
    /// With the true key of each entry, and no marks.
    pub index: Index,
    /// The slots that are not vacant.
    pub rows: usize,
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
    /// Every readable id. Only a listing needs them.
    ids: OnceLock<BTreeSet<String>>,
    /// Whether a read has met the work of a later commit.
    overtaken: AtomicBool,
}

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
            } else if let Some(label) = Label::of(&header.read_record(storage, slot)?) {
                index.set_key(slot, label.key());
            }
        }
        let mut snapshot = Self {
            index,
            rows: 0,
            marked,
            end_is_clean: false,
            damage: Vec::new(),
            fetches: 0.into(),
            slots: OnceLock::new(),
            ids: OnceLock::new(),
            overtaken: false.into(),
        };
        let agrees = snapshot.agrees_with(header);
        // A commit by another process during the read explains a difference, and the next call reads afresh.
        snapshot.overtaken = (!agrees && !header.is_current(storage)?).into();
        if !agrees && !snapshot.is_overtaken() {
            let audit = Audit::of(storage, header)?;
            for fault in &audit.faults {
                if let Some((key, embedding)) = &fault.recovered {
                    snapshot.index.set(fault.slot, *key, embedding);
                }
            }
            snapshot.damage = audit.damage(header);
        }
        snapshot.rows = snapshot.occupied().count();
        Ok(snapshot)
    }

    pub fn is_overtaken(&self) -> bool {
        self.overtaken.load(Ordering::Relaxed)
    }

    /// Whether `storage` has these very keys, and so no marks.
    pub fn has_stored_keys(&self, storage: &impl Storage, header: &Header) -> Result<bool> {
        let mut keys = [[0; KEYS.width]; SLOTS];
        for first in (0..header.slots).step_by(SLOTS) {
            storage.read(header.offset(KEYS, first), keys.as_flattened_mut())?;
            if (first..header.slots).zip(keys).any(|(slot, key)| self.index.key(slot).to_le_bytes() != key) {
                return Ok(false);
            }
        }
        Ok(true)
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

    /// The number of people, and the checksum of all keys and signs.
    pub fn tally(&self) -> (usize, u32) {
        self.occupied().fold((0, 0), |(entries, checksum), slot| {
            (entries + usize::from(is_first(self.index.key(slot))), checksum ^ self.checksum(slot))
        })
    }

    pub fn checksum(&self, slot: usize) -> u32 {
        slot_checksum(slot, self.index.key(slot), self.index.signs(slot))
    }

    fn occupied(&self) -> impl Iterator<Item = usize> {
        (0..self.index.slots()).filter(|&slot| self.index.key(slot) != VACANT)
    }

    /// The slots of a person's rows, in the rows' order. Any may have been lost, so all are looked for.
    pub fn slots_of(&self, id: &str) -> Vec<usize> {
        let slots =
            self.slots.get_or_init(|| self.occupied().map(|slot| (self.index.key(slot), slot)).collect());
        record::keys(id).filter_map(|key| slots.get(&key).copied()).collect()
    }

    /// Puts in the `rows` of `people`, each with its slot and its key.
    pub fn insert<'a>(
        &mut self,
        rows: impl Iterator<Item = (usize, u64, &'a Embedding)>,
        people: &[(String, Enrolment)],
    ) {
        for (slot, key, embedding) in rows {
            self.index.set(slot, key, embedding);
            self.rows += 1;
            if let Some(slots) = self.slots.get_mut() {
                slots.insert(key, slot);
            }
        }
        if let Some(ids) = self.ids.get_mut() {
            ids.extend(people.iter().map(|(id, _)| id.clone()));
        }
    }

    /// Takes out the people with these `ids`, whose rows are in `slots`.
    pub fn remove(&mut self, slots: &[usize], ids: &[String]) {
        for &slot in slots {
            if let Some(slots) = self.slots.get_mut() {
                slots.remove(&self.index.key(slot));
            }
            self.index.clear(slot);
            self.rows -= 1;
        }
        for id in ids {
            self.damage.retain(|damage| damage.id() != Some(id));
            if let Some(known) = self.ids.get_mut() {
                known.remove(id);
            }
        }
    }

    /// A slot's entry, or what is wrong with it. `None` if another process has removed it since this snapshot.
    fn entry(
        &self,
        storage: &impl Storage,
        header: &Header,
        slot: usize,
    ) -> Result<Option<std::result::Result<Entry, Damage>>> {
        let entry = record::read(&header.read_record(storage, slot)?, self.index.key(slot), header.model);
        if entry.is_ok() || header.is_current(storage)? {
            return Ok(Some(entry));
        }
        self.overtaken.store(true, Ordering::Relaxed);
        Ok(None)
    }

    /// What can be read of the person under `id`, if there is one.
    pub fn person(&self, storage: &impl Storage, header: &Header, id: &str) -> Result<Option<Read>> {
        let (slots, mut rows) = (self.slots_of(id), Vec::new());
        for &slot in &slots {
            match self.entry(storage, header, slot)? {
                Some(Ok(entry)) if entry.id == id => {
                    rows.extend((entry.rows != slots.len()).then_some(None));
                    rows.push(Some(entry.row));
                }
                Some(_) => rows.push(None),
                None => return Ok(None),
            }
        }
        // A later commit may have put another version of this person in the same slots.
        if rows.iter().any(Option::is_none) && !header.is_current(storage)? {
            self.overtaken.store(true, Ordering::Relaxed);
            return Ok(None);
        }
        Ok((!slots.is_empty()).then(|| Read::of(rows)))
    }

    pub fn ids(
        &self,
        storage: &impl Storage,
        header: &Header,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>> {
        if self.ids.get().is_none() {
            let mut ids = BTreeSet::new();
            for slot in self.occupied().filter(|&slot| is_first(self.index.key(slot))) {
                match Label::of(&header.read_record(storage, slot)?) {
                    Some(label) if label.key() == self.index.key(slot) => _ = ids.insert(label.id.to_owned()),
                    _ => _ = self.overtaken.fetch_or(!header.is_current(storage)?, Ordering::Relaxed),
                }
            }
            _ = self.ids.set(ids);
        }
        let later = self.ids.wait().range::<str, _>((Bound::Excluded(after), Bound::Unbounded));
        Ok(later.take(limit).cloned().collect())
    }

    /// The `count` people nearest to each finger of `probe`.
    pub fn shortlist(
        &self,
        storage: &impl Storage,
        header: &Header,
        probe: &Template,
        count: usize,
    ) -> Result<Shortlist> {
        let mut shortlist =
            Shortlist { entries: Vec::new(), among: header.entries, damage: self.damage.clone() };
        let mut listed = HashSet::new();
        for finger in probe.each_finger() {
            let wanted = rows::to_fetch(count, self.rows, header.entries);
            let ((nearest, misindexed), mut near) =
                (self.nearest(storage, header, finger, wanted)?, HashSet::new());
            // A row whose embedding is damaged may be the nearest, so it is ranked too.
            for (place, &slot) in nearest.iter().chain(&misindexed).enumerate() {
                let is_misindexed = place >= nearest.len();
                if near.len() >= count && !is_misindexed {
                    continue;
                }
                match self.entry(storage, header, slot)? {
                    Some(Ok(Entry { id, rows, row })) => {
                        if is_misindexed {
                            shortlist.note(Damage::Index(id.clone()));
                        }
                        near.insert(id.clone());
                        if !listed.insert(id.clone()) {
                            continue;
                        }
                        let read = match rows {
                            1 => Some(Read::of([Some(row)])),
                            _ => self.person(storage, header, &id)?,
                        };
                        read.into_iter().for_each(|read| shortlist.push(id.clone(), read));
                    }
                    Some(Err(damage)) => shortlist.note(damage),
                    None => {}
                }
            }
        }
        Ok(shortlist)
    }

    /// See [`Index::nearest_with`].
    fn nearest(
        &self,
        storage: &impl Storage,
        header: &Header,
        finger: &Template,
        count: usize,
    ) -> Result<(Vec<usize>, Vec<usize>)> {
        let (mut fetched, mut fetches) = (Ok(()), 0);
        let slots = self.index.nearest_with(finger.quantised_embedding(), count, |slot, into| {
            fetches += 1;
            if fetched.is_ok() {
                fetched = storage.read(header.offset(EMBEDDINGS, slot), into);
            }
        });
        fetched?;
        self.fetches.fetch_add(fetches, Ordering::Relaxed);
        Ok(slots)
    }
}
