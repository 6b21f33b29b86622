//! From a raw similarity to a score that states a false match rate.

use serde::{Deserialize, Serialize};

/// A rising, piecewise-linear curve through `[similarity, score]` knots. Its last piece goes on
/// for ever, which takes the impostors' tail to be exponential. With no knots, everything scores 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<[f32; 2]>")]
pub struct Curve(Vec<[f32; 2]>);

impl TryFrom<Vec<[f32; 2]>> for Curve {
    type Error = &'static str;

    fn try_from(knots: Vec<[f32; 2]>) -> Result<Self, Self::Error> {
        let rising = knots.is_sorted_by(|a, b| a[0] < b[0] && a[1] < b[1]);
        let valid = rising && knots.len() != 1 && knots.as_flattened().iter().all(|value| value.is_finite());
        valid.then_some(Self(knots)).ok_or("a calibration's knots must rise")
    }
}

impl Curve {
    /// Its `[similarity, score]` knots.
    pub fn knots(&self) -> &[[f32; 2]] {
        &self.0
    }

    /// The similarity that has this `score`.
    pub(super) fn similarity(&self, score: f32) -> Option<f32> {
        let mut pieces = self.0.windows(2);
        let last = pieces.clone().next_back();
        let &[from, to] = pieces.find(|piece| score < piece[1][1]).or(last)? else { return None };
        Some(from[0] + (score - from[1]) * (to[0] - from[0]) / (to[1] - from[1]))
    }

    /// −10·log₁₀ of the share of impostors who reach `similarity`.
    pub fn score(&self, similarity: f32) -> f32 {
        let mut pieces = self.0.windows(2);
        let last = pieces.clone().next_back();
        let Some(&[from, to]) = pieces.find(|piece| similarity < piece[1][0]).or(last) else { return 0.0 };
        let score = from[1] + (similarity - from[0]) * (to[1] - from[1]) / (to[0] - from[0]);
        if score > 0.0 { score.min(f32::MAX) } else { 0.0 }
    }
}
