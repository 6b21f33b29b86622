//! The part of a gallery that a scan reads, in columns so that each pass touches only its own.

use crate::template::EMBEDDING_LEN;

/// Entries in a block.
pub const SLOTS: usize = 1024;
/// The key of a slot whose entry was removed.
pub const VACANT: u64 = 0;

const KEY_BYTES: usize = 8;
const SIGN_BYTES: usize = EMBEDDING_LEN / 8;
const SIGNS_AT: usize = SLOTS * KEY_BYTES;
const EMBEDDINGS_AT: usize = SIGNS_AT + SLOTS * SIGN_BYTES;
pub const BLOCK_BYTES: usize = EMBEDDINGS_AT + SLOTS * EMBEDDING_LEN;

/// One bit for each value of an embedding.
pub type Bits = [u8; SIGN_BYTES];

/// The slots in use of one block.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    keys: &'a [[u8; KEY_BYTES]],
    /// Which of each embedding's values are above zero.
    pub signs: &'a [Bits],
    pub embeddings: &'a [[u8; EMBEDDING_LEN]],
}

impl<'a> Block<'a> {
    /// The block at the start of `bytes`, of which `used` slots, or all, have been filled.
    pub fn new(bytes: &'a [u8], used: usize) -> Self {
        let used = used.min(SLOTS);
        Self {
            keys: &bytes.as_chunks().0[..used],
            signs: &bytes[SIGNS_AT..].as_chunks().0[..used],
            embeddings: &bytes[EMBEDDINGS_AT..].as_chunks().0[..used],
        }
    }

    pub fn key(self, slot: usize) -> u64 {
        u64::from_le_bytes(self.keys[slot])
    }

    pub fn keys(self) -> impl Iterator<Item = u64> + use<'a> {
        self.keys.iter().copied().map(u64::from_le_bytes)
    }
}

pub fn bits(embedding: &[i8; EMBEDDING_LEN], test: impl Fn(i8) -> bool) -> Bits {
    let (eights, _) = embedding.as_chunks::<8>();
    std::array::from_fn(|byte| eights[byte].iter().rfold(0, |bits, &value| bits << 1 | u8::from(test(value))))
}

/// Bytes for each column, with where in a block they go.
pub type Columns = [(usize, Vec<u8>); 3];

/// What puts keys and their embeddings in the slots from `first`, which must lie in one block.
pub fn columns<'a>(first: usize, entries: impl Iterator<Item = (u64, &'a [i8; EMBEDDING_LEN])>) -> Columns {
    let (mut keys, mut signs, mut embeddings) = (Vec::new(), Vec::new(), Vec::new());
    for (key, embedding) in entries {
        keys.extend(key.to_le_bytes());
        signs.extend(bits(embedding, i8::is_positive));
        embeddings.extend(embedding.map(i8::cast_unsigned));
    }
    let first = first % SLOTS;
    [
        (first * KEY_BYTES, keys),
        (SIGNS_AT + first * SIGN_BYTES, signs),
        (EMBEDDINGS_AT + first * EMBEDDING_LEN, embeddings),
    ]
}

/// What leaves no trace of the entry in `slot`.
pub fn erased(slot: usize) -> Columns {
    columns(slot, [(VACANT, &[0; EMBEDDING_LEN])].into_iter())
}
