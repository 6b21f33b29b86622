//! Finding the embeddings nearest to a probe's, while reading an eighth of their bytes.

use fearless_simd::{Level, dispatch};

use super::block::{Bits, Block, SLOTS, VACANT, bits};
use crate::template::EMBEDDING_LEN;

/// Entries ranked by their cells, however few are asked for.
const FEWEST_RANKED: usize = 50;
/// The signs pass on one entry in this many, and never fewer than `FEWEST_SIFTED`.
const SIFTED_ONE_IN: usize = 128;
const FEWEST_SIFTED: usize = 2048;
/// Only the signs of the probe's largest values count: the others flip between impressions.
const COUNTED_SIGNS: usize = 280;
/// The disagreement of a vacant slot, past any that an entry can have.
const NEVER: u16 = EMBEDDING_LEN as u16 + 1;

/// How many entries to rank by their cells in order to find the `top` best.
pub fn shortlist_len(top: usize) -> usize {
    top.saturating_mul(2).max(FEWEST_RANKED)
}

/// The slots of about the `count` highest cosines with `probe`, the highest first.
pub fn nearest(blocks: &[Block], probe: &[i8; EMBEDDING_LEN], count: usize) -> Vec<usize> {
    let mut found = dispatch!(Level::new(), _ => sifted(blocks, probe, count));
    found.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    found.into_iter().take(count).map(|(_, slot)| slot).collect()
}

/// The slots whose signs agree best with the probe's, each with a value that rises with its cosine.
#[inline(always)]
fn sifted(blocks: &[Block], probe: &[i8; EMBEDDING_LEN], count: usize) -> Vec<(f32, usize)> {
    let disagreements = disagreements(blocks, probe);
    let wanted = (disagreements.len() / SIFTED_ONE_IN).max(FEWEST_SIFTED).max(count.saturating_mul(8));
    let limit = limit(&disagreements, wanted);
    let mut found = Vec::new();
    for (slot, &disagreement) in disagreements.iter().enumerate() {
        if disagreement <= limit {
            let (mut dot, mut squares) = (0, 0);
            for (&value, &other) in blocks[slot / SLOTS].embeddings[slot % SLOTS].iter().zip(probe) {
                let value = i32::from(value.cast_signed());
                dot += value * i32::from(other);
                squares += value * value;
            }
            found.push((dot as f32 / (squares.max(1) as f32).sqrt(), slot));
        }
    }
    found
}

/// For each slot, how many of the counted signs differ from the probe's.
#[inline(always)]
fn disagreements(blocks: &[Block], probe: &[i8; EMBEDDING_LEN]) -> Vec<u16> {
    let mut sizes = probe.map(i8::unsigned_abs);
    let least = *sizes.select_nth_unstable(EMBEDDING_LEN - COUNTED_SIGNS).1;
    let signs = words(&bits(probe, i8::is_positive));
    let counted = words(&bits(probe, |value| value.unsigned_abs() >= least.max(1)));
    let mut all = vec![NEVER; blocks.len() * SLOTS];
    for (block, results) in blocks.iter().zip(all.chunks_exact_mut(SLOTS)) {
        for ((result, other), key) in results.iter_mut().zip(block.signs).zip(block.keys()) {
            // Left to itself the compiler spreads entries over lanes, and gathers at a fifth of the speed.
            let (other, mut differing) = (words(std::hint::black_box(other)), 0);
            for word in 0..other.len() {
                differing += ((other[word] ^ signs[word]) & counted[word]).count_ones();
            }
            *result = if key == VACANT { NEVER } else { differing as u16 };
        }
    }
    all
}

#[inline(always)]
fn words(bits: &Bits) -> [u64; EMBEDDING_LEN / 64] {
    std::array::from_fn(|word| u64::from_le_bytes(bits.as_chunks().0[word]))
}

/// The least disagreement that lets `wanted` entries through.
fn limit(disagreements: &[u16], wanted: usize) -> u16 {
    let mut counts = [0; NEVER as usize + 1];
    disagreements.iter().for_each(|&disagreement| counts[usize::from(disagreement)] += 1);
    let mut through = 0;
    let enough = |&limit: &u16| {
        through += counts[usize::from(limit)];
        through >= wanted
    };
    (0..NEVER).find(enough).unwrap_or(NEVER - 1)
}
