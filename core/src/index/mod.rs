//! Nearest neighbours among embeddings: a Hamming prefilter over their signs, and then exact cosines.

pub mod block;
mod columns;
mod people;
mod scan;

use std::io;

use fearless_simd::{Level, dispatch};

use crate::template::{EMBEDDING_LEN, Embedding};
use block::{Bits, Column, EMBEDDINGS, KEYS, SIGNS, SLOTS, VACANT, signs};
pub use columns::SignColumns;
pub use people::PeopleIndex;

const READ_AHEAD: usize = 16;
const CACHE_LINE: usize = 64;

/// Keys, signs and embeddings in memory, each in a numbered slot.
#[derive(Default)]
pub struct Index {
    /// Laid out as in a gallery file.
    blocks: Vec<Vec<u8>>,
    slots: usize,
    /// Whether the blocks end before their embeddings, which stay in storage.
    signs_only: bool,
}

impl Index {
    /// An index of `slots` slots, whose blocks `read` fills, given their first slot.
    pub fn load(
        slots: usize,
        signs_only: bool,
        read: impl Fn(usize, &mut [u8]) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut index = Self { blocks: Vec::new(), slots, signs_only };
        for first in (0..slots).step_by(SLOTS) {
            read(first, index.block_mut(first))?;
        }
        // What lies past the last slot was never committed.
        (slots..slots.next_multiple_of(SLOTS)).for_each(|slot| index.set_key(slot, VACANT));
        Ok(index)
    }

    /// The number of slots, vacant or not.
    pub fn slots(&self) -> usize {
        self.slots
    }

    pub fn is_signs_only(&self) -> bool {
        self.signs_only
    }

    pub fn key(&self, slot: usize) -> u64 {
        u64::from_le_bytes(*KEYS.of(&self.blocks[slot / SLOTS], slot))
    }

    pub fn signs(&self, slot: usize) -> &Bits {
        SIGNS.of(&self.blocks[slot / SLOTS], slot)
    }

    /// `None` if the embeddings stay in storage.
    #[inline(always)]
    pub fn embedding(&self, slot: usize) -> Option<&[u8; EMBEDDING_LEN]> {
        (!self.signs_only).then(|| EMBEDDINGS.of(&self.blocks[slot / SLOTS], slot))
    }

    /// Fills a slot, which may be the one after the last.
    pub fn set(&mut self, slot: usize, key: u64, embedding: &Embedding) {
        let embedding = embedding.map(i8::cast_unsigned);
        self.slots = self.slots.max(slot + 1);
        self.set_key(slot, key);
        self.put(SIGNS, slot, &signs(&embedding));
        if !self.signs_only {
            self.put(EMBEDDINGS, slot, &embedding);
        }
    }

    pub fn set_key(&mut self, slot: usize, key: u64) {
        self.put(KEYS, slot, &key.to_le_bytes());
    }

    pub fn clear(&mut self, slot: usize) {
        self.set(slot, VACANT, &[0; _]);
    }

    /// The slots of about the `count` highest cosines with `probe`, the highest first.
    pub fn nearest(&self, probe: &Embedding, count: usize) -> Vec<usize> {
        self.nearest_with(probe, count, |_, _| ()).0
    }

    /// The same, where `fetch` reads the embeddings that are not in memory. Apart from those slots,
    /// it gives the ones that passed the prefilter with an embedding that contradicts their signs.
    pub fn nearest_with(
        &self,
        probe: &Embedding,
        count: usize,
        fetch: impl FnMut(usize, &mut [u8; EMBEDDING_LEN]),
    ) -> (Vec<usize>, Vec<usize>) {
        let passed = scan::prefilter(&self.blocks, self.slots, probe, count);
        self.nearest_of(&passed, probe, count, fetch)
    }

    /// The same among the slots that have `passed` a prefilter.
    pub fn nearest_of(
        &self,
        passed: &[usize],
        probe: &Embedding,
        count: usize,
        mut fetch: impl FnMut(usize, &mut [u8; EMBEDDING_LEN]),
    ) -> (Vec<usize>, Vec<usize>) {
        let (mut found, mut damaged, mut fetched) = (Vec::new(), Vec::new(), [0; EMBEDDING_LEN]);
        dispatch!(Level::new(), _ => for (at, &slot) in passed.iter().enumerate() {
            // Scattered embeddings arrive sooner if several are asked for together.
            if at % READ_AHEAD == 0 {
                let ahead = passed[at..].iter().take(READ_AHEAD).filter_map(|&slot| self.embedding(slot));
                let lines = ahead.flat_map(|embedding| embedding.iter().step_by(CACHE_LINE));
                std::hint::black_box(lines.fold(0, |any, byte| any | byte));
            }
            if self.signs_only {
                fetch(slot, &mut fetched);
            }
            let embedding = self.embedding(slot).unwrap_or(&fetched);
            if signs(embedding) == *self.signs(slot) {
                found.push((scaled_cosine(embedding, probe), slot));
            } else {
                damaged.push(slot);
            }
        });
        found.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        (found.into_iter().take(count).map(|(_, slot)| slot).collect(), damaged)
    }

    fn put(&mut self, column: Column, slot: usize, bytes: &[u8]) {
        self.block_mut(slot)[column.offset(slot)..][..column.width].copy_from_slice(bytes);
    }

    fn block_mut(&mut self, slot: usize) -> &mut [u8] {
        if slot / SLOTS == self.blocks.len() {
            self.blocks.push(vec![0; if self.signs_only { SIGNS } else { EMBEDDINGS }.end()]);
        }
        &mut self.blocks[slot / SLOTS]
    }
}

/// The cosine, times the probe's length.
#[inline(always)]
fn scaled_cosine(embedding: &[u8; EMBEDDING_LEN], probe: &Embedding) -> f32 {
    let (mut dot, mut squares) = (0, 0);
    for (&value, &other) in embedding.iter().zip(probe) {
        let value = i32::from(value.cast_signed());
        dot += value * i32::from(other);
        squares += value * value;
    }
    dot as f32 / (squares.max(1) as f32).sqrt()
}
