//! Where each pixel of an impression falls on the skin.

use ridgeprint::geometry::Point;

use super::field::Undulation;
use crate::random::Random;

/// A smooth change of shape about the origin.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The images of the x and y axes.
    axes: [Point; 2],
    drift: [Undulation; 2],
}

impl Shape {
    fn new(scale: f32, strain: f32, drift: f32, random: &mut Random) -> Self {
        let (size, squeeze, shear) =
            (random.normal(scale).exp(), random.normal(strain), random.normal(strain));
        let reach = random.between(45.0, 90.0);
        Self {
            axes: [Point::new(1.0 + squeeze, shear) * size, Point::new(shear, 1.0 - squeeze) * size],
            drift: [(); 2].map(|()| Undulation::new(reach, drift * reach, random)),
        }
    }

    /// No change at all.
    pub fn unchanged(random: &mut Random) -> Self {
        Self::new(0.0, 0.0, 0.0, random)
    }

    /// Enough of a change, with a mirror image half the time, to make one finger another.
    pub fn of_another_finger(random: &mut Random) -> Self {
        let mut shape = Self::new(0.07, 0.04, random.between(0.0, 0.07), random);
        shape.axes[0] = shape.axes[0] * random.sign();
        shape
    }

    /// How skin gives under one touch; a `force` of 1 is a careless one.
    pub fn of_touch(force: f32, random: &mut Random) -> Self {
        Self::new(0.03, 0.028 * force, 0.05 * force, random)
    }

    fn apply(&self, point: Point) -> Point {
        let [x, y] = self.drift.map(|drift| drift.at(point) - drift.at(Point::default()));
        self.axes[0] * (point.x + x) + self.axes[1] * (point.y + y)
    }

    fn undo(&self, target: Point) -> Point {
        let [a, b] = self.axes;
        let solve = |error: Point| Point::new(error.cross(b), a.cross(error)) * a.cross(b).recip();
        (0..5).fold(solve(target), |guess, _| guess + solve(target - self.apply(guess)))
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
        let upright = (pixel - self.pixel).turned_back(Point::towards(self.radians));
        self.anchor + self.finger.apply(self.touch.apply(upright))
    }

    pub fn to_impression(self, skin: Point) -> Point {
        let upright = self.touch.undo(self.finger.undo(skin - self.anchor));
        self.pixel + upright.turned(Point::towards(self.radians))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warp_and_its_inverse_agree_to_within_a_pixel() {
        for seed in 0..200 {
            let random = &mut Random::keyed(&[seed]);
            let (touch, finger) = (Shape::of_touch(1.4, random), Shape::of_another_finger(random));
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
