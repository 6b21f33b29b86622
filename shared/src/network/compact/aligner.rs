//! The localisation network: every part of the image votes for the finger's centre and direction.

use std::f32::consts::TAU;

use super::StageSize;
use super::stage::Stage;
use crate::Result;
use crate::network::{ConvConfig, Layer, Scope};

/// Input pixels between neighbouring votes.
pub const VOTE_STRIDE: usize = 16;
/// Equal steps of the circle over which the direction is a distribution.
pub const ROTATIONS: usize = 36;

/// Where each part of a vote lies among its channels.
pub mod channel {
    /// Logit that the vote lies on a finger.
    pub const MASK: usize = 0;
    /// Logit of how much it counts.
    pub const WEIGHT: usize = 1;
    /// The way to the finger's centre: two channels.
    pub const OFFSET: usize = 2;
    /// The first of the coefficients of its rotation's logits.
    pub const WAVES: usize = 4;
}

/// A vote's opinion of the direction is a short Fourier series, so it can hold two guesses.
pub const WAVES: usize = 12;
/// Input pixels to one unit of a vote's offset to the centre.
pub const OFFSET_SCALE: f32 = 32.0;
/// Added to every vote's weight.
pub const LEAST_WEIGHT: f32 = 1e-6;

/// The angle of step `index` of [`ROTATIONS`]: clockwise from upright, within ±π.
pub fn rotation_radians(index: usize) -> f32 {
    crate::geometry::wrap_radians(index as f32 * TAU / ROTATIONS as f32)
}

/// The value of one of the [`WAVES`] at one of the [`ROTATIONS`].
pub fn wave_at(wave: usize, rotation: usize) -> f32 {
    libm::cosf((wave / 2 + 1) as f32 * rotation_radians(rotation) - (wave % 2) as f32 * TAU / 4.0)
}

/// The localisation network.
#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
pub struct Aligner<L> {
    filters: L,
    halve: L,
    quarter: L,
    context: Stage<L>,
    head: L,
}

impl<L: Layer> Aligner<L> {
    pub(super) fn new(
        filters: usize,
        StageSize { width, blocks }: StageSize,
        scope: &Scope<L>,
    ) -> Result<Self> {
        Ok(Self {
            filters: scope.layer("filters", ConvConfig::rectified(7, 4, 1, filters))?,
            halve: scope.layer("halve", ConvConfig::rectified(3, 2, filters, filters))?,
            quarter: scope.layer("quarter", ConvConfig::rectified(3, 2, filters, width))?,
            context: Stage::new(blocks, width, &scope.part("context"))?,
            head: scope.layer("head", ConvConfig::linear(1, width, channel::WAVES + WAVES))?,
        })
    }

    /// The votes of normalised images, as the last layer gives them.
    pub fn grid(&self, images: &L::Grid) -> L::Grid {
        let features = self.quarter.convolve(&self.halve.convolve(&self.filters.convolve(images)));
        self.head.convolve(&self.context.forward(features, &std::convert::identity))
    }
}
