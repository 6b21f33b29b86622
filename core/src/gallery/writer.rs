//! Changing a gallery so that a crash at any point leaves it as it was before, or as it is after.
//!
//! | Change | Before the commit | After it |
//! |---|---|---|
//! | Add at the end | Write the slots | |
//! | Add in vacant slots | Mark them, then write them | Put the keys in place of the marks |
//! | Remove | Mark the slots | Erase them, and the marks last |
//!
//! A person is changed by removing their rows and adding others in one commit.

use std::collections::HashSet;

use super::Storage;
use super::audit::Audit;
use super::header::{Checksums, HEADER_BYTES, Header, slot_checksum, too_large};
use super::mark::{MAX_GENERATION, Mark};
use super::record::{self, Label, is_first};
use super::snapshot::Snapshot;
use crate::index::block::{Column, EMBEDDINGS, KEYS, SIGNS, SLOTS, VACANT, signs};
use crate::template::Embedding;
use crate::{Damage, Enrolment, Error, Result, rows};

/// After an error, `snapshot` may no longer describe `storage`.
pub struct Writer<'a, S> {
    pub storage: &'a mut S,
    pub header: &'a mut Header,
    pub snapshot: &'a mut Snapshot,
}

struct NewSlot {
    key: u64,
    embedding: Embedding,
    record: Vec<u8>,
}

