//! From paired cells to one number.

use super::Correspondence;
use crate::geometry::at_least;
use crate::template::Cell;

/// The similarity that is as likely between strangers' cells as between one finger's.
pub const NEUTRAL_SIMILARITY: f32 = 0.47;
/// Below this, a pair is no worse for being lower: it has simply failed.
const FAILED_SIMILARITY: f32 = 0.1;
/// What the freedom to choose a placement is worth to a stranger. Small overlaps feel it most.
const PLACEMENT_COST: f32 = 3.0;
/// Keeps a few lucky cells in a small overlap from counting for much.
const OVERLAP_PRIOR: f32 = 20.0;

/// How strongly the `pairs` of cells say that `a` and `b` are one finger.
///
/// Cells that disagree count against, and the more so the more reliable they are. That is what
/// parts fingers of one pattern, which agree wherever the ridges are plain. Dividing by the root
/// of the overlap keeps strangers' evidence on one scale for large and small prints.
pub fn cell_evidence(a: &[Cell], b: &[Cell], pairs: &[Correspondence]) -> f32 {
    let evidence = |pair: &Correspondence| {
        let weight = (a[pair.from].reliability() * b[pair.to].reliability()).sqrt().sqrt();
        weight * (at_least(pair.similarity, FAILED_SIMILARITY) - NEUTRAL_SIMILARITY)
    };
    (pairs.iter().map(evidence).sum::<f32>() - PLACEMENT_COST) / (pairs.len() as f32 + OVERLAP_PRIOR).sqrt()
}
