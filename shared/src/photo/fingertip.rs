//! Where a fingertip lies.

use serde::Serialize;

use crate::geometry::Point;

/// From the pad's centre to the end of the finger, in radii.
pub const RADII_TO_TIP: f32 = 1.5;

/// A fingertip, in the pixels of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Fingertip {
    /// The middle of the pad, on the finger's axis.
    pub centre: Point,
    /// The unit vector along the finger, towards its end.
    pub direction: Point,
    /// Half of the finger's width at the centre.
    pub radius: f32,
}

impl Fingertip {
    /// The unit vector to the right, when the finger points up.
    pub fn right(&self) -> Point {
        Point::new(-self.direction.y, self.direction.x)
    }

    /// The place that lies `radii` to the right of the centre and down from it, when the finger points up.
    pub fn place(&self, radii: Point) -> Point {
        self.centre + radii.rotated(self.right()) * self.radius
    }

    /// The inverse of [`place`](Self::place).
    pub fn radii(&self, place: Point) -> Point {
        (place - self.centre).rotated_back(self.right()) * self.radius.recip()
    }
}
