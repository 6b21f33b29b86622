//! The Hamming prefilter, which finds the likely neighbours of a probe from an eighth of the embeddings' bytes.

use fearless_simd::{Level, dispatch};

use super::block::{Bits, KEYS, SIGNS, SLOTS, VACANT, bits};
use crate::template::{EMBEDDING_LEN, Embedding};

/// The prefilter passes one entry in this many, and never fewer than `FEWEST_PASSED`.
const PASSED_ONE_IN: usize = 128;
const FEWEST_PASSED: usize = 2048;
/// Only the signs of the probe's largest values count: the others flip between impressions.
const COUNTED_SIGNS: usize = 280;

pub const WORDS: usize = EMBEDDING_LEN / 64;

/// Of the first so many `slots`, those whose signs agree best with the probe's: enough to hold its
/// `count` nearest neighbours.
pub fn prefilter(blocks: &[Vec<u8>], slots: usize, probe: &Embedding, count: usize) -> Vec<usize> {
    let wanted = (slots / PASSED_ONE_IN).max(FEWEST_PASSED).max(count.saturating_mul(8));
    let [signs, counted] = counted_signs(probe);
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

/// The probe's signs, and which of them count.
pub fn counted_signs(probe: &Embedding) -> [[u64; WORDS]; 2] {
    let mut sizes = probe.map(i8::unsigned_abs);
    let least = *sizes.select_nth_unstable(EMBEDDING_LEN - COUNTED_SIGNS).1;
    [words(&bits(probe, i8::is_positive)), words(&bits(probe, |value| value.unsigned_abs() >= least.max(1)))]
}

#[inline(always)]
pub fn words(bits: &Bits) -> [u64; WORDS] {
    std::array::from_fn(|word| u64::from_le_bytes(bits.as_chunks().0[word]))
}

/// Selection in one pass: the nearest slots so far, with all that tie with the last of them.
pub struct Nearest {
    wanted: usize,
    /// The least distance that lets `wanted` of them through.
    pub limit: usize,
    /// Each that was within the limit when it came, with its distance.
    met: Vec<(usize, usize)>,
    /// Those at each distance, and those within the limit.
    counts: [usize; EMBEDDING_LEN + 1],
    within: usize,
}

impl Nearest {
    pub fn new(wanted: usize) -> Self {
        Self { wanted: wanted.max(1), limit: EMBEDDING_LEN, met: Vec::new(), counts: [0; _], within: 0 }
    }

    #[inline(never)]
    pub fn add(&mut self, slot: usize, distance: usize) {
        self.met.push((slot, distance));
        self.counts[distance] += 1;
        self.within += 1;
        while self.within - self.counts[self.limit] >= self.wanted {
            self.within -= self.counts[self.limit];
            self.limit -= 1;
        }
    }

    pub fn into_slots(self) -> Vec<usize> {
        self.met.iter().filter(|(_, distance)| *distance <= self.limit).map(|&(slot, _)| slot).collect()
    }
}
