//! The errors that a threshold makes, in verification and in identification.

use ridgeprint::Threshold;
use serde::Serialize;

use super::PairScores;

/// Rates from 0 to 1. In identification the first impressions are enrolled, and the others searched for.
#[derive(Clone, Copy, Serialize)]
pub struct Decisions {
    pub fmr_at_threshold: f64,
    pub fnmr_at_threshold: f64,
    /// False positive identifications: searches that find a match with their own finger left out.
    pub fpir_at_threshold: f64,
    /// False negative identifications: searches whose own finger is not first, or not a match.
    pub fnir_at_threshold: f64,
}

impl Decisions {
    /// `None` unless the set has pairs of both kinds.
    pub fn of(scores: &PairScores, threshold: Threshold) -> Option<Self> {
        let (fmr_at_threshold, fnmr_at_threshold) = scores.tradeoff()?.rates(threshold.score());
        let (searches, enrolled) = (scores.searches(), scores.finger_count());
        let share = |fails: &dyn Fn(f32, f32) -> bool| {
            searches.iter().filter(|&&(mate, impostor)| fails(mate, impostor)).count() as f64
                / searches.len() as f64
        };
        Some(Self {
            fmr_at_threshold,
            fnmr_at_threshold,
            fpir_at_threshold: share(&|_, impostor| impostor >= threshold.among(enrolled - 1).score()),
            fnir_at_threshold: share(&|mate, impostor| {
                mate <= impostor || mate < threshold.among(enrolled).score()
            }),
        })
    }

    /// With every set counting alike.
    pub fn mean(sets: &[Self]) -> Self {
        let mean = |rate: fn(&Self) -> f64| sets.iter().map(rate).sum::<f64>() / sets.len() as f64;
        Self {
            fmr_at_threshold: mean(|set| set.fmr_at_threshold),
            fnmr_at_threshold: mean(|set| set.fnmr_at_threshold),
            fpir_at_threshold: mean(|set| set.fpir_at_threshold),
            fnir_at_threshold: mean(|set| set.fnir_at_threshold),
        }
    }
}

impl std::fmt::Display for Decisions {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [fmr, fnmr, fpir, fnir] =
            [self.fmr_at_threshold, self.fnmr_at_threshold, self.fpir_at_threshold, self.fnir_at_threshold]
                .map(|rate| 100.0 * rate);
        write!(out, "FMR {fmr:.3}% and FNMR {fnmr:.2}%, and in a search FPIR {fpir:.2}% and FNIR {fnir:.2}%")
    }
}
