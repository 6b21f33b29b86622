//! Points in an image: x runs right, y runs down, and so angles run clockwise.

use std::f32::consts::{PI, TAU};
use std::ops::{Add, AddAssign, Mul, Sub};

use serde::{Deserialize, Serialize};

/// A position or a displacement, in pixels. A pixel's centre has whole coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Rightwards.
    pub x: f32,
    /// Downwards.
    pub y: f32,
}

impl Point {
    /// The point at `x`, `y`.
    #[inline]
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The point of entry `index` in a grid stored row by row.
    #[inline]
    pub fn in_grid(index: usize, width: usize) -> Self {
        Self::new((index % width) as f32, (index / width) as f32)
    }

    /// The unit vector at an angle from the x axis.
    pub fn towards(radians: f32) -> Self {
        let (sin, cos) = libm::sincosf(radians);
        Self::new(cos, sin)
    }

    /// The angle from the x axis.
    pub fn radians(self) -> f32 {
        libm::atan2f(self.y, self.x)
    }

    /// The distance from the origin.
    #[inline]
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The scalar product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// The signed area between the two: positive when `other` lies clockwise of this.
    #[inline]
    pub fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }

    /// This rotated through the angle of `direction`, and scaled by its length.
    #[inline]
    pub fn rotated(self, direction: Self) -> Self {
        Self::new(self.x * direction.x - self.y * direction.y, self.x * direction.y + self.y * direction.x)
    }

    /// This rotated the other way: the inverse of [`rotated`](Self::rotated) for a unit `direction`.
    #[inline]
    pub fn rotated_back(self, direction: Self) -> Self {
        Self::new(direction.dot(self), direction.cross(self))
    }
}

impl Add for Point {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Point {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Point {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Point {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// The same angle within ±π.
pub fn wrap_radians(radians: f32) -> f32 {
    (radians + PI).rem_euclid(TAU) - PI
}

/// The same as `value.max(least)`, which in WebAssembly is a call that keeps a loop off vectors.
#[inline(always)]
pub fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}
