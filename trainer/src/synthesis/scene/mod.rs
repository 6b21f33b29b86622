//! Photos of hands, with exact labels: curved skin of any tone, lit from the side or by a flash,
//! before a plain or cluttered backdrop, through a phone's lens. Lengths are in millimetres.

mod backdrop;
mod colour;
mod finger;
mod hand;
mod lens;
mod light;
mod subject;
mod surface;
#[cfg(test)]
mod tests;

use ridgeprint::geometry::Point;
use ridgeprint::photo::Fingertip;

use super::Skin;
use crate::random::Random;
use backdrop::Backdrop;
use colour::{Colour, step};
pub use finger::Side;
use finger::{Finger, Spot};
pub use hand::{Anatomy, Gesture, Hand};
pub use lens::Lens;
use light::Light;
pub use subject::{Photo, Shot, Subject};
use surface::{OCCLUSION_REACH, Surface};

/// Hands before a camera, which looks at the origin.
pub struct Scene<'a> {
    pub size: [usize; 2],
    /// Millimetres to a pixel.
    pub pixel: f32,
    /// Each with its fingers' ridges, the index finger first. A thumbnail needs none.
    pub hands: Vec<(Hand, &'a [Skin])>,
}

/// What lies at a pixel.
#[derive(Clone, Copy, Default)]
pub struct Truth {
    /// How much of it a hand covers.
    pub skin: f32,
    /// The fingertip there, in pixels, the side that shows, and how much of the pixel it covers.
    pub fingertip: Option<(Fingertip, Side, f32)>,
}

/// The finger that a place lies deepest inside, or nearest to.
struct Nearest<'a> {
    index: usize,
    finger: &'a Finger,
    spot: Spot,
    /// How far inside the next finger it lies.
    next_inset: f32,
}

fn nearest(hand: &Hand, place: Point, reach: f32) -> Option<Nearest<'_>> {
    let mut best: Option<Nearest> = None;
    for (index, finger) in hand.fingers.iter().enumerate() {
        let Some(spot) = finger.spot(place, reach) else { continue };
        match &mut best {
            Some(best) if best.spot.inset >= spot.inset => best.next_inset = best.next_inset.max(spot.inset),
            _ => {
                best = Some(Nearest {
                    index,
                    finger,
                    spot,
                    next_inset: best.map_or(f32::MIN, |best| best.spot.inset),
                })
            }
        }
    }
    best
}

fn inset(hand: &Hand, place: Point, reach: f32) -> f32 {
    nearest(hand, place, reach)
        .map_or(f32::MIN, |nearest| nearest.spot.inset)
        .max(hand.palm.spot(place).inset)
}

impl Scene<'_> {
    fn middle(&self) -> Point {
        Point::new(self.size[0] as f32, self.size[1] as f32) * 0.5
    }

    fn place(&self, pixel: Point) -> Point {
        (pixel - self.middle()) * self.pixel
    }

    fn in_pixels(&self, finger: &Finger) -> Fingertip {
        let Fingertip { centre, direction, radius } = finger.fingertip();
        Fingertip {
            centre: centre * self.pixel.recip() + self.middle(),
            direction,
            radius: radius / self.pixel,
        }
    }

    /// The fingertips whose pads face the camera, in pixels, the index finger first.
    pub fn pads(&self) -> Vec<Fingertip> {
        let fingers = self.hands.iter().flat_map(|(hand, _)| &hand.fingers);
        fingers.filter(|finger| finger.side == Side::Pad).map(|finger| self.in_pixels(finger)).collect()
    }

    /// What lies within `blur` pixels of `pixel`.
    pub fn truth(&self, pixel: Point, blur: f32) -> Truth {
        let (place, blur) = (self.place(pixel), blur * self.pixel);
        let of_hand = |(hand, _): &(Hand, _)| Truth {
            skin: step(inset(hand, place, blur) / blur),
            fingertip: nearest(hand, place, blur).map(|Nearest { finger, spot, .. }| {
                (self.in_pixels(finger), finger.side, step(spot.inset / blur) * finger.is_distal(&spot))
            }),
        };
        self.hands.iter().map(of_hand).rfind(|truth| truth.skin > 0.0).unwrap_or_default()
    }

    /// Red, green and blue bytes, row by row, in light and before a backdrop that are drawn at random.
    pub fn render(&self, lens: &Lens, random: &mut Random) -> Vec<u8> {
        let [width, height] = self.size;
        let (backdrop, light, surface) =
            (Backdrop::draw(self.size, random), Light::draw(random), Surface::draw(self.pixel, random));
        let luminance = self.hands.first().map_or(0.2, |(hand, _)| hand.anatomy.colour.luminance());
        // A phone exposes for the whole picture, which keeps the backdrop in sight behind dark skin.
        let behind = light.backdrop * (luminance / lens.exposure).powf(0.7);
        let shade = |index| {
            let pixel = Point::in_grid(index, width);
            let cover = |under, (hand, skins): &(Hand, &[Skin])| {
                self.over(under, (hand, skins), self.place(pixel), &light, &surface)
            };
            self.hands.iter().fold(backdrop.at(pixel) * behind, cover)
        };
        lens.develop(&(0..width * height).map(shade).collect::<Vec<_>>(), width, luminance, random)
    }

    /// The colour at `place` once a hand and its shadow are laid over what lies `under` it.
    fn over(
        &self,
        mut under: Colour,
        (hand, skins): (&Hand, &[Skin]),
        place: Point,
        light: &Light,
        surface: &Surface,
    ) -> Colour {
        let edge = 0.7 * self.pixel;
        let (nearest, palm) = (nearest(hand, place, 4.0 + edge), hand.palm.spot(place));
        let (on_finger, on_palm) = (
            nearest.as_ref().map_or(0.0, |nearest| step(nearest.spot.inset / edge)),
            step(palm.inset / edge),
        );
        if on_finger.max(on_palm) < 1.0 && light.shadow_depth > 0.0 {
            let softness = light.shadow_softness + edge;
            under = under
                * (1.0
                    - light.shadow_depth
                        * step(inset(hand, place - light.shadow_offset, softness) / softness));
        }
        if on_palm > 0.0 {
            under = under.towards(surface.of_palm(hand, place, &palm, light), on_palm);
        }
        let Some(Nearest { index, finger, spot, next_inset }) = nearest else { return under };
        if on_finger < 1.0 && finger.overhang > 0.0 && spot.at.y < finger.radius {
            under = under.towards(surface.of_overhang(hand, light), step(finger.nail_inset(&spot) / edge));
        }
        // Two fingers that touch leave no gap, however their outlines are smoothed.
        let cover = (on_finger + step(next_inset / edge)).min(1.0) * step((5.0 - palm.inset) / 4.0);
        if cover == 0.0 {
            return under;
        }
        let occlusion = light.occlusion
            * step(1.0 + 2.0 * (next_inset - spot.inset.max(0.0)) / (OCCLUSION_REACH + edge)).powi(2);
        let colour = surface.of_finger((hand, finger), skins.get(index), (place, &spot), light);
        under.towards(colour * Colour([1.0 - 0.85 * occlusion, 1.0 - occlusion, 1.0 - occlusion]), cover)
    }
}
