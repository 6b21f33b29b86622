//! Measuring a model on labelled prints, by comparing every pair of them once.

mod alteration;
mod detection;
mod metrics;
mod nbis;
mod trials;

use rayon::prelude::*;
use ridgeprint::Template;

pub use detection::Detection;
#[cfg(test)]
pub use detection::agreeing;
pub use metrics::{REFUSED, Tradeoff};
pub use nbis::Minutiae;
pub use trials::{Trial, Trials};

/// A print whose finger is known.
pub struct Labelled<T = Template> {
    pub finger: usize,
    /// `None` if the print was refused.
    pub template: Option<T>,
}

/// One measure of every pair in a set of prints.
pub struct PairScores {
    fingers: Vec<usize>,
    /// Row `i` holds print `i` against each earlier print.
    rows: Vec<Vec<f32>>,
}

impl PairScores {
    pub fn measure<T: Sync>(prints: &[Labelled<T>], measure: impl Fn(&T, &T) -> f32 + Sync) -> Self {
        Self::across(prints, prints, measure)
    }

    /// The same pairs, with the later print of each taken from `prints` and the earlier one from
    /// `references`, which are other versions of the same prints.
    pub fn across<T: Sync>(
        prints: &[Labelled<T>],
        references: &[Labelled<T>],
        measure: impl Fn(&T, &T) -> f32 + Sync,
    ) -> Self {
        let pair = |a: &Labelled<T>, b: &Labelled<T>| match (&a.template, &b.template) {
            (Some(a), Some(b)) => measure(a, b),
            _ => REFUSED,
        };
        let row = |(index, a)| references[..index].iter().map(|b| pair(a, b)).collect();
        Self {
            fingers: prints.iter().map(|print| print.finger).collect(),
            rows: prints.par_iter().enumerate().map(row).collect(),
        }
    }

    fn of_kind(&self, genuine: bool) -> Vec<f32> {
        let rows = self.rows.iter().zip(&self.fingers);
        let pairs = rows
            .flat_map(|(row, a)| row.iter().zip(&self.fingers).filter(move |&(_, b)| (a == b) == genuine));
        pairs.map(|(&score, _)| score).collect()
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

    /// The share of prints whose finger is among the `k` best, when each finger's first
    /// impression is enrolled and the others are searched for. A tie counts against the mate.
    pub fn rank_rate(&self, k: usize) -> f64 {
        let score = |a: usize, b: usize| self.rows[a.max(b)][a.min(b)];
        let first = |print: usize| {
            self.fingers.iter().position(|&finger| finger == self.fingers[print]).unwrap_or(print)
        };
        let (gallery, probes): (Vec<usize>, Vec<usize>) =
            (0..self.fingers.len()).partition(|&print| first(print) == print);
        let found = |&&probe: &&usize| {
            let mate = score(probe, first(probe));
            mate != REFUSED && gallery.iter().filter(|&&entry| score(probe, entry) >= mate).count() <= k
        };
        probes.iter().filter(found).count() as f64 / probes.len().max(1) as f64
    }
}
