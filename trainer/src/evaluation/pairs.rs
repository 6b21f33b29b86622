//! Which pairs of a set are compared, and what they scored.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;

use super::{Labelled, REFUSED, Tradeoff};

/// The pairs that count towards the error rates.
#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    /// Every pair, once
    AllPairs,
    /// Every genuine pair, and impostor pairs among first impressions
    Fvc,
    /// Each later impression against every first one
    Sd4,
}

/// Two prints, by their places in the set.
#[derive(Clone, Copy)]
pub struct Pair {
    pub prints: [usize; 2],
    pub fingers: [usize; 2],
    pub score: f32,
}

impl Pair {
    pub fn is_genuine(&self) -> bool {
        self.fingers[0] == self.fingers[1]
    }
}

/// One measure of the pairs in a set of prints.
pub struct PairScores {
    protocol: Protocol,
    fingers: Vec<usize>,
    /// For each print, its finger's first impression.
    firsts: Vec<usize>,
    /// Row `i` holds print `i` against each earlier print.
    rows: Vec<Vec<f32>>,
}

impl PairScores {
    /// All pairs.
    pub fn measure<T: Sync>(prints: &[Labelled<T>], measure: impl Fn(&T, &T) -> f32 + Sync) -> Self {
        Self::under(Protocol::AllPairs, prints, prints, measure)
    }

    /// The pairs of `protocol`, and those that ranks need. The later print of each is taken from
    /// `prints`, and the earlier from `references`, which are the same prints or other versions of them.
    pub fn under<T: Sync>(
        protocol: Protocol,
        prints: &[Labelled<T>],
        references: &[Labelled<T>],
        measure: impl Fn(&T, &T) -> f32 + Sync,
    ) -> Self {
        let fingers: Vec<usize> = prints.iter().map(|print| print.finger).collect();
        let mut seen = HashMap::new();
        let firsts =
            fingers.iter().enumerate().map(|(print, finger)| *seen.entry(finger).or_insert(print)).collect();
        let set = Self { protocol, firsts, fingers, rows: Vec::new() };
        let score = |a: usize, b: usize| match (&prints[a].template, &references[b].template) {
            (Some(first), Some(second)) if set.counts(a, b) || set.is_first(a) != set.is_first(b) => {
                measure(first, second)
            }
            _ => REFUSED,
        };
        let rows = (0..prints.len()).into_par_iter().map(|a| (0..a).map(|b| score(a, b)).collect()).collect();
        Self { rows, ..set }
    }

    fn is_first(&self, print: usize) -> bool {
        self.firsts[print] == print
    }

    fn counts(&self, a: usize, b: usize) -> bool {
        match self.protocol {
            Protocol::AllPairs => true,
            Protocol::Fvc => self.fingers[a] == self.fingers[b] || self.is_first(a) && self.is_first(b),
            Protocol::Sd4 => self.is_first(a) != self.is_first(b),
        }
    }

    /// The pairs that count.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        let all = self
            .rows
            .iter()
            .enumerate()
            .flat_map(|(a, row)| (0..).zip(row).map(move |(b, &score)| (a, b, score)));
        all.filter(|&(a, b, _)| self.counts(a, b)).map(|(a, b, score)| Pair {
            prints: [b, a],
            fingers: [self.fingers[b], self.fingers[a]],
            score,
        })
    }

    /// The pairs that count and that `print` is in, each with that print first.
    pub fn pairs_of(&self, print: usize) -> impl Iterator<Item = Pair> {
        let others =
            (0..self.fingers.len()).filter(move |&other| other != print && self.counts(print, other));
        others.map(move |other| Pair {
            prints: [print, other],
            fingers: [self.fingers[print], self.fingers[other]],
            score: self.rows[print.max(other)][print.min(other)],
        })
    }

    /// These scores as if each of `prints` had been refused.
    pub fn without(mut self, prints: impl IntoIterator<Item = usize>) -> Self {
        for print in prints {
            self.rows[print].fill(REFUSED);
            self.rows[print + 1..].iter_mut().for_each(|row| row[print] = REFUSED);
        }
        self
    }

    pub fn print_count(&self) -> usize {
        self.fingers.len()
    }

    pub fn finger(&self, print: usize) -> usize {
        self.fingers[print]
    }

    /// One more than the highest finger's number.
    pub fn finger_count(&self) -> usize {
        self.fingers.iter().max().map_or(0, |last| last + 1)
    }

    fn of_kind(&self, genuine: bool) -> Vec<f32> {
        self.pairs().filter(|pair| pair.is_genuine() == genuine).map(|pair| pair.score).collect()
    }

    pub fn genuine(&self) -> Vec<f32> {
        self.of_kind(true)
    }

    pub fn impostor(&self) -> Vec<f32> {
        self.of_kind(false)
    }

    /// The impostor pairs that were compared, as a calibration wants them.
    pub fn compared_impostors(&self) -> Vec<f32> {
        self.impostor().into_iter().filter(|&score| score != REFUSED).collect()
    }

    pub fn tradeoff(&self) -> Option<Tradeoff> {
        Tradeoff::new(self.genuine(), self.impostor())
    }

    /// For each later impression, the scores of its own finger's first impression and of the best other's.
    pub fn searches(&self) -> Vec<(f32, f32)> {
        let (gallery, probes) = self.gallery_and_probes();
        let search = |probe: usize| {
            let others = gallery.iter().filter(|&&entry| entry != self.firsts[probe]);
            (
                self.score(probe, self.firsts[probe]),
                others.map(|&entry| self.score(probe, entry)).fold(REFUSED, f32::max),
            )
        };
        probes.into_iter().map(search).collect()
    }

    fn gallery_and_probes(&self) -> (Vec<usize>, Vec<usize>) {
        (0..self.fingers.len()).partition(|&print| self.is_first(print))
    }

    /// Of two different prints; [`REFUSED`] if they were not compared.
    pub fn score(&self, a: usize, b: usize) -> f32 {
        self.rows[a.max(b)][a.min(b)]
    }

    /// Each later impression's finger, and its rank when the first impressions are searched. A tie
    /// counts against the mate, and a refused mate is never found.
    pub fn ranks(&self) -> Vec<(usize, usize)> {
        let (gallery, probes) = self.gallery_and_probes();
        let rank = |probe: usize| match self.score(probe, self.firsts[probe]) {
            REFUSED => usize::MAX,
            mate => gallery.iter().filter(|&&entry| self.score(probe, entry) >= mate).count(),
        };
        probes.into_iter().map(|probe| (self.fingers[probe], rank(probe))).collect()
    }
}