impl<S: Storage> Writer<'_, S> {
    /// Finishes or undoes what an earlier writer left half done, and upgrades a file of version 1.
    pub fn recover(&mut self) -> Result<()> {
        let (dead, live): (Vec<_>, Vec<_>) =
            self.snapshot.marked.iter().partition(|&&slot| self.snapshot.index.key(slot) == VACANT);
        self.write_keys(&live)?;
        self.erase(&dead)?;
        self.snapshot.marked.clear();
        if !self.snapshot.end_is_clean {
            self.erase_uncommitted()?;
            self.snapshot.end_is_clean = true;
        }
        if self.header.checksums.is_none() {
            self.rebuild(false)?;
        }
        Ok(())
    }

    /// Removes those of `gone` that are there and adds `people`, in one commit. Returns the removed ids.
    pub fn replace(&mut self, gone: &[&str], people: &[(String, Enrolment)]) -> Result<Vec<String>> {
        let (mut removed, mut old, mut asked) = (Vec::new(), Vec::new(), HashSet::new());
        for &id in gone.iter().filter(|&&id| asked.insert(id)) {
            let slots = self.snapshot.slots_of(id);
            removed.extend((!slots.is_empty()).then(|| id.to_owned()));
            old.extend(slots);
        }
        old.sort_unstable();
        let new = self.new_slots(people, &asked)?;
        let (index, end) = (&self.snapshot.index, self.header.slots);
        let vacant = (0..end).filter(|&slot| index.key(slot) == VACANT).take(end - self.snapshot.rows);
        let slots: Vec<usize> = vacant.chain(end..).take(new.len()).collect();
        let reused = &slots[..slots.partition_point(|&slot| slot < end)];
        if slots.is_empty() && old.is_empty() {
            return Ok(removed);
        }

        let toggles = old.iter().map(|&slot| self.snapshot.checksum(slot)).chain(slots.iter().zip(&new).map(
            |(&slot, NewSlot { key, embedding, .. })| {
                slot_checksum(slot, *key, &signs(&embedding.map(i8::cast_unsigned)))
            },
        ));
        let left = old.iter().filter(|&&slot| is_first(index.key(slot))).count();
        let header = Header {
            slots: slots.last().map_or(end, |last| end.max(last + 1)),
            entries: self.header.entries.saturating_sub(left) + people.len(),
            ..self.toggled(toggles.fold(0, |checksum, toggle| checksum ^ toggle))
        };
        self.mark(&old, false)?;
        self.mark(reused, true)?;
        self.fill(&slots, &new, reused.len())?;
        self.commit(header)?;

        self.snapshot.remove(&old, &removed);
        self.snapshot
            .insert(slots.iter().zip(&new).map(|(&slot, new)| (slot, new.key, &new.embedding)), people);
        // The change is stored now. If marks stay, the next change replaces them.
        if self.write_keys(reused).is_err() {
            self.snapshot.marked = reused.to_vec();
        }
        self.erase(&old)?;
        Ok(removed)
    }

    /// What the rows of `people` put in their slots. Their ids must be free, or among those `gone`.
    fn new_slots(&self, people: &[(String, Enrolment)], gone: &HashSet<&str>) -> Result<Vec<NewSlot>> {
        let (mut new, mut keys) = (Vec::new(), HashSet::new());
        for (id, person) in people {
            let rows = rows::of(id, person, self.header.model)?;
            let is_taken = !gone.contains(id.as_str()) && !self.snapshot.slots_of(id).is_empty();
            for (row, number) in rows.iter().zip(0..) {
                let (finger, impression) = (row.finger.as_str(), row.impression);
                let label = Label { id, number, rows: rows.len() as u16, finger, impression };
                if is_taken || !keys.insert(label.key()) {
                    return Err(Error::DuplicateId(id.clone()));
                }
                let record = record::write(label, &row.template, self.header.records())?;
                new.push(NewSlot {
                    key: label.key(),
                    embedding: *row.template.quantised_embedding(),
                    record,
                });
            }
        }
        Ok(new)
    }

    /// Writes `new` into `slots`, except for the keys of the first few, which are `marked`.
    fn fill(&mut self, slots: &[usize], new: &[NewSlot], marked: usize) -> Result<()> {
        self.write(self.header.records(), slots, |at| &new[at].record)?;
        self.write_embeddings(slots, |at| &new[at].embedding)?;
        self.write(KEYS, &slots[marked..], |at| new[marked + at].key.to_le_bytes())?;
        // A file that was overwritten in place with a copy of itself keeps its header, and loses this.
        let is_stored = |&slot| self.header.read_record(self.storage, slot).as_ref() == Ok(&new[0].record);
        if slots.first().is_none_or(is_stored) { Ok(()) } else { Err(Error::Replaced) }
    }

    pub fn repair(&mut self, spare_model: &[u8]) -> Result<()> {
        let is_the_same = spare_model.len() == self.header.model_bytes as usize
            && self.header.checksums.is_some_and(|checksums| checksums.model == crc32fast::hash(spare_model));
        if is_the_same && self.header.read_model(self.storage)?.is_err() {
            self.storage.write(HEADER_BYTES as u64, spare_model)?;
        }
        self.rebuild(true)?;
        for id in Audit::of(self.storage, self.header)?.incomplete {
            let left = self.snapshot.person(self.storage, self.header, &id)?.and_then(|read| read.readable);
            self.replace(&[&id], left.map(|left| (id.clone(), left)).as_slice())?;
        }
        Ok(())
    }

    /// Writes the index afresh where it disagrees with the records, and commits its count and checksums.
    fn rebuild(&mut self, drop_unreadable: bool) -> Result<()> {
        let mut dropped = Vec::new();
        self.snapshot.damage.clear();
        for fault in Audit::of(self.storage, self.header)?.faults {
            if let Some((key, embedding)) = &fault.recovered {
                self.snapshot.index.set(fault.slot, *key, embedding);
                self.write_embeddings(&[fault.slot], |_| embedding)?;
                self.write_keys(&[fault.slot])?;
            } else if drop_unreadable || matches!(fault.damage, Damage::Remnant(_)) {
                dropped.push(fault.slot);
            }
        }
        self.erase(&dropped)?;
        dropped.iter().for_each(|&slot| self.snapshot.index.clear(slot));
        let (entries, index) = self.snapshot.tally();
        let model = match self.header.checksums {
            Some(checksums) => checksums.model,
            None => crc32fast::hash(&self.header.read_model(self.storage)?.unwrap_or_default()),
        };
        self.commit(Header { entries, checksums: Some(Checksums { model, index }), ..*self.header })?;
        *self.snapshot = Snapshot::load(self.storage, self.header, self.snapshot.index.is_signs_only())?;
        Ok(())
    }

    /// The header with the `checksum` of some slots put into that of the index, or taken out.
    fn toggled(&self, checksum: u32) -> Header {
        let toggle = |old: Checksums| Checksums { index: old.index ^ checksum, ..old };
        Header { checksums: self.header.checksums.map(toggle), ..*self.header }
    }

    /// Writes `header` as the next generation, once all that it describes is safely stored.
    fn commit(&mut self, header: Header) -> Result<()> {
        let header = Header { generation: self.next_generation()?, is_cut: false, ..header };
        self.storage.flush()?;
        if self.storage.is_replaced() || self.header.is_current(self.storage) != Ok(true) {
            return Err(Error::Replaced);
        }
        self.storage.write(0, &header.to_bytes()?)?;
        *self.header = header;
        self.storage.flush()?;
        if self.storage.is_replaced() { Err(Error::Replaced) } else { Ok(()) }
    }

    fn next_generation(&self) -> Result<u32> {
        if self.header.generation < MAX_GENERATION {
            Ok(self.header.generation + 1)
        } else {
            Err(too_large())
        }
    }

    fn mark(&mut self, slots: &[usize], adding: bool) -> Result<()> {
        let mark = Mark { adding, generation: self.next_generation()? };
        self.write(KEYS, slots, |_| mark.to_key().to_le_bytes())?;
        // A template must never reach the disk before the mark that would have it erased.
        if adding && !slots.is_empty() {
            self.storage.flush()?;
        }
        Ok(())
    }

    fn erase(&mut self, slots: &[usize]) -> Result<()> {
        if slots.is_empty() {
            return Ok(());
        }
        let records = self.header.records();
        self.write(records, slots, |_| vec![0; records.width])?;
        self.write_embeddings(slots, |_| &[0; _])?;
        self.storage.flush()?;
        self.write(KEYS, slots, |_| VACANT.to_le_bytes())
    }

    /// Erases what an addition that never committed left past the last slot.
    fn erase_uncommitted(&mut self) -> Result<()> {
        let unused: Vec<usize> = (self.header.slots..self.header.slots.next_multiple_of(SLOTS)).collect();
        for column in [KEYS, SIGNS, EMBEDDINGS].into_iter().filter(|_| !unused.is_empty()) {
            let mut stored = vec![0; unused.len() * column.width];
            self.storage.read(self.header.offset(column, unused[0]), &mut stored)?;
            if stored.iter().any(|&byte| byte != 0) {
                self.write(column, &unused, |_| vec![0; column.width])?;
            }
        }
        if self.storage.size()? > self.header.end() {
            self.storage.truncate(self.header.end())?;
        }
        Ok(())
    }

    /// Stores the snapshot's keys of `slots`.
    fn write_keys(&mut self, slots: &[usize]) -> Result<()> {
        let keys: Vec<u64> = slots.iter().map(|&slot| self.snapshot.index.key(slot)).collect();
        self.write(KEYS, slots, |at| keys[at].to_le_bytes())
    }

    fn write_embeddings<'e>(
        &mut self,
        slots: &[usize],
        embedding: impl Fn(usize) -> &'e Embedding,
    ) -> Result<()> {
        let bytes = |at| embedding(at).map(i8::cast_unsigned);
        self.write(EMBEDDINGS, slots, bytes)?;
        self.write(SIGNS, slots, |at| signs(&bytes(at)))
    }

    /// Fills `column` of the rising `slots`, each with the `bytes` of its place among them.
    fn write<B: AsRef<[u8]>>(
        &mut self,
        column: Column,
        slots: &[usize],
        bytes: impl Fn(usize) -> B,
    ) -> Result<()> {
        let mut places = 0..;
        for run in slots.chunk_by(|&a, &b| a + 1 == b && b % SLOTS != 0) {
            let mut joined = Vec::with_capacity(run.len() * column.width);
            places.by_ref().take(run.len()).for_each(|at| joined.extend_from_slice(bytes(at).as_ref()));
            self.storage.write(self.header.offset(column, run[0]), &joined)?;
        }
        Ok(())
    }
}
