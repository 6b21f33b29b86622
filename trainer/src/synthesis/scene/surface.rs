//! The colour of one place on a hand: its skin, creases, nails and ridges under the light.

use ridgeprint::geometry::Point;
use ridgeprint::photo::RADII_TO_TIP;

use super::colour::{Colour, bump, step};
use super::finger::{Finger, Side, Spot};
use super::hand::Hand;
use super::light::Light;
use crate::random::Random;
use crate::synthesis::field::Undulation;
use crate::synthesis::{DPI, Skin};

/// Creases take more from green and blue than from red.
const CREASE_COLOUR: Colour = Colour([0.16, 0.04, 0.03]);
const FREE_EDGE_COLOUR: Colour = Colour([0.75, 0.7, 0.6]);
/// A finger shades the next from this many millimetres away.
pub const OCCLUSION_REACH: f32 = 2.5;

pub struct Surface {
    /// Millimetres to a pixel.
    pixel: f32,
    mottle: [Undulation; 3],
    /// The sine of the angle at which the pad meets the finger's outline: 1 for a round finger.
    roundness: f32,
    /// The slope of a ridge's flank, and how much lighter its crest is.
    relief: f32,
    ridge_colour: f32,
    /// How much paler the end of a nail is.
    free_edge: f32,
}

impl Surface {
    pub fn draw(pixel: f32, random: &mut Random) -> Self {
        let mottle = [
            (random.scale_between(4.0, 25.0), 0.18),
            (random.scale_between(4.0, 15.0), 0.1),
            (random.scale_between(0.8, 2.0) * pixel.max(0.15), 0.1),
        ];
        Self {
            pixel,
            mottle: mottle
                .map(|(reach, most)| Undulation::new(reach, random.between(0.1, 1.0) * most, random)),
            roundness: random.between(0.75, 0.97),
            relief: random.between(0.08, 0.22),
            ridge_colour: random.between(0.02, 0.06),
            free_edge: random.between(0.05, 0.7),
        }
    }

    fn albedo(&self, colour: Colour, place: Point, creasing: f32) -> Colour {
        // The noise is defined only so far from its origin, so it is folded to repeat.
        let folded =
            |at: f32| ((at / self.pixel.max(0.15)).rem_euclid(80.0) - 40.0).abs() * self.pixel.max(0.15);
        let [shade, flush] = [0, 1].map(|index| self.mottle[index].at(place));
        let grain = self.mottle[2].at(Point::new(folded(place.x), folded(place.y)));
        let colour = colour
            * Colour([1.0, 1.0 + flush, 1.0 + flush])
            * (1.0 + shade + grain * (4.0 * self.pixel).min(1.0)).max(0.2);
        colour.towards(colour * CREASE_COLOUR, creasing)
    }

    pub fn of_palm(&self, hand: &Hand, place: Point, spot: &Spot, light: &Light) -> Colour {
        let albedo = self.albedo(hand.anatomy.colour, place, hand.palm.creasing(spot, self.pixel));
        light.reflected(albedo, spot.slope.rotated(hand.palm.right()) * 0.8, Point::default())
    }

    /// A finger's colour, with the ridges of `skin` if it has one.
    pub fn of_finger(
        &self,
        (hand, finger): (&Hand, &Finger),
        skin: Option<&Skin>,
        (place, spot): (Point, &Spot),
        light: &Light,
    ) -> Colour {
        let anatomy = &hand.anatomy;
        let colour =
            anatomy.colour.towards(anatomy.colour * anatomy.flush, bump(spot.at.y / (5.0 * finger.radius)));
        let (fold, sinking) = finger.fold(spot);
        let colour = colour.towards(colour * anatomy.pigment, fold);
        let mut albedo = self.albedo(colour, place, finger.creasing(spot, self.pixel));
        if finger.side == Side::Back && spot.at.y < 3.0 * finger.radius {
            let (inset, edge) = (finger.nail_inset(spot), 0.35 + self.pixel);
            let nail = anatomy
                .nail
                .towards(FREE_EDGE_COLOUR, self.free_edge * step((0.3 * finger.radius - spot.at.y) / edge));
            albedo = albedo.towards(nail, step(inset / self.pixel))
                * (1.0 - 0.25 / edge.max(0.5) * bump(inset / edge));
        }
        let (crest, relief) = skin
            .filter(|_| finger.side == Side::Pad)
            .map_or_else(Default::default, |skin| self.ridges(finger, skin, spot));
        let [slope, relief] =
            [spot.slope, relief + Point::new(0.0, sinking)].map(|slope| slope.rotated(finger.right()));
        light.reflected(albedo * (1.0 + self.ridge_colour * crest), slope, relief)
    }

    /// The part of a nail that reaches past the tip.
    pub fn of_overhang(&self, hand: &Hand, light: &Light) -> Colour {
        light.reflected(
            hand.anatomy.colour.towards(FREE_EDGE_COLOUR, 0.6 * self.free_edge) * 0.7,
            Point::default(),
            Point::default(),
        )
    }

    /// The height and the slope of the ridges at `spot`. They wrap round the finger, and are the
    /// mirror image of the print that they would leave.
    fn ridges(&self, finger: &Finger, skin: &Skin, spot: &Spot) -> (f32, Point) {
        let sine = (spot.slope.length() * self.roundness).clamp(1e-3, 1.0);
        let extra = spot.slope * (finger.radius * (sine.asin() / sine - 1.0));
        let arc = spot.at + extra - Point::new(0.0, RADII_TO_TIP * finger.radius);
        let at = skin.centre + Point::new(-arc.x, arc.y) * (DPI / 25.4);
        // The skin is a fingertip's only, and is mirrored to cover the rest.
        let fold = |at: f32, len: usize| {
            (len - 1) as f32 - (at.rem_euclid(2.0 * (len - 1) as f32) - (len - 1) as f32).abs()
        };
        let height = |x: f32, y: f32| {
            skin.ridges
                .at(Point::new(fold(at.x + x, skin.ridges.width), fold(at.y + y, skin.ridges.height)))
                .clamp(-1.2, 1.2)
        };
        let slope = Point::new(height(1.0, 0.0) - height(-1.0, 0.0), height(0.0, -1.0) - height(0.0, 1.0));
        (height(0.0, 0.0), slope * self.relief)
    }
}
