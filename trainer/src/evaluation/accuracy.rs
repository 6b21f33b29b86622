//! A matcher's headline rates on a set, and how far other fingers might have moved them.

use rayon::prelude::*;
use serde::Serialize;

use super::{PairScores, Tradeoff};
use crate::random::Random;

const RESAMPLINGS: u64 = 200;

/// Rates from 0 to 1, or something about each of them.
#[derive(Clone, Copy, Serialize)]
pub struct Accuracy<T = f64> {
    pub eer: T,
    #[serde(rename = "fnmr_at_fmr_1e-2")]
    pub fnmr_at_percent: T,
    #[serde(rename = "fnmr_at_fmr_1e-3")]
    pub fnmr_at_permille: T,
    #[serde(rename = "fnmr_at_fmr_1e-4")]
    pub fnmr_at_ten_thousandth: T,
    pub rank_1: T,
    pub rank_5: T,
}

impl<T> Accuracy<T> {
    pub const NAMES: [&str; 6] = ["EER", "FNMR at 1%", "at 0.1%", "at 0.01%", "Rank 1", "Rank 5"];

    fn from_array(
        [eer, fnmr_at_percent, fnmr_at_permille, fnmr_at_ten_thousandth, rank_1, rank_5]: [T; 6],
    ) -> Self {
        Self { eer, fnmr_at_percent, fnmr_at_permille, fnmr_at_ten_thousandth, rank_1, rank_5 }
    }

    pub fn into_array(self) -> [T; 6] {
        [
            self.eer,
            self.fnmr_at_percent,
            self.fnmr_at_permille,
            self.fnmr_at_ten_thousandth,
            self.rank_1,
            self.rank_5,
        ]
    }
}

#[derive(Clone, Serialize)]
pub struct Estimate {
    #[serde(flatten)]
    pub rates: Accuracy,
    /// The range that holds each rate in 95% of sets of as many fingers, drawn from these with
    /// replacement. Pairs share prints, so resampling pairs would give too narrow a one.
    pub intervals: Accuracy<[f64; 2]>,
    #[serde(skip)]
    resampled: Vec<[f64; 6]>,
}

impl Estimate {
    /// `None` unless the set has pairs of both kinds. Each set's `seed` should be its own.
    pub fn of(scores: &PairScores, seed: u64) -> Option<Self> {
        let mut rising: Vec<_> =
            scores.pairs().map(|pair| (pair.score, pair.fingers.map(|finger| finger as u32))).collect();
        rising.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (ranks, count) = (scores.ranks(), scores.finger_count());
        let rates = |copies: &[u64]| {
            let tradeoff = Tradeoff::of_rising(rising.iter().map(|&(score, fingers)| {
                let [a, b] = fingers.map(|finger| copies[finger as usize]);
                if fingers[0] == fingers[1] { (score, true, a) } else { (score, false, a * b) }
            }))?;
            let within = |k| {
                ranks.iter().filter(|(_, rank)| *rank <= k).map(|&(finger, _)| copies[finger]).sum::<u64>()
            };
            let [percent, permille, rarest] = [1e-2, 1e-3, 1e-4].map(|fmr| tradeoff.fnmr_at(fmr));
            let [first, fifth] = [1, 5].map(|k| within(k) as f64 / within(usize::MAX) as f64);
            Some([tradeoff.equal_error_rate(), percent, permille, rarest, first, fifth])
        };
        let observed = rates(&vec![1; count])?;
        let resample = |draw| {
            let mut random = Random::keyed(&[seed, draw]);
            // A draw that lacks pairs of one kind is made again.
            loop {
                let mut copies = vec![0; count];
                (0..count).for_each(|_| copies[random.below(count)] += 1);
                if let Some(rates) = rates(&copies) {
                    return rates;
                }
            }
        };
        Some(Self::new(observed, (0..RESAMPLINGS).into_par_iter().map(resample).collect()))
    }

    /// The mean of several sets, each counting alike.
    pub fn mean(sets: &[&Self]) -> Self {
        let mean = |of: &dyn Fn(&Self) -> [f64; 6]| {
            std::array::from_fn(|rate| sets.iter().map(|set| of(set)[rate]).sum::<f64>() / sets.len() as f64)
        };
        let resampled = (0..RESAMPLINGS as usize).map(|draw| mean(&|set| set.resampled[draw]));
        Self::new(mean(&|set| set.rates.into_array()), resampled.collect())
    }

    fn new(observed: [f64; 6], resampled: Vec<[f64; 6]>) -> Self {
        let interval = |rate: usize| {
            let mut values: Vec<f64> = resampled.iter().map(|draw| draw[rate]).collect();
            values.sort_by(f64::total_cmp);
            let tail = values.len() / 40;
            [values[tail], values[values.len() - 1 - tail]]
        };
        let intervals = Accuracy::from_array(std::array::from_fn(interval));
        Self { rates: Accuracy::from_array(observed), intervals, resampled }
    }
}
