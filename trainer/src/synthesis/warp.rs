//! Where each pixel of an impression falls on the skin.

use ridgeprint::geometry::Point;

use super::field::Undulation;
use crate::random::Random;

/// From the middle of a finger to its side.
const HALF_WIDTH: f32 = 150.0;
/// Of the fixed-point iteration that inverts a shape.
const MOST_ITERATIONS: usize = 30;

/// A smooth change of shape about the origin.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The images of the x and y axes.
    axes: [Point; 2],
    drift: [Undulation; 2],
    slip: Slip,
    /// How much the sides are foreshortened, as a camera sees them or a rolled finger leaves them.
    bulge: f32,
}

/// Plastic distortion (Cappelli, Maio and Maltoni): the middle of a finger sticks to the platen, while
/// the skin around it is dragged and twisted along.
#[derive(Clone, Copy, Default)]
struct Slip {
    centre: Point,
    /// The radius that sticks, and the reciprocal of the width of the ring that stretches.
    radius: f32,
    steepness: f32,
    shift: Point,
    twist_radians: f32,
}

impl Slip {
    fn draw(random: &mut Random) -> Self {
        let width = random.between(70.0, 170.0);
        Self {
            centre: random.offset(50.0),
            radius: random.between(0.0, 70.0),
            steepness: width.recip(),
            shift: Point::towards(random.radians()) * (width * random.between(0.0, 0.2)),
            twist_radians: random.between(-0.14, 0.14),
        }
    }

    fn at(&self, point: Point) -> Point {
        let from_centre = point - self.centre;
        let along = ((from_centre.length() - self.radius) * self.steepness).clamp(0.0, 1.0);
        (self.shift + from_centre.rotated(Point::new(0.0, self.twist_radians)))
            * (along * along * (3.0 - 2.0 * along))
    }
}

impl Shape {
    fn new(scale: f32, strain: f32, drift: f32, random: &mut Random) -> Self {
        let (size, squeeze, shear) =
            (random.normal(scale).exp(), random.normal(strain), random.normal(strain));
        let reach = random.between(45.0, 90.0);
        Self {
            axes: [Point::new(1.0 + squeeze, shear) * size, Point::new(shear, 1.0 - squeeze) * size],
            drift: [(); 2].map(|()| Undulation::new(reach, drift * reach, random)),
            slip: Slip::default(),
            bulge: 0.0,
        }
    }

    /// No change at all.
    pub fn unchanged(random: &mut Random) -> Self {
        Self::new(0.0, 0.0, 0.0, random)
    }

    /// Enough of a change, with a mirror image half the time, to make one finger another.
    pub fn of_another_finger(random: &mut Random) -> Self {
        let shape = Self::new(0.07, 0.04, random.between(0.0, 0.07), random);
        if random.chance(0.5) { shape } else { shape.mirrored() }
    }

    pub fn mirrored(mut self) -> Self {
        self.axes[0] = self.axes[0] * -1.0;
        self
    }

    /// How skin gives under one touch; a `force` of 1 is a careless one.
    pub fn of_touch(force: f32, random: &mut Random) -> Self {
        Self::new(0.03, 0.028 * force, 0.05 * force, random)
    }

    /// The same for any touch at all. Some are dragged or rolled, and some are at the wrong scale.
    pub fn of_any_touch(random: &mut Random) -> Self {
        let mut shape = Self::of_touch(random.between(0.2, 1.4), random);
        if random.chance(0.3) {
            shape.slip = Slip::draw(random);
        }
        if random.chance(0.2) {
            shape.bulge = random.between(-0.05, 0.14);
        }
        if random.chance(0.15) {
            let size = random.scale_between(0.8, 1.25);
            shape.axes = shape.axes.map(|axis| axis * size);
        }
        shape
    }

    fn apply(&self, point: Point) -> Point {
        let [x, y] = self.drift.map(|drift| drift.at(point) - drift.at(Point::default()));
        let (slip, squared) = (self.slip.at(point), (point.x / HALF_WIDTH).powi(2));
        let bulge = self.bulge * point.x * squared / (1.0 + 0.4 * squared);
        self.axes[0] * (point.x + x + slip.x + bulge) + self.axes[1] * (point.y + y + slip.y)
    }

    fn undo(&self, target: Point) -> Point {
        let [a, b] = self.axes;
        let solve = |error: Point| Point::new(error.cross(b), a.cross(error)) * a.cross(b).recip();
        let mut guess = solve(target);
        for _ in 0..MOST_ITERATIONS {
            let step = solve(target - self.apply(guess));
            guess += step;
            if step.length() < 0.1 {
                break;
            }
        }
        guess
    }
}

/// The map between an impression and the skin.
#[derive(Clone, Copy)]
pub struct Warp {
    /// A point of the impression...
    pub pixel: Point,
    /// ...and the point of the skin that lies there.
    pub anchor: Point,
    /// How far clockwise of upright the finger appears.
    pub radians: f32,
    /// The stretch of this one touch.
    pub touch: Shape,
    /// The change that all of this finger's impressions share.
    pub finger: Shape,
}

impl Warp {
    pub fn to_skin(self, pixel: Point) -> Point {
        let upright = (pixel - self.pixel).rotated_back(Point::towards(self.radians));
        self.anchor + self.finger.apply(self.touch.apply(upright))
    }

    pub fn to_impression(self, skin: Point) -> Point {
        let upright = self.touch.undo(self.finger.undo(skin - self.anchor));
        self.pixel + upright.rotated(Point::towards(self.radians))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warp_and_its_inverse_agree_to_within_a_pixel() {
        for seed in 0..200 {
            let random = &mut Random::keyed(&[seed]);
            let (touch, finger) = (Shape::of_any_touch(random), Shape::of_another_finger(random));
            let warp = Warp {
                pixel: random.offset(50.0),
                anchor: random.offset(50.0),
                radians: random.radians(),
                touch,
                finger,
            };
            let pixel = warp.pixel + random.offset(80.0);
            assert!((warp.to_impression(warp.to_skin(pixel)) - pixel).length() < 1.0, "seed {seed}");
        }
    }
}
