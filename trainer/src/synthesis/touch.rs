//! One press of a finger: which skin makes contact, and how cleanly.

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::field::{Grain, Undulation, add_noise};
use super::{Field, Sensor, Skin, Warp, marks};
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
}

/// What a sensor saw.
pub struct Impression {
    /// From 0 for black to 1 for white.
    pub grey: Plane,
    /// Above a half where the finger shows.
    pub mask: Field,
}

impl Touch {
    pub fn impress(&self, skin: &Skin, sensor: Sensor, random: &mut Random) -> Impression {
        let [width, height] = self.size;
        let [x, y] = Field::of_points(width, height, |pixel| self.warp.to_skin(pixel));
        let area = Field(x.0.zip(&y.0, |x, y| skin.area.at(Point::new(x, y))));
        let contact = Field(self.oval(random).0.zip(&area.0, f32::min));
        let ridges = x
            .expanded(width, height)
            .zip(&y.expanded(width, height), |x, y| skin.ridges.at(Point::new(x, y)));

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
        sensor.capture(&ink, contact, random)
    }

    /// 1 where the finger is pressed flat and 0 where it curves away.
    fn oval(&self, random: &mut Random) -> Field {
        let radius = random.between(105.0, 210.0);
        let elongation = random.between(1.15, 1.55);
        let direction = Point::towards(self.warp.radians + random.normal(0.15));
        let (ragged, softness) =
            (Undulation::new(22.0, random.between(0.0, 9.0), random), random.between(12.0, 45.0));
        Field::from_fn(self.size[0], self.size[1], |pixel| {
            let at = (pixel - self.pressed).turned_back(direction);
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
    fn smudged(&self, ridges: &Plane, random: &mut Random) -> Plane {
        let patches = Undulation::new(random.scale_between(10.0, 30.0), 1.0, random);
        let onset = 2.6 - 2.2 * self.wear * random.between(0.0, 1.0);
        let clarity = Field::from_fn(ridges.width, ridges.height, |pixel| {
            (1.0 + onset - patches.at(pixel)).clamp(0.1, 1.0)
        });
        ridges.zip(&clarity.expanded(ridges.width, ridges.height), |ridge, clarity| ridge * clarity)
    }

    fn crease(&self, relief: &mut Plane, random: &mut Random) {
        let density = self.wear * random.between(0.0, 1.0).powi(4) / 3000.0;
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
