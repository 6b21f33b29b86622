//! Pose estimation: the aligner's votes, read as one or two upright windows over the finger.

use std::ops::Range;

use super::Inference;
use super::crowding::are_several;
use super::direction::directions;
use super::window::{LARGEST_CELLS, Window};
use crate::Result;
use crate::geometry::Point;
use crate::image::Plane;
use crate::network::compact::Ballot;
use crate::template::CELL_STRIDE;

/// Cells are kept this far beyond the outermost votes on the finger, in input pixels.
const MARGIN: f32 = 11.0;

/// Where a finger lies.
pub struct Pose {
    /// The upright windows over it, the likeliest first: none if there is no finger, and two if the
    /// aligner is unsure which way is up.
    pub windows: Vec<Window>,
    /// The odds of the second window against the first.
    pub second_odds: f32,
    /// Whether there are others beside it.
    pub is_one_of_several: bool,
}

/// Finds the finger in `input`. With no aligner it is taken to be upright in the middle.
pub async fn locate(network: &Inference, input: &Plane) -> Result<Pose> {
    let Some(Ballot { votes, centre, rotation }) = network.ballot(input).await? else {
        return Ok(Pose {
            windows: vec![Window::upright([input.width, input.height])],
            second_odds: 0.0,
            is_one_of_several: false,
        });
    };
    let (places, centres): (Vec<_>, Vec<_>) = votes.iter().map(|vote| (vote.place, vote.centre)).unzip();
    let (directions, second_odds) = directions(&rotation, places.len());
    let windows = directions.into_iter().map_while(|direction| window_over(&places, direction, centre));
    Ok(Pose { windows: windows.collect(), second_odds, is_one_of_several: are_several(&centres) })
}

/// The part of the largest window, laid about the middle of `places`, that reaches them all.
fn window_over(places: &[Point], direction: Point, centre: Point) -> Option<Window> {
    let sum = places.iter().fold(Point::default(), |sum, &place| sum + place);
    let count = places.len() as f32 + 1e-6;
    let middle = Point::new(sum.x / count, sum.y / count);
    let upright = places.iter().map(|&place| (place - middle).rotated_back(direction));
    let (left, columns) = span(upright.clone().map(|offset| offset.x), LARGEST_CELLS[0])?;
    let (top, rows) = span(upright.map(|offset| offset.y), LARGEST_CELLS[1])?;
    let origin = middle + Point::new(left, top).rotated(direction);
    let size = [columns, rows].map(|cells| cells * CELL_STRIDE);
    Some(Window { origin, direction, size, centre: (centre - origin).rotated_back(direction) })
}

/// Of so many `cells` in a line about zero, those that the `offsets` span: the first one's offset,
/// and their number.
fn span(offsets: impl Iterator<Item = f32> + Clone, cells: usize) -> Option<(f32, usize)> {
    let reach: Range<f32> = offsets.clone().reduce(f32::min)? - MARGIN..offsets.reduce(f32::max)? + MARGIN;
    let line = (0..cells).map(|cell| (cell as f32 - (cells - 1) as f32 / 2.0) * CELL_STRIDE as f32);
    let mut spanned = line.filter(|&offset| reach.start < offset && offset < reach.end);
    Some((spanned.next()?, 1 + spanned.count()))
}
