//! A set, measured by each matcher.

use std::path::PathBuf;

use anyhow::{Context, Result};
use ridgeprint::Threshold;
use serde::Serialize;

use super::{Decisions, Estimate, PairScores};

/// A set's prints and all their scores.
pub struct Outcome {
    pub name: String,
    pub paths: Vec<PathBuf>,
    /// Why each refused print was.
    pub refusals: Vec<String>,
    pub score: PairScores,
    pub cosine: PairScores,
    pub nbis: Option<PairScores>,
    /// The scores of a second model.
    pub versus: Option<PairScores>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    versus: Option<Versus>,
    #[serde(flatten)]
    pub decisions: Decisions,
}

/// The figures of a second model.
#[derive(Serialize)]
struct Versus {
    score: Estimate,
    #[serde(flatten)]
    decisions: Decisions,
}

/// Each measure that is there, under its name.
fn named<T>(measures: [Option<T>; 4]) -> impl Iterator<Item = (&'static str, T)> {
    ["score", "cosine", "NBIS", "versus"]
        .into_iter()
        .zip(measures)
        .filter_map(|(name, measure)| Some((name, measure?)))
}

impl Outcome {
    pub fn matchers(&self) -> impl Iterator<Item = (&'static str, &PairScores)> {
        named([Some(&self.score), Some(&self.cosine), self.nbis.as_ref(), self.versus.as_ref()])
    }

    pub fn figures(&self, threshold: Threshold, seed: u64) -> Result<Figures> {
        let too_few = "error rates need two fingers, and two impressions of one of them";
        let estimate = |scores| Estimate::of(scores, seed).context(too_few);
        let decisions = |scores| Decisions::of(scores, threshold).context(too_few);
        let versus = |scores| anyhow::Ok(Versus { score: estimate(scores)?, decisions: decisions(scores)? });
        Ok(Figures {
            name: self.name.clone(),
            prints: self.paths.len(),
            refused: self.refusals.len(),
            genuine_pairs: self.score.genuine().len(),
            impostor_pairs: self.score.impostor().len(),
            score: estimate(&self.score)?,
            cosine: estimate(&self.cosine)?,
            nbis: self.nbis.as_ref().map(estimate).transpose()?,
            versus: self.versus.as_ref().map(versus).transpose()?,
            decisions: decisions(&self.score)?,
        })
    }
}

impl Figures {
    pub fn matchers(&self) -> impl Iterator<Item = (&'static str, &Estimate)> {
        named([
            Some(&self.score),
            Some(&self.cosine),
            self.nbis.as_ref(),
            self.versus.as_ref().map(|versus| &versus.score),
        ])
    }

    /// Counts are summed, and rates averaged with every set counting alike.
    pub fn mean(sets: &[Self]) -> Self {
        let sum = |count: fn(&Self) -> usize| sets.iter().map(count).sum();
        let versus: Option<Vec<_>> = sets.iter().map(|set| set.versus.as_ref()).collect();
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
            versus: versus.map(|sets| Versus {
                score: Estimate::mean(&sets.iter().map(|set| &set.score).collect::<Vec<_>>()),
                decisions: Decisions::mean(&sets.iter().map(|set| set.decisions).collect::<Vec<_>>()),
            }),
            decisions: Decisions::mean(&sets.iter().map(|set| set.decisions).collect::<Vec<_>>()),
        }
    }

    /// The counts, and the errors at `threshold`, in a sentence.
    pub fn counts(&self, threshold: f32) -> String {
        let Self { prints, refused, genuine_pairs, impostor_pairs, decisions, .. } = self;
        let versus =
            self.versus.as_ref().map(|versus| format!("; versus {}", versus.decisions)).unwrap_or_default();
        format!(
            "{prints} prints, {refused} refused; {genuine_pairs} genuine and {impostor_pairs} impostor pairs; at score {threshold}, {decisions}{versus}"
        )
    }
}
