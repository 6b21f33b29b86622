//! Bilinear sampling of many points at once, which is a quarter of rendering when done one by one.

use ridgeprint::image::Plane;

/// Adding this to a small number leaves its nearest whole number in the low bits.
const ROUNDER: f32 = 8_388_608.0;

/// [`Plane::at`] for each point of `xs` and `ys`. The `source` is at least two pixels each way.
pub fn remap(source: &Plane, xs: &Plane, ys: &Plane) -> Plane {
    // The pixel before a point, and how far past it the point lies. No cast keeps this off vectors.
    let split = |at: f32, len: usize| {
        let at = at.max(0.001).min(len as f32 - 1.001);
        let rounded = at - 0.5 + ROUNDER * 1.5;
        (rounded.to_bits() & 0xffff, at - (rounded - ROUNDER * 1.5))
    };
    let width = source.width;
    let (mut values, mut places) = (Vec::with_capacity(xs.values.len()), Vec::with_capacity(xs.width));
    for (xs, ys) in xs.values.chunks_exact(xs.width).zip(ys.values.chunks_exact(ys.width)) {
        places.clear();
        places.extend(xs.iter().zip(ys).map(|(&x, &y)| {
            let ((left, along), (top, down)) = (split(x, width), split(y, source.height));
            (top * width as u32 + left, along, down)
        }));
        values.extend(places.iter().map(|&(corner, along, down)| {
            let square = &source.values[corner as usize..][..width + 2];
            let [upper, lower] = [0, width].map(|at| square[at] + (square[at + 1] - square[at]) * along);
            upper + (lower - upper) * down
        }));
    }
    Plane { values, ..*xs }
}

#[cfg(test)]
mod tests {
    use ridgeprint::geometry::Point;

    use super::*;
    use crate::random::Random;

    #[test]
    fn it_samples_as_a_plane_does_inside_and_beyond_the_edge() {
        let mut random = Random::keyed(&[1]);
        let source = Plane::from_fn(9, 6, |_| random.normal(1.0));
        let [xs, ys] =
            [(); 2].map(|()| Plane::from_fn(50, 20, |_| (random.between(-3.0, 12.0) * 4.0).round() / 4.0));
        let expected = xs.zip(&ys, |x, y| source.at(Point::new(x, y)));
        assert!(
            remap(&source, &xs, &ys).values.iter().zip(expected.values).all(|(a, b)| (a - b).abs() < 0.01)
        );
    }
}
