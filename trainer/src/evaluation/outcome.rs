//! A set, measured by each matcher.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Estimate, PairScores};

/// A set's prints and all their scores.
pub struct Outcome {
    pub name: String,
    pub paths: Vec<PathBuf>,
    /// Why each refused print was.
    pub refusals: Vec<String>,
    pub score: PairScores,
    pub cosine: PairScores,
    pub nbis: Option<PairScores>,
}

/// Rates are from 0 to 1.
#[derive(Serialize)]
pub struct Figures {
    pub name: String,
    pub prints: usize,
    pub refused: usize,
    pub genuine_pairs: usize,
    pub impostor_pairs: usize,
    score: Estimate,
    cosine: Estimate,
    #[serde(skip_serializing_if = "Option::is_none")]
    nbis: Option<Estimate>,
    pub fmr_at_threshold: f64,
    pub fnmr_at_threshold: f64,
}

const MATCHERS: [&str; 3] = ["score", "cosine", "NBIS"];

impl Outcome {
    pub fn matchers(&self) -> impl Iterator<Item = (&'static str, &PairScores)> {
        MATCHERS.into_iter().zip([&self.score, &self.cosine].into_iter().chain(&self.nbis))
    }

    pub fn figures(&self, threshold: f32, seed: u64) -> Result<Figures> {
        let too_few = "error rates need two fingers, and two impressions of one of them";
        let estimate = |scores| Estimate::of(scores, seed).context(too_few);
        let (fmr_at_threshold, fnmr_at_threshold) = self.score.tradeoff().context(too_few)?.rates(threshold);
        Ok(Figures {
            name: self.name.clone(),
            prints: self.paths.len(),
            refused: self.refusals.len(),
            genuine_pairs: self.score.genuine().len(),
            impostor_pairs: self.score.impostor().len(),
            score: estimate(&self.score)?,
            cosine: estimate(&self.cosine)?,
            nbis: self.nbis.as_ref().map(estimate).transpose()?,
            fmr_at_threshold,
            fnmr_at_threshold,
        })
    }
}

impl Figures {
    pub fn matchers(&self) -> impl Iterator<Item = (&'static str, &Estimate)> {
        MATCHERS.into_iter().zip([&self.score, &self.cosine].into_iter().chain(&self.nbis))
    }

    /// Counts are summed, and rates averaged with every set counting alike.
    pub fn mean(sets: &[Self]) -> Self {
        let sum = |count: fn(&Self) -> usize| sets.iter().map(count).sum();
        let mean = |rate: fn(&Self) -> f64| sets.iter().map(rate).sum::<f64>() / sets.len() as f64;
        let all = |of: fn(&Self) -> &Estimate| Estimate::mean(&sets.iter().map(of).collect::<Vec<_>>());
        let nbis: Option<Vec<_>> = sets.iter().map(|set| set.nbis.as_ref()).collect();
        Self {
            name: "mean".to_owned(),
            prints: sum(|set| set.prints),
            refused: sum(|set| set.refused),
            genuine_pairs: sum(|set| set.genuine_pairs),
            impostor_pairs: sum(|set| set.impostor_pairs),
            score: all(|set| &set.score),
            cosine: all(|set| &set.cosine),
            nbis: nbis.map(|sets| Estimate::mean(&sets)),
            fmr_at_threshold: mean(|set| set.fmr_at_threshold),
            fnmr_at_threshold: mean(|set| set.fnmr_at_threshold),
        }
    }

    /// The counts, and the errors at `threshold`, in a sentence.
    pub fn counts(&self, threshold: f32) -> String {
        let Self { prints, refused, genuine_pairs, impostor_pairs, .. } = self;
        let (fmr, fnmr) = (100.0 * self.fmr_at_threshold, 100.0 * self.fnmr_at_threshold);
        format!(
            "{prints} prints, {refused} refused; {genuine_pairs} genuine and {impostor_pairs} impostor pairs; at score {threshold}, FMR {fmr:.3}% and FNMR {fnmr:.2}%"
        )
    }
}
