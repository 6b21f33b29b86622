//! Ridge flows of each pattern class, from a model of cores and deltas.

use std::f32::consts::PI;

use clap::ValueEnum;
use ridgeprint::geometry::Point;
use serde::Serialize;

use super::field::Undulation;
use super::{Field, Flow};
use crate::random::Random;

pub(super) const WIDTH: usize = 400;
pub(super) const HEIGHT: usize = 512;

/// The Henry classes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Pattern {
    Arch,
    TentedArch,
    LeftLoop,
    RightLoop,
    Whorl,
}

impl Pattern {
    /// A class about as often as people have it, though arches a little more.
    pub fn draw(random: &mut Random) -> Self {
        match random.below(20) {
            0..2 => Self::Arch,
            2 => Self::TentedArch,
            3..9 => Self::LeftLoop,
            9..15 => Self::RightLoop,
            _ => Self::Whorl,
        }
    }

    /// Each core with a delta, measured from the upper core.
    fn singularities(self, random: &mut Random) -> Vec<(Point, Point)> {
        let top = Point::default();
        let mut delta = |side: f32, [near, far]: [f32; 2]| {
            let below = random.between(70.0, 170.0);
            Point::new(side * below * random.between(near, far), below)
        };
        match self {
            Self::Arch => Vec::new(),
            Self::TentedArch => vec![(top, Point::new(random.normal(6.0), random.between(40.0, 100.0)))],
            Self::LeftLoop => vec![(top, delta(1.0, [0.2, 0.7]))],
            Self::RightLoop => vec![(top, delta(-1.0, [0.2, 0.7]))],
            Self::Whorl => {
                let (left, right) = (delta(-1.0, [0.7, 1.3]), delta(1.0, [0.7, 1.3]));
                let lower = Point::towards(PI / 2.0 + random.normal(0.55)) * random.scale_between(12.0, 80.0);
                let beneath = Point::new(0.0, lower.y.max(0.0) / 2.0);
                vec![(top, left + beneath), (lower, right + beneath)]
            }
        }
    }

    /// A new flow of this class.
    pub fn flow(self, random: &mut Random) -> Flow {
        let middle = Point::new(WIDTH as f32, HEIGHT as f32) * 0.5;
        let core = middle + Point::new(random.normal(12.0), random.between(-50.0, 10.0));
        let singularities = self.singularities(random);
        let lowest = singularities.iter().map(|(_, delta)| delta.y).fold(90.0, f32::max);
        // Ridges lie flat along the joint's crease, and above it follow circles through two
        // points on the crease, one to either side of the finger.
        let crease = lowest + random.between(30.0, 80.0);
        let (half_span, roundness) = (random.between(210.0, 280.0), random.between(0.75, 1.1));
        let hump = if self == Self::Arch { random.between(0.7, 1.8) } else { 0.0 };
        let hump_width = random.between(45.0, 90.0);
        let wander = Undulation::new(random.between(35.0, 70.0), random.between(0.03, 0.09), random);

        let radians = |pixel: Point| {
            let at = pixel - core;
            let above = Point::new(at.x, at.y.min(crease - 1.0));
            let from = |x: f32, y: f32| (above - Point::new(x, y)).radians();
            let circles = roundness * (from(half_span, crease) + from(-half_span, crease) + PI);
            // Reflecting each singularity in the crease keeps the ridges flat along it.
            let around = |point: &Point| from(point.x, point.y) + from(point.x, 2.0 * crease - point.y);
            let singular: f32 =
                singularities.iter().map(|(core, delta)| (around(core) - around(delta)) / 2.0).sum();
            let (across, down) = (at.x / hump_width, at.y / (0.55 * crease));
            let slope = hump * across * (-0.5 * (across * across + down * down)).exp();
            circles + singular + slope.atan() + wander.at(pixel)
        };
        let angles = Field::from_fn(WIDTH, HEIGHT, radians).0;
        let doubled = [f32::cos, f32::sin].map(|part| Field(angles.map(|angle| part(2.0 * angle))));

        Flow::new(WIDTH, HEIGHT, doubled, outline(random))
    }
}

/// The area of a whole finger: round at the tip, and squarer at the joint.
pub(super) fn outline(random: &mut Random) -> Field {
    let radii = Point::new(random.between(145.0, 185.0), random.between(205.0, 240.0));
    Field::from_fn(WIDTH, HEIGHT, |pixel| {
        let at = pixel - Point::new(WIDTH as f32, HEIGHT as f32) * 0.5;
        let squareness = if at.y < 0.0 { 2.3 } else { 3.5 };
        let reach = (at.x / radii.x).abs().powf(squareness) + (at.y / radii.y).abs().powf(squareness);
        (0.5 + 3.0 * (1.0 - reach)).clamp(0.0, 1.0)
    })
}

#[cfg(test)]
mod tests {
    use ridgeprint::geometry::wrap_radians;

    use super::*;

    /// The places round which the ridges make half a turn forwards (cores) and backwards (deltas).
    fn cores_and_deltas(flow: &Flow) -> [Vec<Point>; 2] {
        let corners =
            [(0.0, 0.0), (4.0, 0.0), (4.0, 4.0), (0.0, 4.0), (0.0, 0.0)].map(|(x, y)| Point::new(x, y));
        let half_turns = |at: Point| {
            let doubled = corners.map(|corner| 2.0 * flow.radians(at + corner));
            (doubled.windows(2).map(|two| wrap_radians(two[1] - two[0])).sum::<f32>() / (2.0 * PI)).round()
        };
        let places = (0..WIDTH * HEIGHT / 16).map(|index| Point::in_grid(index, WIDTH / 4) * 4.0);
        [1.0, -1.0].map(|sign| places.clone().filter(|&at| half_turns(at) == sign).collect())
    }

    #[test]
    fn each_class_has_its_cores_and_deltas() {
        use Pattern::*;
        for (pattern, count, delta_side) in
            [(Arch, 0, 0.0), (TentedArch, 1, 0.0), (LeftLoop, 1, 1.0), (RightLoop, 1, -1.0), (Whorl, 2, 0.0)]
        {
            let [cores, deltas] = cores_and_deltas(&pattern.flow(&mut Random::keyed(&[1])));
            assert_eq!((cores.len(), deltas.len()), (count, count), "{pattern:?}");
            assert!(delta_side == 0.0 || (deltas[0].x - cores[0].x).signum() == delta_side, "{pattern:?}");
        }
    }
}
