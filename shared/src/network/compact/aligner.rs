//! The localisation network: every part of the image votes for the finger's centre and direction.

use std::f32::consts::TAU;

use burn::module::Module;
use burn::tensor::activation::sigmoid;
use burn::tensor::{Device, Tensor};

use super::StageSize;
use super::stage::Stage;
use crate::network::{Conv2d, ConvConfig, tensor};

/// Input pixels between neighbouring votes.
pub const VOTE_STRIDE: usize = 16;
/// Equal steps of the circle over which the direction is a distribution.
pub const ROTATIONS: usize = 36;

/// A vote's opinion of the direction is a short Fourier series, so it can hold two guesses.
const HARMONICS: usize = 6;
/// Input pixels to one unit of a vote's offset to the centre.
const OFFSET_SCALE: f32 = 32.0;

/// The angle of step `index` of [`ROTATIONS`]: clockwise from upright, within ±π.
pub fn rotation_radians(index: usize) -> f32 {
    crate::geometry::wrap_radians(index as f32 * TAU / ROTATIONS as f32)
}

/// The localisation network.
#[derive(Module, Debug)]
pub struct Aligner {
    filters: Conv2d,
    halve: Conv2d,
    quarter: Conv2d,
    context: Stage,
    head: Conv2d,
}

/// What each part of an image says of the finger. The middle axis runs over the votes, row by row.
pub struct Votes {
    /// Where the vote is cast, in input pixels, `[1, votes, 2]`.
    pub place: Tensor<3>,
    /// Logit that the vote lies on a finger, `[images, votes, 1]`.
    pub mask: Tensor<3>,
    /// The vote's share of the result, `[images, votes, 1]`.
    pub weight: Tensor<3>,
    /// The finger's centre in input pixels, `[images, votes, 2]`.
    pub centre: Tensor<3>,
    /// Logits of the finger's rotation, `[images, votes, ROTATIONS]`.
    pub rotation: Tensor<3>,
}

impl Aligner {
    pub(super) fn new(filters: usize, StageSize { width, blocks }: StageSize, device: &Device) -> Self {
        Self {
            filters: ConvConfig::rectified(7, 4, 1, filters).init(device),
            halve: ConvConfig::rectified(3, 2, filters, filters).init(device),
            quarter: ConvConfig::rectified(3, 2, filters, width).init(device),
            context: Stage::new(blocks, width, device),
            head: ConvConfig::linear(1, width, 4 + 2 * HARMONICS).init(device),
        }
    }

    /// Collects the votes of normalised images, `[images, height, width, 1]`.
    pub fn forward(&self, images: Tensor<4>) -> Votes {
        Votes::new(self.grid(images))
    }

    /// The votes as the last layer gives them, `[images, down, across, channels]`.
    pub fn grid(&self, images: Tensor<4>) -> Tensor<4> {
        let features = self.quarter.forward(self.halve.forward(self.filters.forward(images)));
        self.head.forward(self.context.forward(features, &std::convert::identity))
    }
}

impl Votes {
    /// Reads a [grid](Aligner::grid).
    pub fn new(output: Tensor<4>) -> Self {
        let device = output.device();
        let [images, down, across, channels] = output.dims();
        let output = output.reshape([images, down * across, channels]);
        let part = |start, len| output.clone().narrow(2, start, len);

        let places = (0..down * across).flat_map(|i| [i % across, i / across]);
        let places = places.map(|index| (index * VOTE_STRIDE) as f32).collect();
        let place = tensor(places, [1, down * across, 2], &device);
        let waves = (0..2 * HARMONICS).flat_map(|wave| {
            let phase = (wave % 2) as f32 * TAU / 4.0;
            (0..ROTATIONS)
                .map(move |rotation| ((wave / 2 + 1) as f32 * rotation_radians(rotation) - phase).cos())
        });
        let weight = sigmoid(part(0, 1).detach()) * sigmoid(part(1, 1)) + 1e-6;
        Self {
            mask: part(0, 1),
            weight: weight.clone() / weight.sum_dim(1),
            centre: part(2, 2) * OFFSET_SCALE + place.clone(),
            place,
            rotation: part(4, 2 * HARMONICS).matmul(tensor(
                waves.collect(),
                [1, 2 * HARMONICS, ROTATIONS],
                &device,
            )),
        }
    }

    /// The weighted mean of one of the votes' opinions, `[images, channels]`.
    pub fn pooled(&self, opinion: &Tensor<3>) -> Tensor<2> {
        (opinion.clone() * self.weight.clone()).sum_dim(1).squeeze_dim(1)
    }
}
