//! The part of the input that is turned upright and described.

use burn::tensor::Tensor;

use crate::geometry::Point;
use crate::network::compact::CELL_STRIDE;
use crate::network::{sample, tensor};
use crate::template::GRID_SIDE;

/// The largest window: 21 × 26 mm, more than a finger lays flat.
const LARGEST: [usize; 2] = [26 * CELL_STRIDE, GRID_SIDE * CELL_STRIDE];
/// Room left around the outermost votes on the finger.
const MARGIN: f32 = 12.0;

/// A turned rectangle over the network's input, in its pixels.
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
    pub fn upright([width, height]: [usize; 2]) -> Self {
        let middle = Point::new(width as f32, height as f32) * 0.5;
        Self::around(&[Point::default(), middle * 2.0], Point::new(1.0, 0.0), middle)
    }

    /// The square window of one row of a [joined pose](crate::network::paper::Pose::joined).
    pub fn of_pose(pose: &[f32], side: usize) -> Self {
        let (origin, direction) = (Point::new(pose[0], pose[1]), Point::new(pose[2], pose[3]));
        Self { origin, direction, size: [side; 2], centre: Point::new(0.5, 0.5) * (side - 1) as f32 }
    }

    /// The smallest window that holds `points` or, if none can, the largest about their middle.
    pub(super) fn around(points: &[Point], direction: Point, centre: Point) -> Self {
        let span = |axis: fn(Point) -> f32, largest: usize| {
            let values = points.iter().map(|point| axis(point.turned_back(direction)));
            let low = values.clone().fold(f32::MAX, f32::min) - MARGIN;
            let high = values.clone().fold(f32::MIN, f32::max) + MARGIN;
            let len = ((high - low) as usize).next_multiple_of(CELL_STRIDE).clamp(CELL_STRIDE, largest);
            let start = values.sum::<f32>() / points.len() as f32 - len as f32 / 2.0;
            (start.min(high - len as f32).max(low) + CELL_STRIDE as f32 / 2.0, len)
        };
        let ((left, width), (top, height)) =
            (span(|point| point.x, LARGEST[0]), span(|point| point.y, LARGEST[1]));
        let origin = Point::new(left, top).turned(direction);
        Self { origin, direction, size: [width, height], centre: (centre - origin).turned_back(direction) }
    }

    /// Where a pixel of the window lies in the input.
    pub fn to_input(&self, pixel: Point) -> Point {
        self.origin + pixel.turned(self.direction)
    }

    /// Where a pixel of the input lies in the window.
    pub fn to_window(&self, pixel: Point) -> Point {
        (pixel - self.origin).turned_back(self.direction) * self.direction.dot(self.direction).recip()
    }

    /// Cells in a row.
    pub fn cells_across(&self) -> usize {
        self.size[0] / CELL_STRIDE
    }

    /// The window's pixels, `[1, height, width, 1]`.
    pub fn cut(&self, input: Tensor<4>) -> Tensor<4> {
        let device = input.device();
        let point = |point: Point| tensor(vec![point.x, point.y], [1, 2], &device);
        sample(input, point(self.origin), point(self.direction), self.size)
    }
}
