//! A vault as a [`Store`]. Only the page can decrypt its entries, and only asynchronously, so a
//! search takes two steps: [`VaultIndex`] names the entries to decrypt, and [`Decrypted`] holds them.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::index::Index;
use crate::search::{EVERY_ENTRY, shortlist_len, widened_len};
use crate::template::{Embedding, RECORD_EMBEDDING};
use crate::{Damage, Enrolment, Finger, ModelId, Result, Shortlist, Store, Template};

/// The embeddings of one model's entries, each entry under a serial number.
#[derive(Default)]
pub struct VaultIndex {
    index: Index,
    slots: HashMap<u32, Vec<usize>>,
    vacant: Vec<usize>,
    /// The entries that hold a minutiae record.
    records: BTreeSet<u32>,
}

impl VaultIndex {
    /// Puts in an entry, with an embedding for each finger of each of its impressions.
    pub fn insert(&mut self, serial: u32, embeddings: &[Embedding]) {
        self.remove(serial);
        let slots = embeddings.iter().map(|embedding| {
            let slot = self.vacant.pop().unwrap_or(self.index.slots());
            // A key of zero would mark the slot as vacant.
            self.index.set(slot, u64::from(serial) + 1, embedding);
            slot
        });
        self.slots.insert(serial, slots.collect());
        self.records.extend(embeddings.contains(&RECORD_EMBEDDING).then_some(serial));
    }

    /// Erases an entry's embeddings.
    pub fn remove(&mut self, serial: u32) {
        self.records.remove(&serial);
        for slot in self.slots.remove(&serial).unwrap_or_default() {
            self.index.clear(slot);
            self.vacant.push(slot);
        }
    }

    /// The entries that a search for the `top` best will rank, the nearest first: at once, or
    /// `widened` after those held no match.
    pub fn to_decrypt(&self, probe: &Template, top: usize, widened: bool) -> Vec<u32> {
        let count = if widened { widened_len(top, self.slots.len()) } else { shortlist_len(top) };
        let count = if probe.is_record() { EVERY_ENTRY } else { count };
        let records = self.records.iter().copied().filter(|_| widened);
        distinct(probe.each_finger().flat_map(|finger| self.nearest(finger, count)).chain(records)).collect()
    }

    fn nearest(&self, finger: &Template, count: usize) -> Vec<u32> {
        // An entry's impressions tend to come together, and must not crowd the other entries out.
        let impressions_each = (self.index.slots() - self.vacant.len()).div_ceil(self.slots.len().max(1));
        let slots = self.index.nearest(finger.quantised_embedding(), count.saturating_mul(impressions_each));
        distinct(slots.iter().map(|&slot| (self.index.key(slot) - 1) as u32)).take(count).collect()
    }
}

fn distinct(serials: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    let mut seen = HashSet::new();
    serials.filter(move |&serial| seen.insert(serial))
}

/// The entries that the page has decrypted for one search or verification.
pub struct Decrypted {
    /// The model that made them.
    pub model: ModelId,
    /// Each under its id.
    pub entries: Vec<(String, Enrolment)>,
    /// How many entries, of any model, the probe is tried against.
    pub among: usize,
    /// The entries that decrypted to something other than templates of that model.
    pub damage: Vec<Damage>,
}

impl Decrypted {
    /// Puts in an entry of one finger, whose templates are end to end.
    pub fn push(&mut self, id: String, templates: &[u8]) {
        match Template::all_from_bytes(templates).and_then(Finger::stored) {
            Ok(finger) if finger.impressions().iter().all(|template| template.model() == self.model) => {
                self.entries.push((id, finger.into()));
            }
            _ => self.damage.push(Damage::Entry(Some(id))),
        }
    }
}

impl Store for Decrypted {
    fn model_id(&self) -> ModelId {
        self.model
    }

    fn shortlist(&self, probe: &Template, count: usize) -> Result<Shortlist> {
        let entries = self.entries.iter().take(count.saturating_mul(probe.finger_count())).cloned().collect();
        Ok(Shortlist { entries, among: self.among, damage: self.damage.clone() })
    }

    fn records(&self) -> Result<Shortlist> {
        let entries = self.entries.iter().filter(|(_, entry)| entry.impressions().any(Template::is_record));
        Ok(Shortlist { entries: entries.cloned().collect(), among: self.among, damage: Vec::new() })
    }
}
