//! Pictures that are not fingerprints, from which the network learns what to refuse.

use std::f32::consts::TAU;

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::field::{Grain, Undulation, add_noise};
use super::waves::waves;
use super::{Field, Impression, Sensor, marks};
use crate::random::Random;

/// One or two layers of waves, noise, shapes or writing, as they are or as a sensor would see them.
pub fn non_print([width, height]: [usize; 2], random: &mut Random) -> Impression {
    let mut ink = layer(width, height, random);
    if random.chance(0.3) {
        let (other, share) = (layer(width, height, random), random.between(0.1, 0.5));
        ink = match random.below(3) {
            0 => ink.zip(&other, |a, b| a + (b - a) * share),
            1 => ink.zip(&other, |a, b| a * b),
            _ => ink.zip(&other, |a, b| (a - b).abs()),
        };
    }
    // Any pattern can be given a finger's outline, or be one patch of a larger scene.
    if random.chance(0.35) {
        let (centre, radius) =
            (random.point_in(width / 2, height / 2) + Point::new(64.0, 64.0), random.between(60.0, 160.0));
        let inside = Field::from_fn(width, height, |pixel| {
            let at = pixel - centre;
            ((radius - at.x.hypot(at.y / 1.3).max(1.0)) / 10.0).clamp(0.0, 1.0)
        });
        let inside = inside.expanded(width, height);
        ink = ink.zip(&inside, |ink, inside| ink * inside);
        if random.chance(0.4) {
            let around = layer(width, height, random).zip(&inside, |ink, inside| ink * (1.0 - inside));
            ink = ink.zip(&around, |a, b| a + b);
        }
    }
    if random.chance(0.5) {
        add_noise(
            &mut ink,
            *random.pick(&[Grain::White, Grain::Fine, Grain::Speckle]),
            random.scale_between(0.01, 0.2),
            random,
        );
    }
    let mask = Field::from_fn(width, height, |_| 0.0);
    if random.chance(0.5) {
        Sensor::draw(random).capture(&ink, mask, random)
    } else {
        Impression { grey: ink, mask }
    }
}

fn layer(width: usize, height: usize, random: &mut Random) -> Plane {
    let blank = Plane::filled(width, height, 0.0);
    let signed = match random.below(20) {
        0..9 => waves(width, height, random),
        9 => {
            let (direction, period) = (Point::towards(random.radians()), random.scale_between(5.0, 60.0));
            let aspect = random.scale_between(0.5, 2.0);
            Plane::from_fn(width, height, |pixel| {
                let phase = pixel.rotated(direction) * (TAU / period);
                phase.x.cos() * (aspect * phase.y).cos()
            })
        }
        10..13 => noise(blank, random),
        13..17 => return writing(blank, random),
        17 => return fibres(blank, random),
        _ => return shapes(blank, random),
    };
    let (sharpness, level) = (random.scale_between(0.3, 6.0), random.normal(0.25));
    signed.map(|value| (0.5 + sharpness * (value + level)).clamp(0.0, 1.0))
}

/// Any mixture of scales, from static to clouds, sometimes narrowed to a band like brain coral.
fn noise(mut plane: Plane, random: &mut Random) -> Plane {
    for grain in [Grain::White, Grain::Fine, Grain::Speckle, Grain::Blotch] {
        add_noise(&mut plane, grain, random.between(0.0, 1.0).powi(3), random);
    }
    match random.below(4) {
        0 => plane.blurred(1.5).zip(&plane.blurred(2.5), |near, far| 6.0 * (near - far)),
        // Drawn out along one direction, like hair, wood or cloth.
        1 => {
            let (direction, stretch) = (Point::towards(random.radians()), random.scale_between(0.05, 0.5));
            let middle = Point::new(plane.width as f32, plane.height as f32) * 0.5;
            Plane::from_fn(plane.width, plane.height, |pixel| {
                let at = (pixel - middle).rotated(direction);
                plane.at(middle + Point::new(at.x * stretch, at.y * 0.7))
            })
        }
        _ => plane,
    }
}

fn writing(mut plane: Plane, random: &mut Random) -> Plane {
    let (height, direction) = (
        random.scale_between(8.0, 40.0),
        Point::towards(random.below(4) as f32 * TAU / 4.0 + random.normal(0.3)),
    );
    let middle = Point::new(plane.width as f32, plane.height as f32) * 0.5;
    let (reach, spacing) = (middle.length(), height * random.between(1.15, 1.9));
    let font = marks::Font::draw(height, random);
    for line in 0..(2.0 * reach / spacing) as usize {
        let ends =
            [-reach, reach].map(|x| middle + Point::new(x, line as f32 * spacing - reach).rotated(direction));
        font.write(&mut plane, ends, 1.0, random);
    }
    plane
}

/// Short strokes that lean with their neighbours, like fur, grass or scratches.
fn fibres(mut plane: Plane, random: &mut Random) -> Plane {
    let (radians, spread) = (random.radians(), random.scale_between(0.05, 1.5));
    let lean = Undulation::new(random.between(20.0, 80.0), random.between(0.0, 0.8), random);
    let (length, radius) = (random.scale_between(4.0, 60.0), random.scale_between(0.5, 3.5));
    for _ in 0..(plane.values.len() as f32 * random.between(0.1, 0.6) / (length * (radius + 1.0))) as usize {
        let from = random.point_in(plane.width, plane.height);
        let to = from
            + Point::towards(radians + lean.at(from) + random.normal(spread))
                * (length * random.between(0.3, 1.5));
        marks::stroke(&mut plane, [from, to], radius, random.between(0.0, 1.0));
    }
    plane
}

/// Overlapping bars and discs of every size, which have a photograph's statistics.
fn shapes(mut plane: Plane, random: &mut Random) -> Plane {
    let (radians, spread) = (random.radians(), random.scale_between(0.02, 2.0));
    for shape in 0..random.scale_between(1.0, 600.0) as usize {
        let line = marks::somewhere(
            &plane,
            random.scale_between(1.0, 400.0),
            radians + random.normal(spread),
            random,
        );
        marks::stroke(
            &mut plane,
            line,
            random.between(0.2, 1.0) * 70.0 / (1.0 + shape as f32).powf(0.7),
            random.between(0.0, 1.0),
        );
    }
    plane
}
