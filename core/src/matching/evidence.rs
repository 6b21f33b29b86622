//! From paired cells to one number.

use super::tuning::{
    ALIGNMENT_COST, CHANCE_SIMILARITY, FAILED_SIMILARITY, NEUTRAL_SIMILARITY, OVERLAP_PRIOR,
};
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

/// How strongly the `pairs` of cells say that `a` and `b` are one finger.
///
/// Cells that disagree count against, and the more so the more reliable they are. That is what
/// parts fingers of one pattern, which agree wherever the ridges are plain. Dividing by the root
/// of the overlap keeps impostors' evidence on one scale for large and small prints.
pub fn cell_evidence(a: &[Cell], b: &[Cell], pairs: &[Correspondence]) -> f32 {
    let evidence = |pair: &Correspondence| {
        let weight = (a[pair.from].reliability() * b[pair.to].reliability()).sqrt().sqrt();
        weight * (at_least(pair.similarity, FAILED_SIMILARITY) - NEUTRAL_SIMILARITY)
    };
    (pairs.iter().map(evidence).sum::<f32>() - ALIGNMENT_COST) / (pairs.len() as f32 + OVERLAP_PRIOR).sqrt()
}
