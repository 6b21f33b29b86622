//! One impression as the network receives it, with what is known about it.

use std::f32::consts::FRAC_PI_2;

use ridgeprint::Minutia;
use ridgeprint::geometry::Point;
use ridgeprint::image::{Plane, Preprocessing};

use crate::random::Random;
use crate::synthesis::{Field, Impression, Sensor, Shape, Skin, Touch, Warp, remap};

/// The side of what the aligner sees, in input pixels.
pub const CAPTURE_SIDE: usize = 176;
/// The side of what the trunk sees.
pub const WINDOW_SIDE: usize = 144;
/// Impression pixels to one input pixel.
const SCALE: usize = 2;
const PHOTO_SHARE: f32 = 0.14;
/// The share of views whose ridges are light on dark, each drawn on its own.
const INVERTED_SHARE: f32 = 0.12;

pub fn to_impression_pixel(input_pixel: Point) -> Point {
    input_pixel * SCALE as f32 + Point::new(0.5, 0.5)
}

pub fn to_input_pixel(impression_pixel: Point) -> Point {
    (impression_pixel - Point::new(0.5, 0.5)) * (SCALE as f32).recip()
}

/// The input pixel at the middle of each output of a network with this `stride`, over a square.
pub fn grid(side: usize, stride: usize) -> impl Iterator<Item = Point> + Clone {
    (0..(side / stride).pow(2)).map(move |index| Point::in_grid(index, side / stride) * stride as f32)
}

/// A square of the network's input.
pub struct Picture {
    input: Plane,
    mask: Field,
}

impl Picture {
    /// From an impression, which is made at twice the input's resolution.
    pub fn new(Impression { grey, mask }: Impression) -> Self {
        let mut values = Vec::with_capacity(grey.values.len() / 4);
        for rows in grey.values.chunks_exact(2 * grey.width) {
            let (above, below) = rows.split_at(grey.width);
            let quads = above.chunks_exact(2).zip(below.chunks_exact(2));
            values.extend(quads.map(|(above, below)| (above[0] + above[1] + below[0] + below[1]) / 4.0));
        }
        let halved = Plane { width: grey.width / SCALE, height: grey.height / SCALE, values };
        Self { input: Preprocessing::COMPACT.normalise(&halved), mask }
    }

    /// As some sensor would give it: of any size, and now and then inverted. The finger in it lies
    /// `radians` clockwise of upright.
    pub fn view(&self, radians: f32, random: &mut Random) -> View<'_> {
        let side = self.input.width;
        let half_width =
            if random.chance(0.33) { random.between(30.0, 62.0) } else { random.between(62.0, 125.0) };
        // The sensor's edges must say little of the finger's direction, or the aligner reads them instead.
        let edges = if random.chance(0.5) { 0.0 } else { radians + random.normal(0.45) };
        let bounds = Bounds {
            middle: Point::new(0.5, 0.5) * side as f32 + random.offset(8.0),
            direction: Point::towards(edges),
            half_sides: Point::new(half_width, half_width * random.between(1.0, 1.3)),
        };
        let polarity = if random.chance(INVERTED_SHARE) { -1.0 } else { 1.0 };
        let mut input = self.input.clone();
        for (y, row) in (0u16..).zip(input.values.chunks_exact_mut(side)) {
            for (x, value) in (0..side as u32).zip(row) {
                *value *= if bounds.contain(Point::new(x as i32 as f32, y.into())) { polarity } else { 0.0 };
            }
        }
        // A rim of zeros is what a window finds anywhere beyond the view.
        for along in 0..side {
            [along, along * side, (along + 1) * side - 1, side * (side - 1) + along]
                .into_iter()
                .for_each(|at| input.values[at] = 0.0);
        }
        View { input, mask: &self.mask, bounds, polarity }
    }
}

/// A rotated rectangle.
struct Bounds {
    middle: Point,
    direction: Point,
    half_sides: Point,
}

impl Bounds {
    fn contain(&self, pixel: Point) -> bool {
        let at = (pixel - self.middle).rotated_back(self.direction);
        (at.x.abs() <= self.half_sides.x) & (at.y.abs() <= self.half_sides.y)
    }
}

/// What a sensor gives of a [`Picture`].
pub struct View<'a> {
    pub input: Plane,
    mask: &'a Field,
    bounds: Bounds,
    /// −1 if it is inverted.
    polarity: f32,
}

