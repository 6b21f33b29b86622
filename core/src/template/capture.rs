//! What a template remembers of the image that it came from.

use crate::geometry::Point;

/// How a finger was captured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    /// Pressed on a reader, or inked on a card.
    #[default]
    Contact,
    /// Photographed.
    Photo,
    /// Known only by the minutiae that another program found.
    Record,
}

/// Steps to the pixel of a stored position.
const POSITION_STEPS: f32 = 8.0;
/// Steps to the radian of a stored direction.
const DIRECTION_STEPS: f32 = 10_000.0;

/// Where a touch lay on its reader, and how strong it was. That tells it from its own residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The first view's origin, across and down, and its direction.
    pose: [i16; 3],
    /// In grey levels; never zero.
    contrast: u8,
}

impl Placement {
    pub(super) const BYTES: usize = 7;

    /// That of a view with this `origin` and `direction` in the network's input, whose ridges span
    /// `contrast`, where black to white is 1.
    pub fn new(origin: Point, direction: Point, contrast: f32) -> Self {
        let pose =
            [origin.x * POSITION_STEPS, origin.y * POSITION_STEPS, direction.radians() * DIRECTION_STEPS];
        Self {
            pose: pose.map(|value| value.round() as i16),
            contrast: ((contrast * 255.0).round() as u8).max(1),
        }
    }

    /// Where a pixel of the first view lay in the network's input.
    pub(crate) fn on_reader(&self, pixel: Point) -> Point {
        let [x, y, radians] = self.pose.map(f32::from);
        Point::new(x, y) * POSITION_STEPS.recip() + pixel.rotated(Point::towards(radians / DIRECTION_STEPS))
    }

    pub(crate) fn contrast(&self) -> f32 {
        self.contrast.into()
    }

    pub(super) fn to_bytes(self) -> [u8; Self::BYTES] {
        let [[a, b], [c, d], [e, f]] = self.pose.map(i16::to_le_bytes);
        [a, b, c, d, e, f, self.contrast]
    }

    /// `None` for the zeros of a template that has none.
    pub(super) fn from_bytes([a, b, c, d, e, f, contrast]: [u8; Self::BYTES]) -> Option<Self> {
        (contrast > 0).then(|| Self { pose: [[a, b], [c, d], [e, f]].map(i16::from_le_bytes), contrast })
    }
}
