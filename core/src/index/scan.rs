//! The Hamming prefilter, which finds the likely neighbours of a probe from an eighth of the embeddings' bytes.

use fearless_simd::{Level, dispatch};

use super::block::{Bits, KEYS, SIGNS, SLOTS, VACANT, bits};
use crate::template::{EMBEDDING_LEN, Embedding};

/// The prefilter passes one entry in this many, and never fewer than `FEWEST_PASSED`.
const PASSED_ONE_IN: usize = 128;
const FEWEST_PASSED: usize = 2048;
/// Only the signs of the probe's largest values count: the others flip between impressions.
const COUNTED_SIGNS: usize = 280;

/// How many of so many `slots` must pass for them to hold a probe's `count` nearest neighbours.
pub fn to_pass(slots: usize, count: usize) -> usize {
    (slots / PASSED_ONE_IN).max(FEWEST_PASSED).max(count.saturating_mul(8))
}

/// The `wanted` slots, of the first so many `slots`, whose signs agree best with the probe's.
pub fn prefilter(blocks: &[Vec<u8>], slots: usize, probe: &Embedding, wanted: usize) -> Vec<usize> {
    let mut sizes = probe.map(i8::unsigned_abs);
    let least = *sizes.select_nth_unstable(EMBEDDING_LEN - COUNTED_SIGNS).1;
    let signs = words(&bits(probe, i8::is_positive));
    let counted = words(&bits(probe, |value| value.unsigned_abs() >= least.max(1)));
    let mut nearest = Nearest::new(wanted);
    dispatch!(Level::new(), _ => for (first, block) in (0..slots).step_by(SLOTS).zip(blocks) {
        let others = block[KEYS.end()..SIGNS.end()].as_chunks().0;
        for (slot, other) in (first..slots).zip(others) {
            // Left to itself the compiler spreads entries over lanes, and gathers at a fifth of the speed.
            let (other, mut differing) = (words(std::hint::black_box(other)), 0);
            for word in 0..other.len() {
                differing += ((other[word] ^ signs[word]) & counted[word]).count_ones() as usize;
            }
            if differing <= nearest.limit && u64::from_le_bytes(*KEYS.of(block, slot)) != VACANT {
                nearest.add(slot, differing);
            }
        }
    });
    nearest.into_slots()
}

#[inline(always)]
fn words(bits: &Bits) -> [u64; EMBEDDING_LEN / 64] {
    std::array::from_fn(|word| u64::from_le_bytes(bits.as_chunks().0[word]))
}

/// Selection in one pass: the nearest slots so far, with all that tie with the last of them.
struct Nearest {
    wanted: usize,
    /// The least distance that lets `wanted` of them through.
    limit: usize,
    /// Each that was within the limit when it came, with its distance.
    met: Vec<(usize, usize)>,
    /// Those at each distance, and those within the limit.
    counts: [usize; EMBEDDING_LEN + 1],
    within: usize,
}

impl Nearest {
    fn new(wanted: usize) -> Self {
        Self { wanted: wanted.max(1), limit: EMBEDDING_LEN, met: Vec::new(), counts: [0; _], within: 0 }
    }

    #[inline(never)]
    fn add(&mut self, slot: usize, distance: usize) {
        self.met.push((slot, distance));
        self.counts[distance] += 1;
        self.within += 1;
        while self.within - self.counts[self.limit] >= self.wanted {
            self.within -= self.counts[self.limit];
            self.limit -= 1;
        }
    }

    fn into_slots(self) -> Vec<usize> {
        self.met.iter().filter(|(_, distance)| *distance <= self.limit).map(|&(slot, _)| slot).collect()
    }
}
