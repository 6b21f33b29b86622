//! An index of people's embeddings by id, for a store that keeps their templates elsewhere.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Index;
use crate::template::quantised;
use crate::{Template, rows};

/// It shortlists as a gallery file does.
#[derive(Default)]
pub struct PeopleIndex {
    index: Index,
    /// Of each slot that is not vacant.
    owners: Vec<Option<Arc<str>>>,
    slots: HashMap<Arc<str>, Vec<usize>>,
    vacant: Vec<usize>,
}

impl PeopleIndex {
    /// Gives a person one more row. Its embedding may have any length but zero.
    pub fn push(&mut self, id: &str, embedding: &[f32]) {
        let Some(embedding) = quantised(embedding) else { return };
        let (id, slot) = (Arc::<str>::from(id), self.vacant.pop().unwrap_or(self.owners.len()));
        self.index.set(slot, 1, &embedding);
        self.owners.resize(self.index.slots(), None);
        self.owners[slot] = Some(id.clone());
        self.slots.entry(id).or_default().push(slot);
    }

    /// Erases a person's rows.
    pub fn remove(&mut self, id: &str) {
        for slot in self.slots.remove(id).unwrap_or_default() {
            self.index.clear(slot);
            self.owners[slot] = None;
            self.vacant.push(slot);
        }
    }

    /// Everybody's id.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = &str> {
        self.slots.keys().map(|id| &**id)
    }

    /// The `count` people nearest to `finger`, the nearest first.
    pub fn nearest(&self, finger: &Template, count: usize) -> Vec<String> {
        let wanted = rows::to_fetch(count, self.owners.len() - self.vacant.len(), self.slots.len());
        let (slots, mut seen) = (self.index.nearest(finger.quantised_embedding(), wanted), HashSet::new());
        let owners = slots.iter().filter_map(|&slot| self.owners[slot].as_deref());
        owners.filter(|&id| seen.insert(id)).take(count).map(str::to_owned).collect()
    }
}