impl View<'_> {
    /// How surely the finger shows at an input pixel, from 0 to 1.
    pub fn mask_at(&self, pixel: Point) -> f32 {
        let within = 0.0..=(self.input.width - 1) as f32;
        let shows = self.bounds.contain(pixel) && within.contains(&pixel.x) && within.contains(&pixel.y);
        if shows { (self.mask.at(to_impression_pixel(pixel)) * 2.5 - 0.75).clamp(0.0, 1.0) } else { 0.0 }
    }
}

/// A picture of a finger, at any angle. Its points are in input pixels.
pub struct Capture {
    pub picture: Picture,
    warp: Warp,
    pub centre: Point,
    /// How far clockwise of upright the finger appears.
    pub radians: f32,
    /// Each with its [ending](Skin::ending), or 0 in a photo, where ridges may be light or dark.
    minutiae: Option<Vec<(Minutia, f32)>>,
}

impl Capture {
    /// A touch or a photo that has the `anchor` of `skin` in its middle.
    pub fn render(skin: &Skin, finger: Shape, anchor: Point, random: &mut Random) -> Self {
        let touch = Touch::draw(skin, finger, CAPTURE_SIDE * SCALE, (anchor, random.radians()), random);
        let is_photo = random.chance(PHOTO_SHARE);
        let impression = match is_photo {
            true => touch.photograph(skin, random),
            false => touch.impress(skin, Sensor::draw(random), random),
        };
        let in_input = |point| to_input_pixel(touch.warp.to_impression(point));
        let upwards = Point::towards(skin.lean - FRAC_PI_2) * 70.0;
        let label =
            |minutia: &Minutia| (minutia.moved(in_input), if is_photo { 0.0 } else { skin.ending(minutia) });
        Self {
            picture: Picture::new(impression),
            warp: touch.warp,
            centre: in_input(skin.centre),
            radians: (in_input(anchor + upwards) - in_input(anchor - upwards)).radians() + FRAC_PI_2,
            minutiae: skin.minutiae.as_ref().map(|minutiae| minutiae.iter().map(label).collect()),
        }
    }
}

/// The part of a capture's view that the trunk sees, turned nearly upright.
pub struct Window<'a> {
    pub capture: &'a Capture,
    pub view: View<'a>,
    /// Where the window's first pixel lies in the view, and the step along its rows.
    origin: Point,
    direction: Point,
}

impl<'a> Window<'a> {
    /// A window in which the finger lies about `radians` clockwise of upright.
    pub fn draw(capture: &'a Capture, radians: f32, random: &mut Random) -> Self {
        // What is left of a rotation after alignment: mostly little, now and then a lot.
        let spread = if random.chance(0.2) { 0.3 } else { 0.12 };
        let direction = Point::towards(capture.radians - radians + random.normal(spread));
        let half = |side: usize| Point::new(0.5, 0.5) * side as f32;
        let origin = half(CAPTURE_SIDE) + random.offset(6.0) - half(WINDOW_SIDE).rotated(direction);
        Self { capture, view: capture.picture.view(capture.radians, random), origin, direction }
    }

    fn to_view(&self, pixel: Point) -> Point {
        self.origin + pixel.rotated(self.direction)
    }

    fn of_view(&self, pixel: Point) -> Point {
        (pixel - self.origin).rotated_back(self.direction)
    }

    pub fn pixels(&self) -> Plane {
        let side = WINDOW_SIDE;
        let [xs, ys] =
            Field::of_points(side, side, |pixel| self.to_view(pixel)).map(|at| at.expanded(side, side));
        remap(&self.view.input, &xs, &ys)
    }

    pub fn mask_at(&self, pixel: Point) -> f32 {
        self.view.mask_at(self.to_view(pixel))
    }

    /// The point of the skin at one of the window's pixels.
    pub fn to_skin(&self, pixel: Point) -> Point {
        self.capture.warp.to_skin(to_impression_pixel(self.to_view(pixel)))
    }

    pub fn of_skin(&self, skin: Point) -> Point {
        self.of_view(to_input_pixel(self.capture.warp.to_impression(skin)))
    }

    /// The minutiae that show, each with its ending; `None` if the finger has no labels.
    pub fn minutiae(&self) -> Option<(Vec<Minutia>, Vec<f32>)> {
        let showing = self
            .capture
            .minutiae
            .as_ref()?
            .iter()
            .filter(|(minutia, _)| self.view.mask_at(minutia.position) > 0.5);
        Some(
            showing
                .map(|(minutia, ending)| {
                    (minutia.moved(|pixel| self.of_view(pixel)), ending * self.view.polarity)
                })
                .unzip(),
        )
    }
}
