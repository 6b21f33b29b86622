//! One print, changed in the paper's four ways: turned, shifted, brightened and cropped.

use std::path::Path;

use anyhow::Result;
use ridgeprint::Minutia;
use ridgeprint::geometry::Point;
use ridgeprint::image::{Plane, Preprocessing};
use ridgeprint::network::paper::INPUT_SIDE;

use crate::dataset;
use crate::random::Random;
use crate::training::corpus::Corpus;

const LARGEST_TURN_RADIANS: f32 = 0.5;
const LARGEST_SHIFT: f32 = 40.0;
/// The most that the whole print is lightened or darkened, where white is 0 and black −2.
const LARGEST_BRIGHTENING: f32 = 0.25;
/// The most that is cut from each side, as a share of the print.
const LARGEST_CROP: f32 = 0.2;

pub struct Example {
    pub finger: usize,
    pub input: Plane,
    /// Those that the input shows, in its pixels.
    pub minutiae: Vec<Minutia>,
}

impl Example {
    /// Without `random`, the print is left as extraction would give it.
    pub fn read(
        corpus: &Corpus,
        path: &Path,
        finger: usize,
        labelled: bool,
        random: Option<&mut Random>,
    ) -> Result<Self> {
        let (image, preprocessing) = (corpus.image(path)?, Preprocessing::PAPER);
        let minutiae = labelled.then(|| dataset::minutiae(path, &image, preprocessing.dpi)).transpose()?;
        let (print, mut minutiae) = (preprocessing.apply(&image), minutiae.unwrap_or_default());
        if let Some(random) = random {
            return Ok(Self::augmented(finger, &print, &minutiae, random));
        }
        let (input, corner) = print.middle_square(INPUT_SIDE);
        minutiae.iter_mut().for_each(|minutia| minutia.position = minutia.position - corner);
        Ok(Self { finger, input, minutiae })
    }

    fn augmented(finger: usize, print: &Plane, minutiae: &[Minutia], random: &mut Random) -> Self {
        let mut either_way = |largest: f32| random.between(-largest, largest);
        let direction = Point::towards(either_way(LARGEST_TURN_RADIANS));
        let shift = Point::new(either_way(LARGEST_SHIFT), either_way(LARGEST_SHIFT));
        let brightening = either_way(LARGEST_BRIGHTENING);
        let last = Point::new(print.width as f32 - 1.0, print.height as f32 - 1.0);
        let [across, down] = [last.x, last.y].map(|last| {
            last * random.between(0.0, LARGEST_CROP)..=last * random.between(1.0 - LARGEST_CROP, 1.0)
        });
        let is_kept = |point: Point| across.contains(&point.x) && down.contains(&point.y);

        let (from, to) = (last * 0.5, Point::new(0.5, 0.5) * (INPUT_SIDE - 1) as f32 + shift);
        let input = Plane::from_fn(INPUT_SIDE, INPUT_SIDE, |pixel| {
            let point = from + (pixel - to).rotated_back(direction);
            if is_kept(point) { (print.at(point) + brightening).clamp(-2.0, 0.0) } else { 0.0 }
        });
        let kept = minutiae.iter().filter(|minutia| is_kept(minutia.position));
        let minutiae = kept.map(|minutia| minutia.moved(|point| to + (point - from).rotated(direction)));
        Self { finger, input, minutiae: minutiae.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minutia_stays_on_its_ridge_and_points_along_it() {
        // A ridge that ends at (180, 210) and runs down the print.
        let on_ridge = |pixel: Point| (pixel.x - 180.0).abs() <= 2.0 && (208.0..260.0).contains(&pixel.y);
        let print = Plane::from_fn(300, 400, |pixel| if on_ridge(pixel) { -2.0 } else { 0.0 });
        let ending = Minutia::at(Point::new(180.0, 210.0), 90f32.to_radians());
        for seed in 0..10 {
            let Example { input, minutiae, .. } =
                Example::augmented(0, &print, &[ending], &mut Random::keyed(&[seed]));
            let Minutia { position, radians, .. } = minutiae[0];
            let is_dark = |along: f32| input.at(position + Point::towards(radians) * along) < -1.0;
            assert_eq!([-10.0, 0.0, 40.0].map(is_dark), [false, true, true]);
        }
    }
}
