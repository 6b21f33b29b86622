//! Ridges drawn by a formula. They are the non-prints that look most like skin.

use std::f32::consts::TAU;

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::Field;
use super::field::Undulation;
use crate::random::Random;

/// The contour lines of some smooth or regular figure, from −1 to 1.
pub fn waves(width: usize, height: usize, random: &mut Random) -> Plane {
    let period =
        if random.chance(0.75) { random.between(6.0, 13.0) } else { random.scale_between(3.0, 50.0) };
    let centre = random.point_in(width, height) + random.offset(30.0);
    let (direction, figure) = (Point::towards(random.radians()), figure(period, random));
    let sways = [0.5, 0.15].map(|chance| Sway::draw(chance, random));
    let bend = Undulation::new(random.between(30.0, 90.0), random.between(-14.0, 10.0).max(0.0), random);
    let bend = Field::from_fn(width, height, |pixel| bend.at(pixel)).expanded(width, height);
    let distance = Plane::from_fn(width, height, |pixel| {
        let at = (pixel - centre).rotated(direction);
        figure(at + Point::new(sways[0].at(at.y), sways[1].at(at.x)))
    });
    distance.zip(&bend, |distance, bend| ((distance + bend) * TAU / period).cos())
}

/// How far across its lines each point of a figure lies, in pixels.
fn figure(period: f32, random: &mut Random) -> Box<dyn Fn(Point) -> f32> {
    let (aspect, chirp) = (random.scale_between(0.6, 1.6), random.normal(0.0007));
    let (reach, arms) = (random.scale_between(15.0, 150.0), random.below(4) as f32 + 1.0);
    let spokes = (random.between(80.0, 400.0) * TAU / period).round();
    let ring = move |at: Point| Point::new(at.x, at.y * aspect).length();
    match random.below(14) {
        0..4 => Box::new(|at| at.x),
        4 => Box::new(move |at| at.x * (1.0 + chirp * at.x)),
        5 => Box::new(move |at| at.length() * (1.0 + chirp * at.length())),
        6 => Box::new(ring),
        7 => Box::new(move |at| at.length() + arms * at.radians() * period / TAU),
        // A flower, an arch, and a running track or one end of it.
        8 => Box::new(move |at| ring(at) * (1.0 + 0.3 / (arms + 1.0) * ((arms + 1.0) * at.radians()).cos())),
        9 => Box::new(move |at| at.x + reach * aspect / (1.0 + (at.y / reach).powi(2))),
        10 => Box::new(move |at| ring(Point::new(at.x, at.y - at.y.clamp(-reach * arms, reach)))),
        // A saddle, a fan, and nested diamonds.
        11 => Box::new(move |at| at.x * at.y / (at.length() + reach) * 2.0),
        12 => Box::new(move |at| (at + Point::new(reach * arms, 0.0)).radians() * spokes * period / TAU),
        _ => Box::new(move |at| 0.7 * (at.x.abs() + aspect * at.y.abs())),
    }
}

/// A regular swing from side to side, smooth or in a zigzag.
struct Sway {
    height: f32,
    length: f32,
    is_zigzag: bool,
}

impl Sway {
    fn draw(chance: f32, random: &mut Random) -> Self {
        let length = random.scale_between(6.0, 70.0);
        let height = if random.chance(chance) { length * random.scale_between(0.1, 1.1) } else { 0.0 };
        Self { height, length, is_zigzag: random.chance(0.15) }
    }

    fn at(&self, along: f32) -> f32 {
        if self.height == 0.0 {
            return 0.0;
        }
        let swing = (along / self.length).sin();
        self.height * if self.is_zigzag { swing.asin() } else { swing }
    }
}
