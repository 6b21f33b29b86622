//! One impression as the network receives it, with what is known about it.

use burn::tensor::{Device, Tensor};
use ridgeprint::geometry::Point;
use ridgeprint::image::{Plane, Preprocessing};
use ridgeprint::network::tensor;

use crate::random::Random;
use crate::synthesis::{Field, Impression, Sensor, Shape, Skin, Touch, Warp};

/// Impression pixels to one input pixel.
const SCALE: usize = 2;
/// The share of views whose ridges are light on dark, each drawn on its own.
const INVERTED_SHARE: f32 = 0.12;

pub fn to_impression_pixel(input_pixel: Point) -> Point {
    input_pixel * SCALE as f32 + Point::new(0.5, 0.5)
}

pub fn to_input_pixel(impression_pixel: Point) -> Point {
    (impression_pixel - Point::new(0.5, 0.5)) * (SCALE as f32).recip()
}

/// A square of the network's input.
pub struct View {
    pub input: Plane,
    mask: Field,
}

/// What a view is to show.
pub struct Framing {
    /// In input pixels.
    pub side: usize,
    /// The point of the skin in the middle of the view.
    pub anchor: Point,
    /// How far clockwise of upright the finger appears.
    pub radians: f32,
    /// How far from the middle the finger tends to be pressed, in impression pixels.
    pub off_centre: f32,
}

impl View {
    /// A view of `skin`, and the map between its impression and the skin.
    pub fn of_skin(skin: &Skin, finger: Shape, framing: Framing, random: &mut Random) -> (Self, Warp) {
        let Framing { side, anchor, radians, off_centre } = framing;
        let middle = Point::new(0.5, 0.5) * (side * SCALE) as f32;
        let touch = Shape::of_touch(random.between(0.2, 1.4), random);
        let warp = Warp { pixel: middle, anchor, radians, touch, finger };
        // A real print brings wear of its own.
        let wear = random.between(0.0, if skin.is_real { 0.8 } else { 1.15 });
        let touch =
            Touch { size: [side * SCALE; 2], warp, pressed: middle + random.offset(off_centre), wear };
        let mut impression = touch.impress(skin, Sensor::draw(random), random);
        if random.chance(0.15) {
            let outwards = Point::towards(random.radians());
            let edge = middle + outwards * (middle.x * random.between(0.4, 1.0));
            blank_beyond(&mut impression.grey, |pixel| pixel, edge, outwards, random.between(0.3, 1.0));
            blank_beyond(&mut impression.mask.0, |node| node * Field::STEP as f32, edge, outwards, 0.0);
        }
        (Self::of_impression(impression, random), warp)
    }

    /// A view of a picture made at twice the input's resolution.
    pub fn of_impression(Impression { grey, mask }: Impression, random: &mut Random) -> Self {
        let mut values = Vec::with_capacity(grey.values.len() / 4);
        for rows in grey.values.chunks_exact(2 * grey.width) {
            let (above, below) = rows.split_at(grey.width);
            let quads = above.chunks_exact(2).zip(below.chunks_exact(2));
            values.extend(quads.map(|(above, below)| (above[0] + above[1] + below[0] + below[1]) / 4.0));
        }
        let input = Preprocessing::COMPACT.normalise(&Plane {
            width: grey.width / SCALE,
            height: grey.height / SCALE,
            values,
        });
        // The aligner's sampler softens the print by an amount that depends on where it lands.
        let (soft, sign) =
            (random.between(-0.02, 0.12), if random.chance(INVERTED_SHARE) { -1.0 } else { 1.0 });
        Self { input: input.filtered(&[soft, 1.0 - 2.0 * soft, soft]).map(|value| sign * value), mask }
    }

    /// Ends the image at each side of a turned rectangle, as a small sensor does. `half_sides` are
    /// in impression pixels.
    pub fn crop(&mut self, half_sides: Point, radians: f32, off_centre: Point) {
        let middle = Point::new(0.5, 0.5) * (self.input.width * SCALE) as f32 + off_centre;
        let direction = Point::towards(radians);
        for side in [Point::new(1.0, 0.0), Point::new(-1.0, 0.0), Point::new(0.0, 1.0), Point::new(0.0, -1.0)]
        {
            let outwards = side.turned(direction);
            let edge = middle + outwards * side.dot(half_sides).abs();
            blank_beyond(&mut self.input, to_impression_pixel, edge, outwards, 0.0);
            blank_beyond(&mut self.mask.0, |node| node * Field::STEP as f32, edge, outwards, 0.0);
        }
    }

    /// How surely the finger shows at an input pixel, from 0 to 1.
    pub fn mask_at(&self, pixel: Point) -> f32 {
        (self.mask.at(to_impression_pixel(pixel)) * 2.5 - 0.75).clamp(0.0, 1.0)
    }

    /// The input pixel at the middle of each output of a network with this `stride`.
    pub fn grid(&self, stride: usize) -> impl Iterator<Item = Point> + Clone + use<> {
        let across = self.input.width / stride;
        (0..across * across).map(move |index| Point::in_grid(index, across) * stride as f32)
    }
}

/// Views of one size as a batch, `[images, side, side, 1]`.
pub fn stacked<'a>(views: impl Iterator<Item = &'a View>, device: &Device) -> Tensor<4> {
    let planes: Vec<&[f32]> = views.map(|view| &view.input.values[..]).collect();
    let side = planes[0].len().isqrt();
    tensor(planes.concat(), [planes.len(), side, side, 1], device)
}

/// Fills all that lies beyond the line through `edge`, on the side that `outwards` points to.
fn blank_beyond(plane: &mut Plane, place: impl Fn(Point) -> Point, edge: Point, outwards: Point, fill: f32) {
    for (y, row) in (0u16..).zip(plane.values.chunks_exact_mut(plane.width)) {
        for (x, value) in (0u16..).zip(row) {
            let beyond = (place(Point::new(x.into(), y.into())) - edge).dot(outwards) > 0.0;
            *value = if beyond { fill } else { *value };
        }
    }
}
