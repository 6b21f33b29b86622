//! The Hamming prefilter for all pairs of a store. Its signs are transposed, a word of many slots
//! after another, so that a vector holds several slots' distances and none must be summed across it.

use fearless_simd::{Level, dispatch};

use super::block::bits;
use super::scan::{Nearest, WORDS, counted_signs, words};
use crate::template::Embedding;

const GROUP: usize = 32;

/// The signs of embeddings, in slots that are filled in order.
#[derive(Default)]
pub struct SignColumns {
    groups: Vec<[[u64; GROUP]; WORDS]>,
    slots: usize,
}

impl SignColumns {
    pub fn push(&mut self, embedding: &Embedding) {
        self.groups.resize(self.slots / GROUP + 1, [[0; GROUP]; WORDS]);
        for (column, word) in
            self.groups[self.slots / GROUP].iter_mut().zip(words(&bits(embedding, i8::is_positive)))
        {
            column[self.slots % GROUP] = word;
        }
        self.slots += 1;
    }

    /// The `wanted` slots before `end` whose signs agree best with the probe's.
    pub fn prefilter(&self, end: usize, probe: &Embedding, wanted: usize) -> Vec<usize> {
        let ([signs, counted], mut nearest) = (counted_signs(probe), Nearest::new(wanted));
        dispatch!(Level::new(), _ => for (group, first) in self.groups.iter().zip((0..end).step_by(GROUP)) {
            let mut distances = [0; GROUP];
            for word in 0..WORDS {
                for (distance, other) in distances.iter_mut().zip(&group[word]) {
                    *distance += ((other ^ signs[word]) & counted[word]).count_ones() as usize;
                }
            }
            // A bit for each slot that is within the limit, so that the others cost no branch.
            let mut near = 0u32;
            for (at, &distance) in distances.iter().enumerate() {
                near |= u32::from(distance <= nearest.limit) << at;
            }
            while near != 0 {
                let at = near.trailing_zeros() as usize;
                if first + at < end && distances[at] <= nearest.limit {
                    nearest.add(first + at, distances[at]);
                }
                near &= near - 1;
            }
        });
        nearest.into_slots()
    }
}
