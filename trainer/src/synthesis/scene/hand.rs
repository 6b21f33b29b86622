//! A hand in a pose. Lengths are in millimetres.

use ridgeprint::geometry::Point;

use super::colour::{Colour, bump};
use super::finger::{Finger, Side, Spot};
use crate::random::Random;

/// What a hand holds up to the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Gesture {
    /// The pads of four fingers
    Hand,
    /// The pad of one finger
    Fingertip,
    /// The back of a hand
    Back,
}

/// The index, middle, ring and little fingers: their radii, and how far their tips lie below the highest.
const RADII: [f32; 4] = [1.0, 1.03, 0.97, 0.86];
const DROPS: [(f32, f32); 4] = [(3.0, 17.0), (0.0, 0.0), (2.0, 11.0), (18.0, 36.0)];

/// What stays the same from one photo of a hand to the next.
#[derive(Clone)]
pub struct Anatomy {
    pub colour: Colour,
    /// Multiplies the colour towards the fingers' ends.
    pub flush: Colour,
    /// Multiplies the colour about the joints.
    pub pigment: Colour,
    pub nail: Colour,
    radius: f32,
    is_left: bool,
    creasing: f32,
    key: u64,
}

pub struct Hand {
    pub anatomy: Anatomy,
    /// The index finger first. Where they overlap, the one that a place lies deeper inside shows.
    pub fingers: Vec<Finger>,
    pub palm: Palm,
}

pub struct Palm {
    centre: Point,
    right: Point,
    half_size: Point,
    /// The middle and the radius of the circle that each crease follows.
    creases: [(Point, f32); 3],
}

impl Anatomy {
    pub fn draw(random: &mut Random) -> Self {
        let colour = Colour::skin(random);
        let flush = random.between(-0.1, 0.35);
        let natural =
            colour.towards(Colour([0.7, 0.4, 0.4]), random.between(0.1, 0.7)) * random.between(0.9, 1.3);
        Self {
            colour,
            flush: Colour([1.0, 1.0 - flush, 1.0 - flush * random.between(0.3, 1.0)])
                * random.between(0.9, 1.3),
            pigment: Colour::grey(1.0).towards(Colour([0.5, 0.4, 0.25]), random.between(0.0, 1.0).powi(2)),
            nail: if random.chance(0.2) { Colour::of_thing(random) } else { natural },
            radius: random.between(6.8, 9.2),
            is_left: random.chance(0.5),
            creasing: random.between(0.15, 1.2),
            key: random.key(),
        }
    }

    /// The hand, with its middle finger's tip at `top` and pointing along `direction`.
    pub fn posed(&self, gesture: Gesture, top: Point, direction: Point, random: &mut Random) -> Hand {
        let own = &mut Random::keyed(&[self.key]);
        let right = Point::new(-direction.y, direction.x);
        let mirror = if self.is_left { 1.0 } else { -1.0 };
        let size = self.radius / 8.0;
        let to_scene = |at: Point| Point::new(at.x * mirror, at.y).rotated(right);
        let side = if gesture == Gesture::Back { Side::Back } else { Side::Pad };
        let spread = if random.chance(0.7) { random.between(-0.06, 0.0) } else { random.between(0.0, 0.22) };
        let is_pointing = gesture == Gesture::Fingertip || gesture == Gesture::Back && random.chance(0.3);
        let (knuckles, pitch) =
            (own.between(68.0, 88.0) * size, 2.0 * self.radius * random.between(1.0, 1.2));

        let mut fingers = Vec::new();
        for (index, (radius, (least, most))) in RADII.into_iter().zip(DROPS).enumerate() {
            let (radius, drop) =
                (self.radius * radius * own.between(0.95, 1.05), own.between(least, most) * size);
            let base = Point::new((index as f32 - 1.0) * pitch, knuckles);
            let lean = spread * (index as f32 - 1.3) + random.normal(0.012 + 0.2 * spread.max(0.0));
            let along = Point::new(lean.sin(), -lean.cos());
            let is_curled = is_pointing && index > 0;
            let length = if is_curled { random.between(5.0, 25.0) } else { knuckles - drop };
            let (tip, side) =
                (top + to_scene(base + along * length), if is_curled { Side::Neither } else { side });
            let mut finger = Finger::draw(tip, to_scene(along), radius, side, self.creasing, own);
            finger.length = length + 3.0 * radius;
            fingers.push(finger);
        }
        let lean = -random.between(0.05, 1.1);
        let along = Point::new(lean.sin(), -lean.cos());
        let tip =
            Point::new(-1.3 * pitch, knuckles + 62.0 * size) + along * (random.between(55.0, 75.0) * size);
        fingers.push(Finger::draw(
            top + to_scene(tip),
            to_scene(along),
            self.radius,
            Side::Neither,
            self.creasing,
            own,
        ));

        let half_size = Point::new(2.08 * pitch, 75.0 * size);
        let crease = |_| (Point::new(own.normal(40.0), own.between(-130.0, -60.0)), own.between(50.0, 90.0));
        let centre = top + to_scene(Point::new(0.45 * pitch, knuckles - 4.0 + half_size.y));
        Hand {
            anatomy: self.clone(),
            fingers,
            palm: Palm { centre, right, half_size, creases: [0; 3].map(crease) },
        }
    }
}

impl Palm {
    pub fn right(&self) -> Point {
        self.right
    }

    pub fn spot(&self, place: Point) -> Spot {
        const ROUNDING: f32 = 16.0;
        let at = (place - self.centre).rotated_back(self.right);
        let beyond = |at: f32, half: f32| (at.abs() - half + ROUNDING).max(0.0).copysign(at) / ROUNDING;
        let slope = Point::new(beyond(at.x, self.half_size.x), beyond(at.y, self.half_size.y));
        Spot { at, inset: (1.0 - slope.length()) * ROUNDING, slope }
    }

    pub fn creasing(&self, spot: &Spot, pixel: f32) -> f32 {
        let darkness =
            |&(middle, radius): &(Point, f32)| bump(((spot.at - middle).length() - radius) / (0.8 + pixel));
        self.creases.iter().map(darkness).fold(0.0, f32::max) * 0.5 / (1.0 + pixel)
    }
}
