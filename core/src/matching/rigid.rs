//! Rigid transforms of the plane.

use serde::{Deserialize, Serialize};

use crate::geometry::Point;

/// A rotation about the origin, and then a translation.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RigidTransform {
    /// The unit vector that the x axis is carried to.
    pub direction: Point,
    /// Where the origin is carried.
    pub shift: Point,
}

impl RigidTransform {
    /// Where `place` is carried.
    pub fn apply(&self, place: Point) -> Point {
        place.rotated(self.direction) + self.shift
    }

    /// Weighted least squares (Procrustes): the transform that best carries each point to its partner.
    pub fn fit(pairs: impl Iterator<Item = (Point, Point, f32)> + Clone) -> Self {
        let zero = Point::default();
        let (from, to, total) = pairs
            .clone()
            .fold((zero, zero, 1e-9), |sum, (a, b, w)| (sum.0 + a * w, sum.1 + b * w, sum.2 + w));
        let (from, to) = (from * total.recip(), to * total.recip());
        // The first term gives a lone pair no rotation.
        let spin =
            pairs.fold(Point::new(1e-3, 0.0), |sum, (a, b, w)| sum + (b - to).rotated_back(a - from) * w);
        let direction = spin * spin.length().max(1e-9).recip();
        Self { direction, shift: to - from.rotated(direction) }
    }
}
