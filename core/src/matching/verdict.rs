//! From a score to a decision.

use std::cmp::Ordering;

use serde::Serialize;

use crate::{Error, Result};

/// The score at and above which two prints match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold(f32);

/// One impostor in 10,000.
impl Default for Threshold {
    fn default() -> Self {
        Self(40.0)
    }
}

impl Threshold {
    /// A threshold of `score`, which must be above zero.
    pub fn new(score: f32) -> Result<Self> {
        if score.is_finite() && score > 0.0 { Ok(Self(score)) } else { Err(Error::InvalidThreshold(score)) }
    }

    /// What gives the same promise for a search of this many `fingers` as this does for one.
    pub fn among(self, fingers: usize) -> Self {
        Self(self.0 + bonferroni_correction(fingers))
    }

    /// The score that is just enough.
    pub fn score(self) -> f32 {
        self.0
    }
}

/// The Bonferroni correction in points of score: what an impostor gains from having `count` tries.
pub(crate) fn bonferroni_correction(count: usize) -> f32 {
    10.0 * libm::log10f(count.max(1) as f32)
}

/// The verdict on two prints.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// Whether `score` reaches the threshold.
    #[serde(rename = "match")]
    pub is_match: bool,
    /// −10·log₁₀ of the share of impostors who would score as high. Finite, and never negative.
    pub score: f32,
    /// The cosine of the two embeddings.
    pub cosine: f32,
}

/// By score, and then by cosine.
pub(crate) fn likeness(a: &Comparison, b: &Comparison) -> Ordering {
    a.score.total_cmp(&b.score).then(a.cosine.total_cmp(&b.cosine))
}
