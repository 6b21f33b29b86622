//! The part of a gallery that a scan reads, in columns so that each pass touches only its own.

use crate::template::{EMBEDDING_LEN, Embedding};

/// Entries in a block.
pub const SLOTS: usize = 1024;
/// The key of a slot that holds no entry.
pub const VACANT: u64 = 0;

/// One bit for each value of an embedding, the lowest bit first.
pub type Bits = [u8; EMBEDDING_LEN / 8];

/// One of a block's columns.
#[derive(Clone, Copy)]
pub struct Column {
    start: usize,
    /// The bytes of each slot.
    pub width: usize,
}

pub const KEYS: Column = Column { start: 0, width: size_of::<u64>() };
pub const SIGNS: Column = Column { start: KEYS.end(), width: size_of::<Bits>() };
pub const EMBEDDINGS: Column = Column { start: SIGNS.end(), width: EMBEDDING_LEN };

impl Column {
    /// A column that follows this one.
    pub const fn then(self, width: usize) -> Self {
        Self { start: self.end(), width }
    }

    /// Where the column ends in its block.
    pub const fn end(self) -> usize {
        self.start + SLOTS * self.width
    }

    /// Where a slot's bytes start in its block.
    pub const fn offset(self, slot: usize) -> usize {
        self.start + slot % SLOTS * self.width
    }

    /// The bytes of `slot`, in its `block`.
    #[inline(always)]
    pub fn of<const WIDTH: usize>(self, block: &[u8], slot: usize) -> &[u8; WIDTH] {
        block[self.offset(slot)..][..self.width].try_into().expect("the caller knows the column's width")
    }
}

pub fn bits(embedding: &Embedding, test: impl Fn(i8) -> bool) -> Bits {
    let (eights, _) = embedding.as_chunks::<8>();
    std::array::from_fn(|byte| eights[byte].iter().rfold(0, |bits, &value| bits << 1 | u8::from(test(value))))
}

/// Which of a stored embedding's values are above zero. A search checks thousands of embeddings
/// against their signs, so this works on eight values at a time.
#[inline(always)]
pub fn signs(embedding: &[u8; EMBEDDING_LEN]) -> Bits {
    const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    // Multiplying by this gathers the lowest bit of each byte in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut signs = [0; _];
    for (byte, eight) in signs.iter_mut().zip(embedding.as_chunks().0) {
        let values = u64::from_le_bytes(*eight);
        let positive = ((values & LOW) + LOW) & !values & !LOW;
        *byte = ((positive >> 7).wrapping_mul(GATHER) >> 56) as u8;
    }
    signs
}
