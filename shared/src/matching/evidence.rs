//! From paired cells to one number.

use super::Correspondence;
use crate::template::Cell;

/// How strongly the `pairs` of cells say that `a` and `b` are one finger.
pub fn cell_evidence(_a: &[Cell], _b: &[Cell], pairs: &[Correspondence]) -> f32 {
    pairs.iter().map(Correspondence::strength).sum::<f32>() / (pairs.len() as f32 + 20.0).sqrt()
}
