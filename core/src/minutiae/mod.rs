//! Ridge endings and bifurcations.

pub mod matching;
mod record;

use serde::{Deserialize, Serialize};

use crate::geometry::Point;
pub use record::{RecordView, Standard, is_record, read_record};

/// What happens to the ridge, where ridges are dark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MinutiaKind {
    /// It is not known.
    #[default]
    Other,
    /// It ends.
    Ending,
    /// It splits.
    Bifurcation,
}

impl MinutiaKind {
    /// The standards number the kinds as this type does.
    pub(crate) fn of_code(code: u8) -> Self {
        [Self::Other, Self::Ending, Self::Bifurcation].get(usize::from(code)).copied().unwrap_or_default()
    }
}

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
    /// The standards call this its type.
    #[serde(default, rename = "type")]
    pub kind: MinutiaKind,
}

impl Minutia {
    /// One that is certainly there, of no known kind.
    pub fn at(position: Point, radians: f32) -> Self {
        Self { position, radians, confidence: 1.0, kind: MinutiaKind::Other }
    }

    /// This minutia after every point of its image has been moved by `warp`.
    pub fn moved(&self, warp: impl Fn(Point) -> Point) -> Self {
        let position = warp(self.position);
        let ahead = warp(self.position + Point::towards(self.radians) * 4.0);
        Self { position, radians: (ahead - position).radians(), ..*self }
    }
}
