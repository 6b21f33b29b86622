//! Skin as a camera sees it, once the fingertip has been cut out and brought to a reader's scale.
//!
//! A reader sees where ridges touch. A camera sees their relief, as shading that lies a quarter of a
//! period aside and vanishes where the light runs along them, with a little colour and some gloss.

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::field::{Grain, Undulation, add_noise};
use super::flaws::shifted;
use super::{Field, Impression, Skin, Touch, marks};
use crate::random::Random;

/// Turns a difference across two pixels into the slope of a ridge of unit height.
const SLOPE_GAIN: f32 = 0.8;
/// The radius of the cylinder that a finger is taken to be.
const FINGER_RADIUS: f32 = 150.0;

impl Touch {
    /// A photograph of the skin that this touch would press.
    pub fn photograph(&self, skin: &Skin, random: &mut Random) -> Impression {
        let [width, height] = self.size;
        let (mut ridges, area) = self.unrolled(skin, random);
        self.crease(&mut ridges, random);
        let ridges = ridges.map(|ridge| ridge.clamp(-1.2, 1.2)).blurred(random.between(0.6, 1.3));
        let relief = self.smudged(&self.lit(&ridges, random), random);
        let mut relief = relief.zip(&area.expanded(width, height), |relief, area| relief * area);
        blemish(&mut relief, self.wear, random);

        let mut picture = defocused(&relief, random);
        for (grain, most) in [(Grain::White, 0.4), (Grain::Fine, 0.22), (Grain::Speckle, 0.1)] {
            add_noise(&mut picture, grain, most * random.between(0.0, 1.0).powi(2), random);
        }
        // What lies around the finger is masked out, or shows its outline.
        if random.chance(0.6) {
            let outline = random.normal(2.0);
            picture = picture.zip(&area.expanded(width, height), |value, area| (value + outline) * area);
        }
        let gain = random.scale_between(0.08, 0.4);
        Impression { grey: picture.map(|value| 0.5 + gain * value), mask: area }
    }

    /// The brightness of `ridges` under a flash, a light from one side, or both.
    fn lit(&self, ridges: &Plane, random: &mut Random) -> Plane {
        let [width, height] = self.size;
        let side_light = Point::towards(random.radians()) * random.between(0.0, 1.0);
        let (flash, upright) = (random.between(0.0, 1.0), Point::towards(self.warp.radians));
        // The finger curves away from a flash, which so grazes its sides and its tip.
        let light = Field::of_points(width, height, |pixel| {
            let at = (pixel - self.pressed).rotated_back(upright) * FINGER_RADIUS.recip();
            side_light + Point::new(at.x, 0.6 * at.y.min(0.0)).rotated(upright) * flash
        });
        let [across, down] =
            [(Point::new(1.0, 0.0), &light[0]), (Point::new(0.0, 1.0), &light[1])].map(|(step, light)| {
                let slope =
                    shifted(ridges, step * -1.0).zip(&shifted(ridges, step), |ahead, behind| ahead - behind);
                slope.zip(&light.expanded(width, height), |slope, light| SLOPE_GAIN * slope * light)
            });
        // Valleys are mostly the darker, unless they hold dry skin or the picture was inverted.
        let colour = random.between(0.25, 1.0) * if random.chance(0.6) { 1.0 } else { -1.0 };
        let matt = across.zip(&down, |x, y| x + y).zip(ridges, |shading, ridge| shading + colour * ridge);

        let (glare, gloss) =
            (Undulation::new(random.between(25.0, 70.0), 1.0, random), random.between(-1.0, 1.5));
        if gloss <= 0.0 {
            return matt;
        }
        let glare = Field::from_fn(width, height, |pixel| gloss * glare.at(pixel).max(0.0));
        let mut facets = ridges.clone();
        add_noise(&mut facets, Grain::Fine, random.between(0.1, 0.6), random);
        let glints =
            facets.zip(&glare.expanded(width, height), |facet, glare| glare * facet.max(0.0).powi(2));
        matt.zip(&glints, |matt, glint| matt + glint.min(2.0))
    }
}

/// Mottled colour, and flakes of skin or dirt.
fn blemish(picture: &mut Plane, wear: f32, random: &mut Random) {
    add_noise(picture, Grain::Blotch, random.between(0.0, 0.8), random);
    add_noise(picture, Grain::Speckle, wear * random.between(0.0, 0.25), random);
    for _ in 0..(wear * random.between(0.0, 1.0).powi(3) * 80.0) as usize {
        let flake = marks::somewhere(picture, random.between(0.0, 12.0), random.radians(), random);
        marks::stroke(picture, flake, random.between(0.3, 2.0), random.normal(1.5));
    }
}

/// A close lens holds only part of a finger in focus, and a hand is never quite still.
fn defocused(picture: &Plane, random: &mut Random) -> Plane {
    let depth = Undulation::new(random.between(60.0, 140.0), 0.5, random);
    let softness = random.between(-0.3, 0.8);
    let softness =
        Field::from_fn(picture.width, picture.height, |pixel| (softness + depth.at(pixel)).clamp(0.0, 1.0));
    let blur = picture.blurred(random.between(1.0, 2.2)).zip(picture, |soft, sharp| soft - sharp);
    let blur = blur.zip(&softness.expanded(picture.width, picture.height), |blur, share| blur * share);
    let still = picture.zip(&blur, |sharp, blur| sharp + blur);
    still.zip(&shifted(&still, random.offset(1.3)), f32::midpoint)
}
