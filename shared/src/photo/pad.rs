//! A fingertip as the network expects a print: upright, flat, at one scale and of even contrast.

use super::assessment::{LEAST_RADIUS, mean};
use super::finder::CloseUp;
use super::spectrum::{Wave, wave_at};
use super::unrolling::Patch;
use super::{Fingertip, Picture};
use crate::geometry::Point;
use crate::image::{Plane, Preprocessing};
use crate::template::CELL_STRIDE;

/// The ridges to a radius of a typical finger, and to an inch.
const TYPICAL_RIDGES: f32 = 17.0;
const RIDGES_PER_INCH: f32 = 54.0;
/// How far a finger's own count moves it from the typical one.
const OWN_SHARE: f32 = 0.5;
/// How many clear windows the typical count weighs as much as.
const PRIOR_WINDOWS: f32 = 0.3;
/// The mean clarity of a pad's windows. In noise it is about 0.03, and in a usable photo 0.15 or more.
const LEAST_CLARITY: f32 = 0.08;
/// The flat skin that is read, in radii: from the tip to the first crease of a long finger.
const FIRST_CORNER: Point = Point::new(-1.12, -1.6);
const LAST_CORNER: Point = Point::new(1.12, 1.9);
/// The columns and rows of cells that the network takes at most.
const LARGEST_CELLS: [usize; 2] = [26, 32];
/// Added to the luma's local deviation. It is a quarter of a grey level, where a reader's is five.
const DEVIATION_FLOOR: f32 = 0.001;
/// A glint is cut off at this many deviations.
const GLINT: f32 = 2.5;
/// The mask is found at every so many pixels.
const MASK_STEP: usize = 4;

/// A fingertip, seen close.
pub struct Pad {
    close_up: CloseUp,
    waves: Vec<Wave>,
}

impl Pad {
    /// Measures the ridges of a fingertip.
    pub fn new(picture: &Picture, close_up: CloseUp) -> Self {
        let mut pad = Self { close_up, waves: Vec::new() };
        let places = (0..3 * 5).map(|index| Point::in_grid(index, 3) * 0.47 - Point::new(0.47, 0.85));
        let on_pad = places.filter(|&place| pad.mask(picture, place) > 0.5);
        pad.waves = on_pad.map(|place| wave_at(picture, &pad.fingertip(), place)).collect();
        pad
    }

    /// Where it lies.
    pub fn fingertip(&self) -> Fingertip {
        self.close_up.candidate.fingertip
    }

    /// From 0 off the pad to 1 on it, at a point of the flat skin.
    fn mask(&self, picture: &Picture, skin: Point) -> f32 {
        let place = self.fingertip().unrolled_to_picture(skin);
        let logit = self.close_up.mask.logit(place);
        if picture.contains(place) { (0.5 + 0.5 * logit).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// The finger's radius in typical ridges. Ridges differ in spacing about as much as fingers do in
    /// width, so this lies halfway between the count of its own ridges and that of a typical finger's.
    fn ridges(&self) -> f32 {
        let weight = |wave: &Wave| wave.clarity.powi(2);
        let total = self.waves.iter().map(weight).sum::<f32>() + PRIOR_WINDOWS;
        let excess: f32 =
            self.waves.iter().map(|wave| weight(wave) * libm::logf(wave.ridges / TYPICAL_RIDGES)).sum();
        TYPICAL_RIDGES * libm::expf(OWN_SHARE * excess / total)
    }

    /// Whether its windows hold more than noise.
    pub fn shows_ridges(&self) -> bool {
        self.is_large_enough() && mean(self.waves.iter().map(|wave| wave.clarity)) >= LEAST_CLARITY
    }

    /// Whether the picture has pixels enough for its ridges.
    pub fn is_large_enough(&self) -> bool {
        self.fingertip().radius >= LEAST_RADIUS
    }

    /// The network's input, which is zero off the pad, and where it lies on the flat skin.
    pub fn unrolled(&self, picture: &Picture, preprocessing: &Preprocessing) -> (Plane, Patch) {
        let scale = self.ridges() * preprocessing.dpi / RIDGES_PER_INCH;
        // The network's time goes by the area, so the window ends where the pad does.
        let rows = (0..).map(|step| LAST_CORNER.y - 0.1 * step as f32).take_while(|&y| y > 0.5);
        let is_off_pad =
            |&y: &f32| [-0.5, 0.0, 0.5].iter().all(|&x| self.mask(picture, Point::new(x, y)) == 0.0);
        let last_corner =
            Point { y: rows.take_while(is_off_pad).last().unwrap_or(LAST_CORNER.y), ..LAST_CORNER };
        let extent = (last_corner - FIRST_CORNER) * (scale / CELL_STRIDE as f32);
        let size = [(extent.x, 0), (extent.y, 1)]
            .map(|(cells, axis)| (cells.ceil() as usize).min(LARGEST_CELLS[axis]) * CELL_STRIDE);
        let patch = Patch { corner: Point::new(-0.5 * size[0] as f32 / scale, FIRST_CORNER.y), scale, size };
        let [across, down] = size.map(|side| side / MASK_STEP + 1);
        let coarse =
            Plane::from_fn(across, down, |node| self.mask(picture, patch.to_skin(node * MASK_STEP as f32)));
        let mask = Plane::from_fn(size[0], size[1], |pixel| coarse.at(pixel * (MASK_STEP as f32).recip()));
        (normalised(&patch.read(picture, &self.fingertip()), &mask, preprocessing), patch)
    }
}

/// As a reader's print is normalised, but with local means taken over the `mask` alone, so that the
/// finger's outline does not drown the ridges beside it. The deviation is taken over half the
/// distance, since a glint is smaller than a change of pressure.
fn normalised(luma: &Plane, mask: &Plane, preprocessing: &Preprocessing) -> Plane {
    let local_mean = |plane: &Plane, radius| {
        let sums = plane.zip(mask, |value, weight| value * weight).box_mean(radius);
        sums.zip(&mask.box_mean(radius), |sum, weight| sum / (weight + 1e-6))
    };
    let detail = luma.zip(&local_mean(luma, preprocessing.mean_radius), |value, mean| value - mean);
    let variance = local_mean(&detail.map(|value| value * value), preprocessing.deviation_radius / 2);
    let even = detail.zip(&variance, |value, variance| value / (variance.sqrt() + DEVIATION_FLOOR));
    even.zip(mask, |value, weight| value.clamp(-GLINT, GLINT) * weight)
}
