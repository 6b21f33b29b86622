//! Changing a gallery so that a crash at any point leaves it as it was before, or as it is after.
//!
//! | Change | Before the commit | After it |
//! |---|---|---|
//! | Add at the end | Write the slots | |
//! | Add in vacant slots | Mark them, then write them | Put the keys in place of the marks |
//! | Remove | Mark the slots | Erase them, and the marks last |

use std::collections::HashSet;

use super::Storage;
use super::audit::Audit;
use super::header::{Checksums, HEADER_BYTES, Header, slot_checksum, too_large};
use super::mark::{MAX_GENERATION, Mark};
use super::record::{self, RECORDS};
use super::snapshot::Snapshot;
use crate::index::block::{Column, EMBEDDINGS, KEYS, SIGNS, SLOTS, VACANT, signs};
use crate::template::Embedding;
use crate::{Damage, Error, Result, Template, check_id};

/// After an error, `snapshot` may no longer describe `storage`.
pub struct Writer<'a, S> {
    pub storage: &'a mut S,
    pub header: &'a mut Header,
    pub snapshot: &'a mut Snapshot,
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

    pub fn add(&mut self, entries: &[(String, Template)]) -> Result<()> {
        let mut new = HashSet::new();
        for (id, template) in entries {
            check_id(id)?;
            template.check_model(self.header.model)?;
            if self.snapshot.slot_of(id).is_some() || !new.insert(record::key(id)) {
                return Err(Error::DuplicateId(id.clone()));
            }
        }
        let (index, end) = (&self.snapshot.index, self.header.slots);
        let vacant =
            (0..end).filter(|&slot| index.key(slot) == VACANT).take(end.saturating_sub(self.header.entries));
        let slots: Vec<usize> = vacant.chain(end..).take(entries.len()).collect();
        let (reused, appended) = slots.split_at(slots.partition_point(|&slot| slot < end));
        let Some(&last) = slots.last() else { return Ok(()) };

        self.mark(reused, true)?;
        let record = |at: usize| record::write(&entries[at].0, &entries[at].1);
        self.write(RECORDS, &slots, record)?;
        self.write_embeddings(&slots, |at| entries[at].1.quantised_embedding())?;
        self.write(KEYS, appended, |at| record::key(&entries[reused.len() + at].0).to_le_bytes())?;
        // A file that was overwritten in place with a copy of itself keeps its header, and loses this.
        if !self.header.read_record(self.storage, slots[0]).is_ok_and(|stored| stored[..] == record(0)) {
            return Err(Error::Replaced);
        }
        let checksum = slots.iter().zip(entries).fold(0, |checksum, (&slot, (id, template))| {
            let signs = signs(&template.quantised_embedding().map(i8::cast_unsigned));
            checksum ^ slot_checksum(slot, record::key(id), &signs)
        });
        let (slots_after, entries_after) = (end.max(last + 1), self.header.entries + entries.len());
        self.commit(Header { slots: slots_after, entries: entries_after, ..self.toggled(checksum) })?;

        slots
            .iter()
            .zip(entries)
            .for_each(|(&slot, (id, template))| self.snapshot.insert(slot, id, template));
        // The entries are stored now. If their marks stay, the next change replaces them.
        if self.write_keys(reused).is_err() {
            self.snapshot.marked = reused.to_vec();
        }
        Ok(())
    }

    pub fn remove(&mut self, ids: &[&str]) -> Result<Vec<String>> {
        let mut found: Vec<_> = ids.iter().filter_map(|&id| Some((self.snapshot.slot_of(id)?, id))).collect();
        found.sort_unstable();
        found.dedup();
        let slots: Vec<usize> = found.iter().map(|&(slot, _)| slot).collect();
        if !slots.is_empty() {
            self.mark(&slots, false)?;
            let checksum = slots.iter().fold(0, |checksum, &slot| checksum ^ self.snapshot.checksum(slot));
            let entries = self.header.entries.saturating_sub(slots.len());
            self.commit(Header { entries, ..self.toggled(checksum) })?;
            found.iter().for_each(|&(slot, id)| self.snapshot.remove(slot, id));
            self.erase(&slots)?;
        }
        Ok(found.into_iter().map(|(_, id)| id.to_owned()).collect())
    }

    pub fn repair(&mut self, spare_model: &[u8]) -> Result<()> {
        let is_the_same = spare_model.len() == self.header.model_bytes as usize
            && self.header.checksums.is_some_and(|checksums| checksums.model == crc32fast::hash(spare_model));
        if is_the_same && self.header.read_model(self.storage)?.is_err() {
            self.storage.write(HEADER_BYTES as u64, spare_model)?;
        }
        self.rebuild(true)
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
        self.write(RECORDS, slots, |_| [0; RECORDS.width])?;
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
