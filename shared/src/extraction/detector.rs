//! The fingerprint detector. The first release's head takes one gentle, regular wave in twenty for skin,
//! so two tests for self-similarity back the head up. The shipped model's does not need them.

use super::ridges::peak_autocorrelation;
use crate::image::Plane;
use crate::template::Cell;

/// The least skin that is called a fingerprint: about 4.5 mm square.
pub const FEWEST_CELLS: usize = 30;
/// The head's logits summed over the cells, so that a small patch has to be surer than a large one.
const LEAST_EVIDENCE: f32 = 125.0;
/// Cells of one finger that lie this many apart are seldom alike. The typical cell's nearest stays
/// under 0.5 in real prints, where in waves that pass the head it is mostly over 0.7.
const FAR_CELLS: u8 = 4;
const REPEATED_SIMILARITY: f32 = 0.58;
/// Cells enough for a steady median.
const SAMPLED_CELLS: usize = 48;
/// In fewer cells than this, about 11 mm square, a wave's cells may have no room to repeat. Its
/// pixels still do; the autocorrelation of a real patch stays near 0.5 at most.
const SMALL_CELLS: usize = 180;
const REPEATED_AUTOCORRELATION: f32 = 0.62;

/// `logit` is the head's mean over the `cells` of the `aligned` picture.
pub fn is_fingerprint(logit: f32, cells: &[Cell], aligned: &Plane) -> bool {
    cells.len() >= FEWEST_CELLS
        && logit * cells.len() as f32 >= LEAST_EVIDENCE
        && (cells.len() >= SMALL_CELLS || peak_autocorrelation(aligned, cells) < REPEATED_AUTOCORRELATION)
        && !repeats_itself(cells)
}

/// Whether most cells have a near-duplicate elsewhere.
fn repeats_itself(cells: &[Cell]) -> bool {
    let has_duplicate = |cell: &&Cell| {
        let is_far =
            |other: &Cell| cell.row.abs_diff(other.row) + cell.column.abs_diff(other.column) >= FAR_CELLS;
        cells.iter().any(|other| cell.similarity(other) > REPEATED_SIMILARITY && is_far(other))
    };
    let sampled = cells.iter().step_by(cells.len().div_ceil(SAMPLED_CELLS));
    2 * sampled.clone().filter(has_duplicate).count() > sampled.count()
}
