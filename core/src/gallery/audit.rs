//! Reading every slot of a gallery, to tell which of its bytes are damaged.
//!
//! A record holds all that its slot's other columns do, so those can be rebuilt from it.

use std::collections::{BTreeMap, HashSet};

use super::Storage;
use super::header::{Header, slot_checksum};
use super::mark::Mark;
use super::record::{self, Label, is_first};
use crate::index::block::{Bits, EMBEDDINGS, KEYS, SIGNS, SLOTS, VACANT, signs};
use crate::template::{EMBEDDING_LEN, Embedding};
use crate::{Damage, Result};

/// A slot that is not as it was written.
pub struct Fault {
    pub slot: usize,
    pub damage: Damage,
    /// The true key and embedding of an entry whose record is whole.
    pub recovered: Option<(u64, Box<Embedding>)>,
}

pub struct Audit {
    pub faults: Vec<Fault>,
    /// People of whom some rows can be read, and others cannot.
    pub incomplete: Vec<String>,
    /// The first rows of people, readable or not.
    entries: usize,
}

/// An entry whose record is whole, but which its key does not confirm.
struct Unconfirmed {
    slot: usize,
    id: String,
    true_key: u64,
    embedding: Box<Embedding>,
    stored_key: u64,
    has_signs: bool,
}

/// What a pass over the slots gathers.
#[derive(Default)]
struct Findings {
    faults: Vec<Fault>,
    unconfirmed: Vec<Unconfirmed>,
    entries: usize,
    /// How many rows of each person are yet to be met, of those who were met in part.
    missing: BTreeMap<String, u16>,
    /// What the header's checksum of the index would be, if every whole record were right.
    checksum: u32,
}

impl Audit {
    pub fn of(storage: &impl Storage, header: &Header) -> Result<Self> {
        let (mut findings, mut block) = (Findings::default(), Vec::new());
        for first in (0..header.slots).step_by(SLOTS) {
            let slots = first..header.slots.min(first + SLOTS);
            block.resize(header.records().offset(slots.end - 1) + header.records().width, 0);
            storage.read(header.offset(KEYS, first), &mut block)?;
            slots.for_each(|slot| findings.examine(header, &block, slot));
        }
        Ok(findings.conclude(header))
    }

    pub fn damage(&self, header: &Header) -> Vec<Damage> {
        let (stated, found) = (header.entries, self.entries);
        let count = (stated != found).then_some(Damage::Count { stated, found });
        let cut = header.is_cut.then_some(Damage::Truncated);
        let faults = self.faults.iter().map(|fault| fault.damage.clone());
        let incomplete = self.incomplete.iter().map(|id| Damage::Entry(Some(id.clone())));
        // A person is named once, however many of their rows are damaged.
        let mut named = HashSet::new();
        let is_new = |damage: &Damage| damage.id().is_none() || named.insert(damage.clone());
        faults.chain(incomplete).filter(is_new).chain(cut).chain(count).collect()
    }
}

impl Findings {
    fn examine(&mut self, header: &Header, block: &[u8], slot: usize) {
        let stored_signs: &Bits = SIGNS.of(block, slot);
        let stored_embedding: &[u8; EMBEDDING_LEN] = EMBEDDINGS.of(block, slot);
        let record = &block[header.records().offset(slot)..][..header.records().width];
        let (label, template) = (Label::of(record), record::template(record, header.model));
        let mut key = u64::from_le_bytes(*KEYS.of(block, slot));
        match Mark::parse(key) {
            Some(mark) if mark.is_live(header.generation) => key = label.map_or(key, Label::key),
            // The next writer erases it.
            Some(_) => return,
            None => {}
        }
        let mut fault = |damage, recovered| self.faults.push(Fault { slot, damage, recovered });
        let (Some(label), Some(template)) = (label, template) else {
            let id = |label: Label| label.id.to_owned();
            if key != VACANT {
                fault(Damage::Entry(label.filter(|label| label.key() == key).map(id)), None);
                self.checksum ^= slot_checksum(slot, key, stored_signs);
                self.entries += usize::from(is_first(key));
            } else if stored_signs.iter().chain(stored_embedding).chain(record).any(|&byte| byte != 0) {
                fault(Damage::Remnant(label.map(id)), None);
            }
            return;
        };
        let (id, true_key, embedding) = (label.id, label.key(), template.quantised_embedding());
        if label.rows > 1 {
            let missing = self.missing.remove(id).unwrap_or(label.rows) - 1;
            self.missing.extend((missing > 0).then(|| (id.to_owned(), missing)));
        }
        let bytes = embedding.map(i8::cast_unsigned);
        self.checksum ^= slot_checksum(slot, true_key, &signs(&bytes));
        if key != true_key {
            let (id, embedding, has_signs) = (id.to_owned(), Box::new(*embedding), *stored_signs != [0; _]);
            self.unconfirmed.push(Unconfirmed { slot, id, true_key, embedding, stored_key: key, has_signs });
            return;
        }
        if *stored_embedding != bytes || *stored_signs != signs(&bytes) {
            fault(Damage::Index(id.to_owned()), Some((key, Box::new(*embedding))));
        }
        self.entries += usize::from(is_first(key));
    }

    /// Decides, where a key and an id disagree, which of them is damaged.
    fn conclude(self, header: &Header) -> Audit {
        let Self { mut faults, unconfirmed, mut entries, missing, checksum } = self;
        let ids_are_right = header.checksums.is_some_and(|checksums| checksums.index == checksum);
        // Version 1 began a removal by zeroing the key, and then the signs. A lone zero key there is
        // a removal that was cut off, and must not come back; a run of them is damage.
        let lost_keys =
            unconfirmed.iter().filter(|entry| entry.stored_key == VACANT && entry.has_signs).count();
        for Unconfirmed { slot, id, true_key, embedding, stored_key, has_signs } in unconfirmed {
            let was_removed =
                stored_key == VACANT && header.checksums.is_none() && (!has_signs || lost_keys == 1);
            entries += usize::from(!was_removed && is_first(true_key));
            faults.push(if was_removed {
                Fault { slot, damage: Damage::Remnant(Some(id)), recovered: None }
            } else if ids_are_right || stored_key == VACANT {
                Fault { slot, recovered: Some((true_key, embedding)), damage: Damage::Index(id) }
            } else {
                Fault { slot, damage: Damage::Entry(None), recovered: None }
            });
        }
        faults.sort_by_key(|fault| fault.slot);
        Audit { faults, incomplete: missing.into_keys().collect(), entries }
    }
}
