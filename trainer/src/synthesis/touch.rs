//! One press of a finger: which skin makes contact, and how cleanly.

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::field::{Grain, Undulation, add_noise};
use super::{Field, Flaws, Sensor, Shape, Skin, Warp, marks, remap};
use crate::random::Random;

/// How a finger meets the sensor.
pub struct Touch {
    /// The impression's width and height.
    pub size: [usize; 2],
    pub warp: Warp,
    /// The middle of the oval of skin that makes contact, in the impression.
    pub pressed: Point,
    /// 0 for clean skin, 1 for the driest, wettest or most worn that is still of use.
    pub wear: f32,
    pub flaws: Flaws,
}

/// What a sensor saw.
pub struct Impression {
    /// From 0 for black to 1 for white.
    pub grey: Plane,
    /// Above a half where the finger shows.
    pub mask: Field,
}

impl Touch {
    /// Any touch from a careful one to the worst that is still of use, in a square of `side` pixels.
    /// It has the skin's `anchor` in the middle, and lies `radians` clockwise of upright.
    pub fn draw(
        skin: &Skin,
        finger: Shape,
        side: usize,
        (anchor, radians): (Point, f32),
        random: &mut Random,
    ) -> Self {
        let middle = Point::new(0.5, 0.5) * side as f32;
        Self {
            size: [side; 2],
            warp: Warp { pixel: middle, anchor, radians, touch: Shape::of_any_touch(random), finger },
            pressed: middle + random.offset(30.0),
            // A real print brings wear of its own.
            wear: random.between(0.0, if skin.is_real { 0.8 } else { 1.2 }),
            flaws: Flaws::draw(random),
        }
    }

    pub fn impress(&self, skin: &Skin, sensor: Sensor, random: &mut Random) -> Impression {
        let (ink, contact) = self.ink(skin, random);
        sensor.capture(&ink, contact, random)
    }

    /// The empty platen after this touch, with the faint print that it left.
    pub fn residue(&self, skin: &Skin, random: &mut Random) -> Impression {
        let ((ink, contact), strength) = (self.ink(skin, random), random.scale_between(0.03, 0.12));
        Sensor::Optical.capture(&ink.map(|ink| strength * ink), Field(contact.0.map(|_| 0.0)), random)
    }

    /// The skin's ridges and area, where they fall in the impression.
    pub(super) fn unrolled(&self, skin: &Skin, random: &mut Random) -> (Plane, Field) {
        let [width, height] = self.size;
        let [x, y] = Field::of_points(width, height, |pixel| self.warp.to_skin(pixel));
        let ridges = remap(&skin.ridges, &x.expanded(width, height), &y.expanded(width, height));
        (ridges, self.flaws.erode(Field(remap(&skin.area.0, &x.in_nodes(), &y.in_nodes())), random))
    }

    /// 1 where a ridge touches and 0 where nothing does; and where the finger makes contact.
    fn ink(&self, skin: &Skin, random: &mut Random) -> (Plane, Field) {
        let [width, height] = self.size;
        let (ridges, area) = self.unrolled(skin, random);
        let contact = Field(self.oval(random).0.zip(&area.0, f32::min));
        let ridges = self.flaws.smear(ridges, random);

        let mut relief = self
            .smudged(&ridges, random)
            .zip(&self.pressure(&contact, random), |ridge, pressure| ridge + pressure);
        for (grain, most) in [(Grain::Fine, 0.55), (Grain::Speckle, 0.6), (Grain::Blotch, 0.35)] {
            add_noise(&mut relief, grain, self.wear * random.between(0.0, most), random);
        }
        self.crease(&mut relief, random);

        let sharpness = random.scale_between(0.4, 2.0);
        let ink = relief.zip(&contact.expanded(width, height), |relief, contact| {
            (0.5 + sharpness * relief).clamp(0.0, 1.0) * (2.5 * contact - 0.25).clamp(0.0, 1.0)
        });
        (self.flaws.soil(ink, random), contact)
    }

    /// 1 where the finger is pressed flat and 0 where it curves away.
    fn oval(&self, random: &mut Random) -> Field {
        let radius = random.between(105.0, 210.0);
        let elongation = random.between(1.15, 1.55);
        let direction = Point::towards(self.warp.radians + random.normal(0.15));
        let (ragged, softness) =
            (Undulation::new(22.0, random.between(0.0, 9.0), random), random.between(12.0, 45.0));
        Field::from_fn(self.size[0], self.size[1], |pixel| {
            let at = (pixel - self.pressed).rotated_back(direction);
            let depth = radius - Point::new(at.x, at.y / elongation).length() + ragged.at(pixel);
            (0.5 + depth / softness).clamp(0.0, 1.0)
        })
    }

    /// Positive where wet or hard-pressed skin fills the valleys, negative where dry ridges break up.
    fn pressure(&self, contact: &Field, random: &mut Random) -> Plane {
        let [width, height] = self.size;
        let moisture = (random.normal(0.55) * (0.3 + self.wear)).clamp(-0.85, 0.85);
        let patches =
            Undulation::new(random.scale_between(14.0, 60.0), self.wear * random.between(0.0, 0.45), random);
        let (dome, edge) = (random.between(-0.1, 0.45), random.between(0.0, 1.2));
        let pressure = |pixel: Point| {
            let outwards = ((pixel - self.pressed).length() / 130.0).min(1.6);
            let pressure = moisture + patches.at(pixel) + dome * (1.0 - outwards * outwards) / 2.0;
            pressure.clamp(-1.15, 1.15) - edge * (1.0 - contact.at(pixel))
        };
        Field::from_fn(width, height, pressure).expanded(width, height)
    }

    /// The ridges, wiped out in patches.
    pub(super) fn smudged(&self, ridges: &Plane, random: &mut Random) -> Plane {
        let patches = Undulation::new(random.scale_between(10.0, 30.0), 1.0, random);
        let onset = 2.6 - 2.2 * self.wear * random.between(0.0, 1.0);
        let clarity = Field::from_fn(ridges.width, ridges.height, |pixel| {
            (1.0 + onset - patches.at(pixel)).clamp(0.1, 1.0)
        });
        ridges.zip(&clarity.expanded(ridges.width, ridges.height), |ridge, clarity| ridge * clarity)
    }

    pub(super) fn crease(&self, relief: &mut Plane, random: &mut Random) {
        let density = self.wear * random.between(0.0, 1.0).powi(4) / 3000.0 + self.flaws.creases;
        let (radians, spread) = (random.radians(), random.between(0.1, 1.0));
        for _ in 0..(relief.values.len() as f32 * density + random.between(0.0, 1.0)) as usize {
            let line = marks::somewhere(
                relief,
                random.between(30.0, 220.0),
                radians + random.normal(spread),
                random,
            );
            marks::stroke(relief, line, random.scale_between(0.7, 3.5), -1.0);
        }
    }
}
