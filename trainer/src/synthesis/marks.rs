//! Lines, blots and lettering: creases on skin, and clutter on cards and sensors.

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use crate::random::Random;

/// Moves the pixels within `radius` of the segment towards `value`, with a soft edge.
pub fn stroke(plane: &mut Plane, [from, to]: [Point; 2], radius: f32, value: f32) {
    let (along, reach) = (to - from, radius + 1.0);
    let span = |a: f32, b: f32, len: usize| {
        (a.min(b) - reach) as usize..((a.max(b) + reach + 1.0) as usize).min(len)
    };
    for y in span(from.y, to.y, plane.height) {
        // Only the part of the segment that is near this row can reach it.
        let x_at = |y: f32| from.x + along.x * ((y - from.y) / (along.y + 1e-6)).clamp(0.0, 1.0);
        for x in span(x_at(y as f32 - reach), x_at(y as f32 + reach), plane.width) {
            let offset = Point::new(x as f32, y as f32) - from;
            let nearest = along * (offset.dot(along) / (along.dot(along) + 1e-6)).clamp(0.0, 1.0);
            let cover = ((reach - (offset - nearest).length()) / 2.0).clamp(0.0, 1.0);
            let pixel = &mut plane.values[y * plane.width + x];
            *pixel += (value - *pixel) * cover;
        }
    }
}

/// A segment of this `length` somewhere on the plane.
pub fn somewhere(plane: &Plane, length: f32, radians: f32, random: &mut Random) -> [Point; 2] {
    let (middle, half) =
        (random.point_in(plane.width, plane.height), Point::towards(radians) * (length / 2.0));
    [middle - half, middle + half]
}

/// The style of some made-up writing.
#[derive(Clone, Copy)]
pub struct Font {
    /// Of a tall letter, in pixels.
    height: f32,
    /// A letter's width, and the radius of its pen, as shares of the height.
    width: f32,
    weight: f32,
}

impl Font {
    pub fn draw(height: f32, random: &mut Random) -> Self {
        Self { height, width: random.between(0.35, 0.7), weight: random.between(0.03, 0.12) }
    }

    /// Writes a line of letters above the segment.
    pub fn write(self, plane: &mut Plane, [from, to]: [Point; 2], value: f32, random: &mut Random) {
        let length = (to - from).length();
        let direction = (to - from) * (self.height / length);
        let mut start = 0.0;
        while start * self.height < length {
            let width = self.width
                * if random.chance(0.2) { random.between(0.1, 0.6) } else { random.between(0.85, 1.3) };
            let place = |at: Point| from + Point::new(start + at.x * width, -at.y).rotated(direction);
            for _ in 0..if random.chance(0.12) { 0 } else { 2 + random.below(2) } {
                for ends in letter_part(random).windows(2) {
                    stroke(plane, [place(ends[0]), place(ends[1])], self.height * self.weight, value);
                }
            }
            start += width + 2.0 * self.weight + 0.14;
        }
    }
}

/// A stem, a bar, a slant or part of a bowl, in a box one wide and one tall with y upwards.
fn letter_part(random: &mut Random) -> Vec<Point> {
    const SMALL: f32 = 0.68;
    let side = random.below(2) as f32;
    match random.below(8) {
        0..3 => vec![
            Point::new(side, *random.pick(&[0.0, 0.0, 0.0, -0.25])),
            Point::new(side, *random.pick(&[SMALL, SMALL, 1.0])),
        ],
        3 => [0.0, 1.0].map(|x| Point::new(x, side * SMALL / 2.0 + SMALL / 2.0)).into(),
        4 => vec![Point::new(side, SMALL), Point::new(0.5, 0.0)],
        _ => {
            let (first, steps) = (random.below(12), 5 + random.below(8));
            let on_bowl = |step: usize| Point::towards(step as f32 * std::f32::consts::TAU / 12.0);
            (first..=first + steps)
                .map(on_bowl)
                .map(|at| Point::new(0.5 + at.x / 2.0, SMALL * (0.5 + at.y / 2.0)))
                .collect()
        }
    }
}
