//! The layers of Figure 7 that draw the minutiae map from 35×35 features.

use burn::module::Module;
use burn::tensor::Tensor;

use super::chain::{Builder, Chain, same};
use crate::minutiae::{MAP_CHANNELS, MapLayout};
use crate::network::{Conv2d, ConvConfig};

const MAP_SIDE: usize = 128;
/// Pixels cropped from the top and the left of the 140 that are drawn.
const CROPPED: usize = 4;
/// The aligned pixel on which the stem's unpadded convolutions centre their first output.
const FIRST_FEATURE: usize = 13;
/// The stem's stride of 8, halved twice.
const MAP_STRIDE: usize = 2;
const SIGMA: f32 = 1.5;

/// How the map lies over the aligned print: each of its pixels is over the features that drew it.
pub fn map_layout() -> MapLayout {
    MapLayout {
        width: MAP_SIDE,
        height: MAP_SIDE,
        stride: MAP_STRIDE as f32,
        origin: (FIRST_FEATURE + CROPPED * MAP_STRIDE) as f32,
        sigma: SIGMA,
        direction_sigma: SIGMA,
    }
}

#[derive(Module, Debug)]
pub struct MapHead {
    coarse: Chain,
    fine: Chain,
    head: Conv2d,
}

impl MapHead {
    pub fn new(inputs: usize, builder: &Builder) -> Self {
        let (coarse, channels) = builder.chain(&[same(128, 3, 3), same(128, 7, 7)], inputs);
        let (fine, channels) = builder.chain(&[same(32, 3, 3)], channels);
        Self { coarse, fine, head: ConvConfig::linear(3, channels, MAP_CHANNELS).init(builder.device) }
    }

    pub fn forward(&self, features: Tensor<4>) -> Tensor<4> {
        let drawn = self.head.forward(self.fine.forward(spread(self.coarse.forward(spread(features)))));
        drawn.narrow(1, CROPPED, MAP_SIDE).narrow(2, CROPPED, MAP_SIDE)
    }
}

/// Doubles both sides with zeros. A convolution of that is a transposed one of stride 2.
fn spread(features: Tensor<4>) -> Tensor<4> {
    let [images, height, width, channels] = features.dims();
    let wide = Tensor::cat(vec![features.clone(), features.zeros_like()], 3).reshape([
        images,
        height,
        2 * width,
        channels,
    ]);
    Tensor::cat(vec![wide.clone(), wide.zeros_like()], 2).reshape([images, 2 * height, 2 * width, channels])
}
