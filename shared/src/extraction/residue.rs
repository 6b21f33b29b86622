//! Telling a finger from the residue that the last one left on the platen. Normalisation makes the
//! faintest ridges look like any others, so this looks at the grey levels from before it.

use super::detector::FEWEST_CELLS;
use super::view::View;
use crate::geometry::{Point, at_least};
use crate::image::Plane;
use crate::template::CELL_STRIDE;

/// The least span from a touch's darkest skin to its lightest, where black to white is 1. Residue at a
/// tenth of full contrast spans about 0.11, and the faintest training print 0.24.
const LEAST_SPAN: f32 = 0.135;
/// Cells with less than this share of the touch's contrast are left out. Residue may have a fifth of
/// its own finger's, and that finger may have pressed harder.
const FAINTEST_SHARE: f32 = 0.3;
/// The touch's contrast is what this many reliable cells reach, so that dirt and lettering do not set it.
const TOUCH_CELLS: usize = 30;
const RELIABLE: f32 = 0.15;
/// A touch may be too small for that. It then shows as a few cells with far more contrast than most,
/// where most have no more than residue can: a fifth of black to white, and some noise.
const SLIVER_CELLS: usize = 4;
const SLIVER_RATIO: f32 = 2.5;
const RESIDUE_CONTRAST: f32 = 0.22;
const MOST: f32 = 0.6;

/// A finger that is on the reader.
pub struct Touch<'a> {
    /// The image before normalisation.
    grey: &'a Plane,
    /// From its ridges to its valleys, where black to white is 1.
    pub contrast: f32,
    /// That of the faintest cell which is not residue.
    least_contrast: f32,
}

impl<'a> Touch<'a> {
    /// `None` if all that `view` shows of `grey` is residue.
    pub fn find(view: &View, grey: &'a Plane) -> Option<Self> {
        let View { cells, window, .. } = view;
        let extremes: Vec<[f32; 2]> =
            cells.iter().map(|cell| extremes(window.to_input(cell.pixel()), grey)).collect();
        let outlying = cells.len() / 20;
        let darkest = -nth_highest(extremes.iter().map(|[dark, _]| -dark), outlying)?;
        let lightest = nth_highest(extremes.iter().map(|[_, light]| *light), outlying)?;
        let contrasts = extremes.iter().map(|[dark, light]| light - dark);
        let reliable = cells.iter().zip(contrasts.clone()).filter(|(cell, _)| cell.reliability() >= RELIABLE);
        let contrast = nth_highest(reliable.map(|(_, contrast)| contrast), TOUCH_CELLS)
            .or_else(|| nth_highest(contrasts.clone(), cells.len() / 2))?;
        let faint = (nth_highest(contrasts.clone(), SLIVER_CELLS)? / SLIVER_RATIO).min(RESIDUE_CONTRAST);
        let is_a_sliver =
            contrasts.clone().filter(|&own| own < faint).count() as f32 >= MOST * cells.len() as f32;
        let least_contrast = (FAINTEST_SHARE * contrast).max(if is_a_sliver { faint } else { 0.0 });
        let touched = contrasts.filter(|&own| own >= least_contrast).count();
        (lightest - darkest >= LEAST_SPAN && touched >= FEWEST_CELLS).then_some(Self {
            grey,
            contrast,
            least_contrast,
        })
    }

    /// Leaves `view` with the cells that this finger is touching.
    pub fn remove_residue(&self, View { cells, window, .. }: &mut View) {
        cells.retain(|cell| {
            let [dark, light] = extremes(window.to_input(cell.pixel()), self.grey);
            light - dark >= self.least_contrast
        });
    }
}

/// The darkest and the lightest pixel in a square about `middle`, which holds about two ridges.
fn extremes(middle: Point, grey: &Plane) -> [f32; 2] {
    let around = |at: f32, len: usize| {
        let first = ((at - CELL_STRIDE as f32 / 2.0).round() as usize).min(len - 1);
        first..(first + CELL_STRIDE + 1).min(len)
    };
    let pixels = around(middle.y, grey.height)
        .flat_map(|y| &grey.values[y * grey.width..][around(middle.x, grey.width)]);
    pixels.fold([1.0, 0.0], |[dark, light], &pixel| [-at_least(-pixel, -dark), at_least(pixel, light)])
}

fn nth_highest(values: impl Iterator<Item = f32>, rank: usize) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    (rank < values.len()).then(|| *values.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1)
}
