//! Mosaicking: a small sensor's overlapping touches, merged into one larger template. A probe that
//! shares a little with each of them may share much with the whole.

use std::collections::BTreeMap;

use super::affine::{Affine, Stiffness};
use super::{Class, Comparer};
use crate::Template;
use crate::geometry::Point;
use crate::template::{Cell, GRID_SIDE};

/// Touches are known to be of one finger, so this need only show that their alignment is likely the true one.
const LEAST_SCORE: f32 = 12.0;
/// A patch's stretch says little of the skin beyond it.
const STIFFNESS: Stiffness = Stiffness { scale: 200.0, shear: 200.0 };

impl Comparer {
    /// The largest mosaic of the small ones among `touches`, if any two of them overlap.
    pub(super) fn mosaic(&self, touches: &[&Template]) -> Option<Template> {
        let mut left: Vec<_> =
            touches.iter().copied().filter(|touch| Class::of(touch) < Class::Large).collect();
        let pairs = (0..left.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let (mut mosaic, (earlier, later)) =
            self.best_merger(pairs.map(|pair| ([left[pair.0], left[pair.1]], pair)))?;
        left.remove(later);
        left.remove(earlier);
        while let Some((larger, merged)) =
            self.best_merger((0..left.len()).map(|at| ([&mosaic, left[at]], at)))
        {
            mosaic = larger;
            left.remove(merged);
        }
        Some(mosaic)
    }

    /// The merger of the pair that scores highest, with that pair's label.
    fn best_merger<'a, T>(
        &self,
        pairs: impl Iterator<Item = ([&'a Template; 2], T)>,
    ) -> Option<(Template, T)> {
        let scored = pairs.filter_map(|([base, touch], label)| {
            let (matcher, curve) = self.calibration().for_pair(base, touch);
            let alignment = matcher.align(base, touch)?;
            Some((curve.score(alignment.evidence), alignment, base, label))
        });
        let (_, alignment, base, label) =
            scored.filter(|best| best.0 >= LEAST_SCORE).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let [own, other] = alignment.cells();
        let ties = alignment.ties().map(|([own, other], weight)| (other.place(), own.place(), weight));
        let onto_base = Affine::fit(ties, STIFFNESS);
        let placed = own.iter().map(|cell| (cell.place(), *cell));
        let cells =
            on_grid(placed.chain(other.iter().map(|cell| (onto_base.apply(cell.place()), *cell))).collect());
        Some((Template::new(base.model(), &base.embedding(), [&cells, &[]])?, label))
    }
}

/// The most reliable cell at each point of a grid that starts at the top left of their places.
fn on_grid(placed: Vec<(Point, Cell)>) -> Vec<Cell> {
    let least =
        |along: fn(&Point) -> f32| placed.iter().map(|(place, _)| along(place).round()).fold(0.0, f32::min);
    let (corner, mut grid) = (Point::new(least(|place| place.x), least(|place| place.y)), BTreeMap::new());
    for (place, mut cell) in placed {
        (cell.column, cell.row) = ((place.x - corner.x).round() as u8, (place.y - corner.y).round() as u8);
        if usize::from(cell.row.max(cell.column)) < GRID_SIDE {
            let kept: &mut Cell = grid.entry((cell.row, cell.column)).or_insert(cell);
            if cell.reliability() > kept.reliability() {
                *kept = cell;
            }
        }
    }
    grid.into_values().collect()
}
