//! The shape of a finger, and the marks on it. Lengths are in millimetres.

use ridgeprint::geometry::Point;
use ridgeprint::photo::{Fingertip, RADII_TO_TIP};

use super::colour::{bump, step};
use crate::random::Random;

/// Which side of a finger faces the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Pad,
    Back,
    /// A thumb beside the fingers, or a finger bent at its knuckle: no print shows.
    Neither,
}

#[derive(Clone)]
pub struct Finger {
    pub tip: Point,
    /// The unit vector towards the tip.
    pub direction: Point,
    pub radius: f32,
    pub length: f32,
    pub side: Side,
    /// The length of the rounded end.
    cap: f32,
    /// Width gained for each millimetre from the tip, as a share.
    taper: f32,
    bend: f32,
    /// How far each joint narrows the finger, or if negative, swells it.
    waist: f32,
    plumpness: f32,
    /// From the tip to each joint.
    joints: [f32; 3],
    lines: Vec<Line>,
    /// How far the nail reaches past the tip.
    pub overhang: f32,
    nail_length: f32,
}

/// A crease or a wrinkle, in the finger's own frame.
#[derive(Clone)]
struct Line {
    middle: Point,
    direction: Point,
    curve: f32,
    half_length: f32,
    half_width: f32,
    depth: f32,
}

/// A place on or beside a finger.
#[derive(Clone, Copy)]
pub struct Spot {
    /// To the right of the axis, and down from the tip.
    pub at: Point,
    /// How far inside the outline it lies.
    pub inset: f32,
    /// The part of the surface's normal that lies in the picture, in the finger's frame.
    pub slope: Point,
}

impl Finger {
    /// `creasing` is how deep this person's creases are.
    pub fn draw(
        tip: Point,
        direction: Point,
        radius: f32,
        side: Side,
        creasing: f32,
        random: &mut Random,
    ) -> Self {
        let first = radius * random.between(2.7, 3.9);
        let second = first + radius * random.between(2.2, 3.3);
        let joints = [first, second, second + radius * random.between(2.3, 3.2)];
        let mut lines = Vec::new();
        for (joint, most) in joints.into_iter().zip([3, 4, 3]) {
            let (count, spread) = if side == Side::Back { (5, 2.2) } else { (1 + random.below(most), 1.3) };
            let lean = random.normal(0.08);
            lines.extend((0..count).map(|index| Line {
                middle: Point::new(
                    random.normal(1.0),
                    joint + if index == 0 { 0.0 } else { random.normal(spread) },
                ),
                direction: Point::towards(lean + random.normal(0.04)),
                curve: random.normal(if side == Side::Back { 0.04 } else { 0.02 }),
                half_length: radius * if side == Side::Back { 0.8 } else { random.between(1.1, 2.5) },
                half_width: random.scale_between(0.3, 1.3),
                depth: creasing * random.between(0.3, 1.0),
            }));
        }
        for _ in 0..(random.between(0.0, 1.0).powi(2) * 18.0) as usize {
            let lengthwise = if random.chance(0.5) { std::f32::consts::FRAC_PI_2 } else { 0.0 };
            lines.push(Line {
                middle: Point::new(random.normal(0.45 * radius), random.between(radius, joints[2])),
                direction: Point::towards(lengthwise + random.normal(0.25)),
                curve: random.normal(0.02),
                half_length: random.between(3.0, 9.0),
                half_width: random.between(0.15, 0.45),
                depth: creasing * random.between(-0.3, 0.6),
            });
        }
        Self {
            tip,
            direction,
            radius,
            length: joints[2] + 2.0 * radius,
            side,
            cap: radius * random.between(0.95, 1.8),
            taper: random.between(0.0005, 0.0055),
            bend: random.normal(0.0005),
            waist: random.between(-0.05, 0.11),
            plumpness: random.between(0.0, 1.6),
            joints,
            lines,
            overhang: if random.chance(0.3) { random.scale_between(0.4, 4.0) } else { 0.0 },
            nail_length: radius * random.between(1.3, 1.9),
        }
    }

    /// The rotation from the finger's frame to the scene's.
    pub fn right(&self) -> Point {
        Point::new(-self.direction.y, self.direction.x)
    }

    pub fn fingertip(&self) -> Fingertip {
        let centre = self.tip - self.direction * (RADII_TO_TIP * self.radius);
        Fingertip { centre, direction: self.direction, radius: self.radius }
    }

    /// `None` further than `reach` from the finger.
    pub fn spot(&self, place: Point, reach: f32) -> Option<Spot> {
        let Point { x, y } = (place - self.tip).rotated_back(self.right());
        let below_pad = y - RADII_TO_TIP * self.radius;
        let x = x - self.bend * below_pad * below_pad;
        if x.abs() > 1.5 * self.radius + reach || y < -reach || y > self.length + reach {
            return None;
        }
        let joints: f32 = self.joints.iter().map(|joint| bump((y - joint) / self.radius)).sum();
        let half_width = self.radius * (1.0 + self.taper * below_pad - self.waist * joints);
        let ends = (y / self.cap - 1.0).min(0.0) + ((y - self.length) / half_width + 1.0).max(0.0);
        let slope = Point::new(x / half_width, ends);
        Some(Spot { at: Point::new(x, y), inset: (1.0 - slope.length()) * half_width, slope })
    }

    /// How surely `spot` lies between the tip and the first joint.
    pub fn is_distal(&self, spot: &Spot) -> f32 {
        step((self.joints[0] - spot.at.y) / (0.15 * self.radius))
    }

    /// How much creases darken `spot`, seen through pixels of this size.
    pub fn creasing(&self, spot: &Spot, pixel: f32) -> f32 {
        let darkness = |line: &Line| {
            let at = (spot.at - line.middle).rotated_back(line.direction);
            let width = line.half_width + pixel;
            let off = at.y - line.curve * at.x * at.x;
            if off.abs() > width {
                return 0.0;
            }
            line.depth * line.half_width / width * bump(off / width) * bump(at.x / line.half_length)
        };
        self.lines.iter().map(darkness).sum::<f32>().min(0.85)
    }

    /// How near `spot` is to a joint, from 0 to 1, and the slope with which the flesh sinks towards it.
    pub fn fold(&self, spot: &Spot) -> (f32, f32) {
        let past =
            self.joints.iter().map(|joint| (spot.at.y - joint) / self.radius).find(|past| past.abs() < 1.0);
        past.map_or((0.0, 0.0), |past| (bump(past).powi(2), -self.plumpness * past * bump(past)))
    }

    /// How far inside the nail's outline `spot` lies.
    pub fn nail_inset(&self, spot: &Spot) -> f32 {
        let start = if self.overhang > 0.0 { -self.overhang } else { 0.12 * self.radius };
        let (half_width, half_length) = (0.68 * self.radius, (self.nail_length - start) / 2.0);
        let (across, along) = (spot.at.x / half_width, (spot.at.y - start) / half_length - 1.0);
        (1.0 - (across.abs().powi(3) + along.abs().powi(3)).cbrt()) * half_width
    }
}
