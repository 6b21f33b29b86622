//! Noticing a touch that is the residue of the one before it. No finger is laid twice in one place.

use super::Comparer;
use crate::Template;
use crate::geometry::Point;
use crate::template::{CELL_STRIDE, Cell, Placement};

/// Residue has at most this share of the contrast of the touch that left it.
const FAINTER_SHARE: f32 = 0.6;
/// How far a cell may seem to have moved on average, in the network's input pixels: 0.25 mm.
const SAME_PLACE: f32 = 2.5;
/// The two grids need not coincide, so a cell is held against those that surround its place.
const REACH: f32 = 1.5 * CELL_STRIDE as f32;
/// A cell is found again if one of those is this alike.
const FOUND_SIMILARITY: f32 = 0.5;
/// What unrelated skin reaches, and so says nothing of a cell's place.
const CHANCE_SIMILARITY: f32 = 0.3;

impl Comparer {
    /// Whether `touch` lies exactly where `earlier` lay on the reader, and is much fainter.
    pub fn is_residue_of(&self, touch: &Template, earlier: &Template) -> bool {
        let (Some(now), Some(then)) = (touch.placement(), earlier.placement()) else { return false };
        if touch.model() != earlier.model() || now.contrast() > FAINTER_SHARE * then.contrast() {
            return false;
        }
        let mut both = [on_reader(touch, now), on_reader(earlier, then)];
        // A full template has dropped some cells, and such gaps would pull a centroid aside.
        both.sort_by_key(Vec::len);
        let [fewer, more] = &both;
        let moves: Vec<f32> = fewer.iter().filter_map(|cell| distance_moved(cell, more)).collect();
        let are_most_found = 2 * moves.len() >= fewer.len();
        are_most_found && moves.iter().sum::<f32>() < SAME_PLACE * moves.len() as f32
    }
}

fn on_reader(template: &Template, placement: Placement) -> Vec<(Point, Cell)> {
    let cells = template.views().next().unwrap_or_default();
    cells.iter().map(|cell| (placement.on_reader(cell.pixel()), *cell)).collect()
}

/// To the centroid of the `others` around it, weighted by similarity, which is finer than the grid.
fn distance_moved((place, cell): &(Point, Cell), others: &[(Point, Cell)]) -> Option<f32> {
    let around = others.iter().filter(|(at, _)| (*place - *at).length() < REACH);
    let (mut shift, mut weights, mut is_found) = (Point::default(), 0.0, false);
    for (at, other) in around {
        let similarity = cell.similarity(other);
        let weight = (similarity - CHANCE_SIMILARITY).max(0.0);
        (shift, weights) = (shift + (*place - *at) * weight, weights + weight);
        is_found |= similarity > FOUND_SIMILARITY;
    }
    is_found.then(|| shift.length() / weights)
}
