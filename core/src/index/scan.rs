//! The Hamming prefilter, which finds the likely neighbours of a probe from an eighth of the embeddings' bytes.

use fearless_simd::{Level, dispatch};

use super::block::{Bits, KEYS, SIGNS, SLOTS, VACANT, bits};
use crate::template::{EMBEDDING_LEN, Embedding};

/// The prefilter passes one entry in this many, and never fewer than `FEWEST_PASSED`.
const PASSED_ONE_IN: usize = 128;
const FEWEST_PASSED: usize = 2048;
/// Only the signs of the probe's largest values count: the others flip between impressions.
const COUNTED_SIGNS: usize = 280;
/// The distance of a vacant slot, past any that an entry can have.
const NEVER: u16 = EMBEDDING_LEN as u16 + 1;

/// How many of so many `slots` must pass for them to hold a probe's `count` nearest neighbours.
pub fn to_pass(slots: usize, count: usize) -> usize {
    (slots / PASSED_ONE_IN).max(FEWEST_PASSED).max(count.saturating_mul(8))
}

/// The `wanted` slots, of the first so many `slots`, whose signs agree best with the probe's.
pub fn prefilter(blocks: &[Vec<u8>], slots: usize, probe: &Embedding, wanted: usize) -> Vec<usize> {
    let blocks = &blocks[..slots.div_ceil(SLOTS)];
    let mut distances = dispatch!(Level::new(), _ => hamming_distances(blocks, probe));
    distances.truncate(slots);
    let limit = limit(&distances, wanted);
    (0..distances.len()).filter(|&slot| distances[slot] <= limit).collect()
}

/// For each slot, how many of the counted signs differ from the probe's.
#[inline(always)]
fn hamming_distances(blocks: &[Vec<u8>], probe: &Embedding) -> Vec<u16> {
    let mut sizes = probe.map(i8::unsigned_abs);
    let least = *sizes.select_nth_unstable(EMBEDDING_LEN - COUNTED_SIGNS).1;
    let signs = words(&bits(probe, i8::is_positive));
    let counted = words(&bits(probe, |value| value.unsigned_abs() >= least.max(1)));
    let mut all = vec![NEVER; blocks.len() * SLOTS];
    for (block, results) in blocks.iter().zip(all.chunks_exact_mut(SLOTS)) {
        let (keys, others) = block[..SIGNS.end()].split_at(KEYS.end());
        for ((result, other), &key) in results.iter_mut().zip(others.as_chunks().0).zip(keys.as_chunks().0) {
            // Left to itself the compiler spreads entries over lanes, and gathers at a fifth of the speed.
            let (other, mut differing) = (words(std::hint::black_box(other)), 0);
            for word in 0..other.len() {
                differing += ((other[word] ^ signs[word]) & counted[word]).count_ones();
            }
            *result = if u64::from_le_bytes(key) == VACANT { NEVER } else { differing as u16 };
        }
    }
    all
}

#[inline(always)]
fn words(bits: &Bits) -> [u64; EMBEDDING_LEN / 64] {
    std::array::from_fn(|word| u64::from_le_bytes(bits.as_chunks().0[word]))
}

/// The least distance that lets `wanted` entries through.
fn limit(distances: &[u16], wanted: usize) -> u16 {
    let mut counts = [0; NEVER as usize + 1];
    distances.iter().for_each(|&distance| counts[usize::from(distance)] += 1);
    let mut through = 0;
    let enough = |&limit: &u16| {
        through += counts[usize::from(limit)];
        through >= wanted
    };
    (0..NEVER).find(enough).unwrap_or(NEVER - 1)
}
