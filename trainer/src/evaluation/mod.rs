//! Measuring a model on labelled prints, by comparing every pair of them once.

mod alteration;
mod detection;
mod metrics;
mod trials;

use rayon::prelude::*;
use ridgeprint::Template;

pub use detection::Detection;
#[cfg(test)]
pub use detection::agreeing;
pub use metrics::{REFUSED, Tradeoff};
pub use trials::{Trial, Trials};

use crate::random::Random;

const RESAMPLINGS: u64 = 200;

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

    /// Each pair's two fingers and its score.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize, f32)> {
        let rows = self.rows.iter().zip(&self.fingers);
        rows.flat_map(|(row, &a)| row.iter().zip(&self.fingers).map(move |(&score, &b)| (a, b, score)))
    }

    fn of_kind(&self, genuine: bool) -> Vec<f32> {
        self.pairs().filter(|(a, b, _)| (a == b) == genuine).map(|(_, _, score)| score).collect()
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

    /// The range that holds the equal error rate in 95% of sets of as many fingers, drawn from
    /// these with replacement. Pairs share prints, so resampling pairs would give too narrow a one.
    pub fn eer_interval(&self) -> Option<[f64; 2]> {
        let count = self.fingers.iter().max()? + 1;
        let resampled = |draw| {
            let (mut random, mut copies) = (Random::keyed(&[draw]), vec![0; count]);
            (0..count).for_each(|_| copies[random.below(count)] += 1);
            let (mut genuine, mut impostor) = (Vec::new(), Vec::new());
            for (a, b, score) in self.pairs() {
                let (kind, times) =
                    if a == b { (&mut genuine, copies[a]) } else { (&mut impostor, copies[a] * copies[b]) };
                kind.extend(std::iter::repeat_n(score, times));
            }
            Some(Tradeoff::new(genuine, impostor)?.equal_error_rate())
        };
        let mut rates: Vec<f64> = (0..RESAMPLINGS).into_par_iter().filter_map(resampled).collect();
        rates.sort_by(f64::total_cmp);
        let tail = rates.len() / 40;
        Some([*rates.get(tail)?, rates[rates.len() - 1 - tail]])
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
