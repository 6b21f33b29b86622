//! The part of the input that is rotated upright and described.

use crate::geometry::Point;
use crate::image::{Plane, append_window};
use crate::matching::RigidTransform;
use crate::template::{CELL_STRIDE, GRID_SIDE};

/// The columns and rows of the largest window: 21 × 26 mm, more than a finger lays flat.
pub const LARGEST_CELLS: [usize; 2] = [26, GRID_SIDE];
/// Room left around an input that is described as it stands.
const MARGIN: usize = 12;

/// A rotated rectangle over the network's input, in its pixels.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Where the window's first pixel lies in the input.
    pub origin: Point,
    /// The step in the input from one pixel of a row to the next.
    pub direction: Point,
    /// The width and height; for the `compact` preset, whole numbers of cells.
    pub size: [usize; 2],
    /// The finger's centre, in the window.
    pub centre: Point,
}

impl Window {
    /// The middle of an input of this size as it stands, for prints that are known to be upright.
    pub fn upright(input: [usize; 2]) -> Self {
        let size = [0, 1].map(|axis| {
            (input[axis] + 2 * MARGIN).div_ceil(CELL_STRIDE).min(LARGEST_CELLS[axis]) * CELL_STRIDE
        });
        let halves = |[width, height]: [usize; 2]| Point::new(width as f32, height as f32) * 0.5;
        let centre = halves(size.map(|side| side - CELL_STRIDE));
        Self { origin: halves(input) - centre, direction: Point::new(1.0, 0.0), size, centre }
    }

    /// The square window of one row of the `paper` preset's joined pose.
    pub fn of_pose(pose: &[f32], side: usize) -> Self {
        let (origin, direction) = (Point::new(pose[0], pose[1]), Point::new(pose[2], pose[3]));
        Self { origin, direction, size: [side; 2], centre: Point::new(0.5, 0.5) * (side - 1) as f32 }
    }

    /// Where a pixel of the window lies in the input.
    pub fn to_input(&self, pixel: Point) -> Point {
        self.origin + pixel.rotated(self.direction)
    }

    /// Where a pixel of the input lies in the window.
    pub fn to_window(&self, pixel: Point) -> Point {
        (pixel - self.origin).rotated_back(self.direction) * self.direction.dot(self.direction).recip()
    }

    /// The window about the same middle for an input whose true resolution is `zoom` times the assumed one.
    pub fn zoomed(&self, zoom: f32) -> Self {
        let size = [0, 1].map(|axis| {
            let cells = (self.size[axis] / CELL_STRIDE) as f32 / zoom;
            (cells.ceil() as usize).min(LARGEST_CELLS[axis]) * CELL_STRIDE
        });
        let middle = |size: [usize; 2]| {
            Point::new((size[0] - CELL_STRIDE) as f32, (size[1] - CELL_STRIDE) as f32) * 0.5
        };
        let direction = self.direction * zoom;
        let origin = self.to_input(middle(self.size)) - middle(size).rotated(direction);
        Self {
            origin,
            direction,
            size,
            centre: middle(size) + (self.centre - middle(self.size)) * zoom.recip(),
        }
    }

    /// What carries this window's pixels to those of an `other` that has the input's scale.
    pub fn transform_to(&self, other: &Self) -> RigidTransform {
        RigidTransform {
            direction: self.direction.rotated_back(other.direction),
            shift: other.to_window(self.origin),
        }
    }

    /// Cells in a row.
    pub fn cells_across(&self) -> usize {
        self.size[0] / CELL_STRIDE
    }

    /// The window's pixels.
    pub fn cut(&self, input: &Plane) -> Plane {
        let [width, height] = self.size;
        let mut values = Vec::with_capacity(width * height);
        append_window(&mut values, &input.values, input.width, [self.origin, self.direction], self.size);
        Plane { width, height, values }
    }
}
