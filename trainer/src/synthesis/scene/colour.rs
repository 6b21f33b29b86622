//! Colours in linear light.

use std::ops::{Add, Mul};

use crate::random::Random;

#[derive(Clone, Copy, Debug, Default)]
pub struct Colour(pub [f32; 3]);

impl Colour {
    pub const fn grey(level: f32) -> Self {
        Self([level; 3])
    }

    /// Grey, with each channel off by a factor whose logarithm has deviation `sigma`.
    pub fn tint(sigma: f32, random: &mut Random) -> Self {
        Self([(); 3].map(|()| random.normal(sigma).exp()))
    }

    /// The palm's side of a hand, from very dark to very pale, and from yellowish to pink.
    pub fn skin(random: &mut Random) -> Self {
        let green = random.between(0.18, 0.75);
        let blue = (green * random.between(0.4, 1.15)).min(0.85);
        Self([1.0, green, blue]) * random.scale_between(0.12, 0.8)
    }

    /// Something in a room: mostly dull, sometimes vivid, and often the colour of wood or skin.
    pub fn of_thing(random: &mut Random) -> Self {
        match random.below(10) {
            0..2 => Self::skin(random),
            2..7 => Self::tint(0.1, random) * random.scale_between(0.02, 0.9),
            _ => Self::tint(0.7, random) * random.scale_between(0.02, 0.5),
        }
    }

    /// This, moved `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        self * (1.0 - share) + other * share
    }

    pub fn luminance(self) -> f32 {
        0.3 * self.0[0] + 0.6 * self.0[1] + 0.1 * self.0[2]
    }
}

impl Add for Colour {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel] + other.0[channel]))
    }
}

impl Mul for Colour {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel] * other.0[channel]))
    }
}

impl Mul<f32> for Colour {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|value| value * factor))
    }
}

/// 0 below −1, 1 above 1, and smooth between.
pub fn step(at: f32) -> f32 {
    let share = (0.5 + 0.5 * at).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// 1 at zero, and 0 beyond ±1.
pub fn bump(at: f32) -> f32 {
    (1.0 - at * at).max(0.0).powi(2)
}
