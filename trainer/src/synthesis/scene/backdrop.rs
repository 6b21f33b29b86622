//! What lies behind a hand: a wall, a floor or a cluttered room, in or out of focus.

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::colour::{Colour, step};
use crate::random::Random;
use crate::synthesis::field::{Grain, Undulation, add_noise};

/// The longest side that a backdrop is drawn at. Larger photos enlarge it.
const LONGEST_SIDE: usize = 400;

pub struct Backdrop {
    channels: [Plane; 3],
    /// Its pixels to one of the photo's.
    scale: f32,
}

impl Backdrop {
    pub fn draw([width, height]: [usize; 2], random: &mut Random) -> Self {
        let scale = (LONGEST_SIDE as f32 / width.max(height) as f32).min(1.0);
        let [width, height] = [width, height].map(|side| (side as f32 * scale).ceil() as usize);
        let wall = Colour::tint(0.06, random) * random.between(0.3, 0.9);
        let mut pixels =
            vec![if random.chance(0.25) { wall } else { Colour::of_thing(random) }; width * height];
        let things =
            if random.chance(0.3) { random.below(3) } else { random.scale_between(3.0, 40.0) as usize };
        let radians = random.radians();
        for index in 0..things {
            let reach = width.max(height) as f32 * random.between(0.2, 1.0) / (1.0 + index as f32).powf(0.7);
            paint_thing(&mut pixels, [width, height], reach, radians, random);
        }
        let mut texture = Plane::filled(width, height, 1.0);
        for grain in [Grain::White, Grain::Fine, Grain::Speckle, Grain::Blotch] {
            add_noise(&mut texture, grain, 0.3 * random.between(0.0, 1.0).powi(4), random);
        }
        let light =
            Undulation::new(random.between(0.2, 0.6) * width as f32, random.between(0.0, 0.3), random);
        let lit = Plane::from_fn(width, height, |pixel| 1.0 + light.at(pixel))
            .zip(&texture, |a, b| (a * b).max(0.1));
        let defocus = random.chance(0.6).then(|| random.scale_between(0.5, 2.5));
        let channels = [0, 1, 2].map(|channel| {
            let values =
                pixels.iter().zip(&lit.values).map(|(colour, light)| colour.0[channel] * light).collect();
            let plane = Plane { width, height, values };
            defocus.map(|sigma| plane.blurred(sigma)).unwrap_or(plane)
        });
        Self { channels, scale }
    }

    pub fn at(&self, pixel: Point) -> Colour {
        Colour(self.channels.each_ref().map(|channel| channel.at(pixel * self.scale)))
    }
}

/// A box, a ball or a rod: flat, striped, or shaded as if it were round.
fn paint_thing(
    pixels: &mut [Colour],
    [width, height]: [usize; 2],
    reach: f32,
    radians: f32,
    random: &mut Random,
) {
    let (middle, colour) = (random.point_in(width, height), Colour::of_thing(random));
    let direction = Point::towards(if random.chance(0.6) { radians } else { random.radians() });
    let half = Point::new(reach, (reach * random.scale_between(0.04, 1.0)).max(0.7));
    let rounding = half.y * *random.pick(&[0.05, 0.3, 1.0]);
    let shading = if random.chance(0.4) { random.between(0.2, 0.9) } else { 0.0 };
    let stripes = random.chance(0.15).then(|| (random.scale_between(0.08, 0.45), random.between(0.2, 0.9)));
    let extent = Point::new(
        (half.x * direction.x).abs() + (half.y * direction.y).abs(),
        (half.x * direction.y).abs() + (half.y * direction.x).abs(),
    );
    let span = |middle: f32, extent: f32, len: usize| {
        (middle - extent) as usize..((middle + extent + 2.0) as usize).min(len)
    };
    for y in span(middle.y, extent.y, height) {
        for x in span(middle.x, extent.x, width) {
            let at = (Point::new(x as f32, y as f32) - middle).rotated_back(direction);
            let beyond = |at: f32, half: f32| (at.abs() - half + rounding).max(0.0);
            let out = Point::new(beyond(at.x, half.x), beyond(at.y, half.y)).length() - rounding;
            if out < 0.7 {
                let stripe =
                    stripes.map_or(0.0, |(rate, depth)| depth * ((at.x * rate).rem_euclid(1.0) - 0.5));
                let round = shading * ((1.0 + out / rounding).min(1.0)).powi(2);
                let pixel = &mut pixels[y * width + x];
                *pixel = pixel.towards(colour * ((1.0 - round) * (1.0 + stripe)), step(-out / 0.7));
            }
        }
    }
}
