//! Ridge endings and bifurcations.

mod iso;

use serde::{Deserialize, Serialize};

use crate::geometry::Point;
pub use iso::{iso_record, read_iso_record};

/// A place where a ridge ends or splits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Minutia {
    /// In pixels.
    #[serde(flatten)]
    pub position: Point,
    /// Clockwise from the x axis, towards the side with the extra ridge.
    pub radians: f32,
    /// From 0 to 1.
    pub confidence: f32,
}

impl Minutia {
    /// This minutia after every point of its image has been moved by `warp`.
    pub fn moved(&self, warp: impl Fn(Point) -> Point) -> Self {
        let position = warp(self.position);
        let ahead = warp(self.position + Point::towards(self.radians) * 4.0);
        Self { position, radians: (ahead - position).radians(), ..*self }
    }
}
