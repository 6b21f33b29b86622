//! Telling a finger from the residue that the last one left on the platen. Normalisation makes the
//! faintest ridges look like any others, so this looks at the grey levels from before it.

use super::Analysis;
use super::detector::FEWEST_CELLS;
use crate::geometry::Point;
use crate::image::Plane;
use crate::template::{CELL_STRIDE, Cell};
use crate::{Error, Result, Template};

/// The least span from a touch's darkest skin to its lightest, where black to white is 1. Residue at a
/// tenth of full contrast spans about 0.11, and the faintest training print 0.24.
const LEAST_SPAN: f32 = 0.135;
/// Cells with less than this share of the touch's contrast are left out. Residue may have a fifth of
/// its own finger's, and that finger may have pressed harder.
const FAINTEST_SHARE: f32 = 0.3;
/// The touch's contrast is what this many reliable cells reach, so that dirt and lettering do not set it.
const TOUCH_CELLS: usize = 30;
const RELIABLE: f32 = 0.15;

impl Analysis {
    /// The same print without the cells that are residue in `grey`, the image before normalisation.
    pub(super) fn without_residue(mut self, grey: &Plane) -> Result<Self> {
        let touched = touched_cells(&self.cells, |pixel| self.window.to_input(pixel), grey);
        if touched.len() == self.cells.len() {
            return Ok(self);
        }
        let second = self.second_pose.zip(self.template.views().nth(1));
        let second = second.map_or_else(Vec::new, |(pose, cells)| {
            touched_cells(cells, |pixel| self.window.to_input(pose.apply(pixel)), grey)
        });
        let template = Template::new(self.template.model(), &self.template.embedding(), [&touched, &second]);
        self.template = template.filter(|_| touched.len() >= FEWEST_CELLS).ok_or(Error::NoFingerprint)?;
        self.cells = touched;
        Ok(self)
    }
}

/// Those `cells` that a finger is touching: none if all are residue. `to_grey` places their pixels.
fn touched_cells(cells: &[Cell], to_grey: impl Fn(Point) -> Point, grey: &Plane) -> Vec<Cell> {
    let extremes: Vec<[f32; 2]> = cells.iter().map(|cell| extremes(to_grey(cell.pixel()), grey)).collect();
    let outlying = cells.len() / 20;
    let darkest = nth_highest(extremes.iter().map(|[dark, _]| -dark), outlying).map(|value| -value);
    let lightest = nth_highest(extremes.iter().map(|[_, light]| *light), outlying);
    if darkest.zip(lightest).is_none_or(|(darkest, lightest)| lightest - darkest < LEAST_SPAN) {
        return Vec::new();
    }
    let contrasts = cells.iter().copied().zip(extremes).map(|(cell, [dark, light])| (cell, light - dark));
    let reliable = contrasts.clone().filter(|(cell, _)| cell.reliability() >= RELIABLE);
    let touch = nth_highest(reliable.map(|(_, contrast)| contrast), TOUCH_CELLS).unwrap_or(0.0);
    contrasts.filter(|&(_, contrast)| contrast >= FAINTEST_SHARE * touch).map(|(cell, _)| cell).collect()
}

/// The darkest and the lightest pixel in a square about `middle`, which holds about two ridges.
fn extremes(middle: Point, grey: &Plane) -> [f32; 2] {
    let around = |at: f32, len: usize| {
        let first = ((at - CELL_STRIDE as f32 / 2.0).round() as usize).min(len - 1);
        first..(first + CELL_STRIDE + 1).min(len)
    };
    let pixels = around(middle.y, grey.height)
        .flat_map(|y| &grey.values[y * grey.width..][around(middle.x, grey.width)]);
    pixels.fold([1.0, 0.0], |[dark, light], &pixel| [pixel.min(dark), pixel.max(light)])
}

fn nth_highest(values: impl Iterator<Item = f32>, rank: usize) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    (rank < values.len()).then(|| *values.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1)
}
