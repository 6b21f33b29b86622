//! Affine transforms of the plane, held near a rigid one.

use crate::geometry::Point;

/// Ridge penalties on leaving a rigid transform, in the pairs' weight times squared cells.
#[derive(Clone, Copy, Debug)]
pub struct Stiffness {
    pub scale: f32,
    pub shear: f32,
}

/// In complex numbers, `place · similarity + conj(place) · shear + shift`.
#[derive(Clone, Copy)]
pub struct Affine {
    similarity: Point,
    shear: Point,
    shift: Point,
}

impl Affine {
    /// Where `place` is carried.
    #[inline(always)]
    pub fn apply(&self, place: Point) -> Point {
        place.rotated(self.similarity) + Point::new(place.x, -place.y).rotated(self.shear) + self.shift
    }

    /// Regularised weighted least squares: the transform that best carries each point to its partner.
    #[inline(always)]
    pub fn fit(pairs: impl Iterator<Item = (Point, Point, f32)> + Clone, stiffness: Stiffness) -> Self {
        let zero = Point::default();
        let (from, to, total) = pairs
            .clone()
            .fold((zero, zero, 1e-9), |sum, (a, b, w)| (sum.0 + a * w, sum.1 + b * w, sum.2 + w));
        let (from, to) = (from * total.recip(), to * total.recip());
        // The first value of `direct` gives a lone pair no rotation.
        let (mut direct, mut mirrored, mut elongation, mut spread) = (Point::new(1e-3, 0.0), zero, zero, 0.0);
        for (a, b, weight) in pairs {
            let (a, b) = (a - from, b - to);
            direct += b.rotated_back(a) * weight;
            mirrored += b.rotated(a) * weight;
            elongation += a.rotated(a) * weight;
            spread += a.dot(a) * weight;
        }
        let rotation = direct * direct.length().max(1e-9).recip();
        // The two parts interact only where the points lie in a strip, so two Gauss-Seidel rounds do.
        let (mut similarity, mut shear) = (rotation, zero);
        for _ in 0..2 {
            let misfit = direct - shear.rotated_back(elongation) - rotation * spread;
            similarity = rotation + misfit * (spread + stiffness.scale).recip();
            shear = (mirrored - elongation.rotated(similarity)) * (spread + stiffness.shear).recip();
        }
        let linear = Self { similarity, shear, shift: zero };
        Self { shift: to - linear.apply(from), ..linear }
    }
}
