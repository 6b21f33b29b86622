//! From paired cells to one number.

use serde::{Deserialize, Serialize};

use super::tuning::{CHANCE_SIMILARITY, FAILED_SIMILARITY, OVERLAP_PRIOR};
use crate::geometry::{Point, at_least};
use crate::template::Cell;

/// A cell of one print and its partner in the other.
#[derive(Clone, Copy, Debug)]
pub struct Correspondence {
    /// The cell's index in the first print.
    pub from: usize,
    /// Its partner's index in the second.
    pub to: usize,
    /// Where the warp puts the cell on the second print's grid.
    pub landing: Point,
    /// See [`Cell::similarity`].
    pub similarity: f32,
}

impl Correspondence {
    /// How firmly the pair holds the two prints together; zero for one that chance would give.
    pub fn strength(&self) -> f32 {
        at_least(self.similarity - CHANCE_SIMILARITY, 0.0).powi(2)
    }
}

/// The number of [`Features`].
pub const FEATURES: usize = 5;

/// What an alignment is judged by. Over its pairs, the sums of: the similarity weighted by
/// reliability, that weight, the distance from the warp's landing, and one. Last comes a constant.
///
/// Each is divided by the root of the overlap, which keeps impostors' evidence on one scale for
/// large and small prints.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Features(pub [f32; FEATURES]);

impl Features {
    /// Those of the `pairs` that run from `a` to `b`.
    pub fn of([a, b]: [&[Cell]; 2], pairs: &[Correspondence]) -> Self {
        let (mut similarities, mut weights, mut residuals) = (0.0, 0.0, 0.0);
        for pair in pairs {
            let weight = (a[pair.from].reliability() * b[pair.to].reliability()).sqrt().sqrt();
            similarities += weight * at_least(pair.similarity, FAILED_SIMILARITY);
            weights += weight;
            residuals += (pair.landing - b[pair.to].place()).length();
        }
        let overlap = pairs.len() as f32;
        let normaliser = (overlap + OVERLAP_PRIOR).sqrt().recip();
        Self([similarities, weights, residuals, overlap, 1.0].map(|sum| sum * normaliser))
    }
}

/// A linear model of how strongly an alignment says that two prints are of one finger.
///
/// Cells that disagree count against, and the more so the more reliable they are. That is what
/// parts fingers of one pattern, which agree wherever the ridges are plain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreModel {
    /// Of the [`Features`].
    pub weights: [f32; FEATURES],
    /// Early exit. Most impostors have less evidence than this after the first pass, and no warp
    /// would lift them near a match.
    pub hopeless: f32,
}

impl ScoreModel {
    /// What a calibration that has no model of its own was fitted to.
    pub const PLAIN: Self = Self { weights: [1.0, -0.47, 0.0, 0.0, -3.0], hopeless: -0.9 };

    /// The evidence of an alignment.
    pub fn evidence(&self, features: Features) -> f32 {
        self.weights.iter().zip(features.0).map(|(weight, feature)| weight * feature).sum()
    }
}
