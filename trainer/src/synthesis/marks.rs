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

/// A line of made-up letters of the given `height`.
pub fn lettering(plane: &mut Plane, [from, to]: [Point; 2], height: f32, value: f32, random: &mut Random) {
    let length = (to - from).length();
    let direction = (to - from) * length.recip();
    let radius = height * random.between(0.04, 0.11);
    for letter in 0..(length / (0.8 * height)) as usize {
        if random.chance(0.15) {
            continue;
        }
        let joint = |random: &mut Random| {
            let on_letter =
                Point::new(letter as f32 * 0.8 + random.below(3) as f32 * 0.27, random.below(3) as f32 * 0.5);
            from + (on_letter * height).turned(direction)
        };
        let mut pen = joint(random);
        for _ in 0..4 {
            let next = joint(random);
            stroke(plane, [pen, next], radius, value);
            pen = next;
        }
    }
}
