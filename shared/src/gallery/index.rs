//! Embeddings in memory, for callers that keep the templates themselves.

use super::block::{self, BLOCK_BYTES, Block, Columns, SLOTS};
use super::scan;
use crate::Template;
use crate::template::EMBEDDING_LEN;

/// The key of every entry here, which is known by its slot alone.
const OCCUPIED: u64 = 1;

/// The embeddings of one model's templates, each in a numbered slot.
#[derive(Default)]
pub struct Index {
    blocks: Vec<Vec<u8>>,
    slots: usize,
}

impl Index {
    /// Adds a [quantised embedding](Template::quantised_embedding), and returns its slot.
    pub fn add(&mut self, embedding: &[i8; EMBEDDING_LEN]) -> usize {
        let slot = self.slots;
        self.overwrite(slot, &block::columns(slot, [(OCCUPIED, embedding)].into_iter()));
        self.slots += 1;
        slot
    }

    /// Erases a slot, which is not used again.
    pub fn remove(&mut self, slot: usize) {
        if slot < self.slots {
            self.overwrite(slot, &block::erased(slot));
        }
    }

    /// The slots of the `count` embeddings nearest to the probe's, the nearest first.
    pub fn shortlist(&self, probe: &Template, count: usize) -> Vec<usize> {
        let block = |(number, bytes)| Block::new(bytes, self.slots - number * SLOTS);
        let blocks: Vec<_> = self.blocks.iter().map(Vec::as_slice).enumerate().map(block).collect();
        scan::nearest(&blocks, probe.quantised_embedding(), count)
    }

    /// An index of `slots` slots, whose blocks `read` fills by their number.
    pub(super) fn load(
        slots: usize,
        read: impl Fn(usize, &mut [u8]) -> std::io::Result<()>,
    ) -> std::io::Result<Self> {
        let block = |number| {
            let mut bytes = vec![0; BLOCK_BYTES];
            read(number, &mut bytes).map(|()| bytes)
        };
        Ok(Self { blocks: (0..slots.div_ceil(SLOTS)).map(block).collect::<Result<_, _>>()?, slots })
    }

    pub(super) fn block(&self, number: usize) -> &[u8] {
        &self.blocks[number]
    }

    pub(super) fn overwrite(&mut self, slot: usize, columns: &Columns) {
        if slot / SLOTS == self.blocks.len() {
            self.blocks.push(vec![0; BLOCK_BYTES]);
        }
        for (offset, bytes) in columns {
            self.blocks[slot / SLOTS][*offset..][..bytes.len()].copy_from_slice(bytes);
        }
    }
}
