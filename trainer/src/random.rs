//! Seeded random numbers, and the few distributions that the generator draws from.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use ridgeprint::geometry::Point;

/// A stream of random numbers that is the same on every machine.
pub struct Random(Pcg64Mcg);

impl Random {
    /// The stream named by `keys`, such as a seed, a step and a group.
    pub fn keyed(keys: &[u64]) -> Self {
        let seed = keys.iter().fold(0, |seed, key| Pcg64Mcg::seed_from_u64(seed).random::<u64>() ^ key);
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    /// Another stream, which can be used apart from this one.
    pub fn split(&mut self) -> Self {
        Self::keyed(&[self.key()])
    }

    /// A number that no other draw will give.
    pub fn key(&mut self) -> u64 {
        self.0.random()
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.random::<f32>()
    }

    /// Between two positive bounds, with every ratio equally likely.
    pub fn scale_between(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn normal(&mut self, sigma: f32) -> f32 {
        self.0.sample::<f32, _>(StandardNormal) * sigma
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.random::<f32>() < probability
    }

    pub fn sign(&mut self) -> f32 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// An index into `odds`, drawn in proportion to them.
    pub fn weighted(&mut self, odds: &[f32]) -> usize {
        let mut left = self.between(0.0, odds.iter().sum());
        let reached = |odds: &f32| {
            left -= odds;
            left < 0.0
        };
        odds.iter().position(reached).unwrap_or(0)
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// At most `count` of `items`, in a random order.
    pub fn some_of<T>(&mut self, mut items: Vec<T>, count: usize) -> Vec<T> {
        rand::seq::SliceRandom::shuffle(&mut items[..], &mut self.0);
        items.truncate(count);
        items
    }

    pub fn radians(&mut self) -> f32 {
        self.between(-std::f32::consts::PI, std::f32::consts::PI)
    }

    /// A normal displacement.
    pub fn offset(&mut self, sigma: f32) -> Point {
        Point::new(self.normal(sigma), self.normal(sigma))
    }

    /// Anywhere in an image of this size.
    pub fn point_in(&mut self, width: usize, height: usize) -> Point {
        Point::new(self.between(0.0, width as f32), self.between(0.0, height as f32))
    }
}
