//! Noticing a touch that is the residue of the one before it. No finger is laid twice in one place.

use super::Comparer;
use crate::Template;
use crate::geometry::Point;
use crate::template::CELL_STRIDE;

/// Residue has at most this share of the contrast of the touch that left it.
const FAINTER_SHARE: f32 = 0.6;
/// How far the skin may seem to have moved, in the network's input pixels: 0.2 mm.
const SAME_PLACE: f32 = 2.0;
const FEWEST_REGIONS: usize = 20;

impl Comparer {
    /// Whether `touch` lies exactly where `earlier` lay on the reader, and is much fainter.
    pub fn is_residue_of(&self, touch: &Template, earlier: &Template) -> bool {
        let (Some(now), Some(then)) = (touch.placement(), earlier.placement()) else { return false };
        if touch.model() != earlier.model() || now.contrast() > FAINTER_SHARE * then.contrast() {
            return false;
        }
        let Some(alignment) = self.align(touch, earlier) else { return false };
        let (regions, placed) = alignment.regions([None; 2]);
        let moves: Vec<_> =
            regions.iter().map(|region| now.on_reader(region.a) - then.on_reader(region.b)).collect();
        // Cells lie on a grid, so each is off by up to half its size, and only their mean is exact.
        let mean = moves.iter().fold(Point::default(), |sum, &shift| sum + shift)
            * (moves.len().max(1) as f32).recip();
        let near = moves.iter().filter(|shift| shift.length() < CELL_STRIDE as f32).count();
        placed && near >= FEWEST_REGIONS.max(moves.len() * 9 / 10) && mean.length() < SAME_PLACE
    }
}
