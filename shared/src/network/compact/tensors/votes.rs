//! The aligner's votes.

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;

use crate::network::compact::aligner::{
    LEAST_WEIGHT, OFFSET_SCALE, ROTATIONS, VOTE_STRIDE, WAVES, channel, wave_at,
};
use crate::network::tensor;

/// What each part of an image says of the finger. The middle axis runs over the votes, row by row.
pub struct Votes {
    /// Logit that the vote lies on a finger, `[images, votes, 1]`.
    pub mask: Tensor<3>,
    /// The vote's share of the result, `[images, votes, 1]`.
    pub weight: Tensor<3>,
    /// The finger's centre in input pixels, `[images, votes, 2]`.
    pub centre: Tensor<3>,
    /// Logits of the finger's rotation, `[images, votes, ROTATIONS]`.
    pub rotation: Tensor<3>,
}

impl Votes {
    /// Reads a [grid](crate::network::compact::Aligner::grid).
    pub fn new(output: Tensor<4>) -> Self {
        let device = output.device();
        let [images, down, across, channels] = output.dims();
        let output = output.reshape([images, down * across, channels]);
        let part = |start, len| output.clone().narrow(2, start, len);

        let places = (0..down * across).flat_map(|i| [i % across, i / across]);
        let places = places.map(|index| (index * VOTE_STRIDE) as f32).collect();
        let place = tensor(places, [1, down * across, 2], &device);
        let waves = (0..WAVES * ROTATIONS).map(|at| wave_at(at / ROTATIONS, at % ROTATIONS));
        let weight =
            sigmoid(part(channel::MASK, 1).detach()) * sigmoid(part(channel::WEIGHT, 1)) + LEAST_WEIGHT;
        Self {
            mask: part(channel::MASK, 1),
            weight: weight.clone() / weight.sum_dim(1),
            centre: part(channel::OFFSET, 2) * OFFSET_SCALE + place,
            rotation: part(channel::WAVES, WAVES).matmul(tensor(
                waves.collect(),
                [1, WAVES, ROTATIONS],
                &device,
            )),
        }
    }

    /// The weighted mean of one of the votes' opinions, `[images, channels]`.
    pub fn pooled(&self, opinion: &Tensor<3>) -> Tensor<2> {
        (opinion.clone() * self.weight.clone()).sum_dim(1).squeeze_dim(1)
    }
}
