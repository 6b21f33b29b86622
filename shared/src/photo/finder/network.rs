//! The finder's network: a small U-Net in which every part of a fingertip votes for its pose.

use burn::module::Module;
use burn::tensor::{Device, Tensor};

use crate::network::{Conv2d, ConvConfig};
use crate::photo::Thumbnail;

/// Thumbnail pixels between neighbouring votes.
pub const VOTE_STRIDE: usize = 4;
/// The radius, in thumbnail pixels, whose logarithm is given as zero.
pub const UNIT_RADIUS: f32 = 10.0;
/// A dim picture's contrast is raised, but not without limit.
const DEVIATION_FLOOR: f32 = 0.05;

/// Where each part of a vote lies among its channels.
pub mod channel {
    /// Logit that the vote lies on the pad of a finger, between its end and its first crease.
    pub const PAD: usize = 0;
    /// Logit that it lies on the nail's side of a fingertip.
    pub const BACK: usize = 1;
    /// Logit that it lies on a hand.
    pub const SKIN: usize = 2;
    /// The way to the pad's centre, in radii: two channels.
    pub const OFFSET: usize = 3;
    /// The finger's direction: two channels.
    pub const DIRECTION: usize = 5;
    /// The logarithm of its radius.
    pub const LOG_RADIUS: usize = 7;
    /// The channels in use.
    pub const USED: usize = 8;
    /// The channels in all, which fill the fast convolution's vectors.
    pub const ALL: usize = 16;
}

/// Halves the resolution, and then applies residual blocks.
#[derive(Module, Debug)]
struct Encoder {
    halve: Conv2d,
    blocks: Vec<Block>,
}

#[derive(Module, Debug)]
struct Block {
    first: Conv2d,
    residual: Conv2d,
}

/// Doubles the resolution, and joins the encoder's features of that size.
#[derive(Module, Debug)]
struct Decoder {
    narrow: Conv2d,
    join: Conv2d,
}

/// The layers.
#[derive(Module, Debug)]
pub struct Network {
    filters: Conv2d,
    encoders: Vec<Encoder>,
    decoders: Vec<Decoder>,
    head: Conv2d,
}

impl Network {
    /// A network whose weights are all zero.
    pub fn new(device: &Device) -> Self {
        let encoder = |(inputs, width, blocks)| Encoder {
            halve: ConvConfig::rectified(3, 2, inputs, width).init(device),
            blocks: (0..blocks)
                .map(|_| Block {
                    first: ConvConfig::rectified(3, 1, width, width).init(device),
                    residual: ConvConfig::linear(3, width, width).init(device),
                })
                .collect(),
        };
        let decoder = |(inputs, width)| Decoder {
            narrow: ConvConfig::linear(1, inputs, width).init(device),
            join: ConvConfig::rectified(3, 1, width, width).init(device),
        };
        Self {
            filters: ConvConfig::rectified(5, 2, 3, 16).init(device),
            encoders: [(16, 32, 0), (32, 48, 1), (48, 48, 2)].map(encoder).into(),
            decoders: [(48, 48), (48, 32)].map(decoder).into(),
            head: ConvConfig::linear(1, 32, channel::ALL).init(device),
        }
    }

    /// The votes, `[images, down, across, channels]`, of [standardised](Thumbnail::standardised) thumbnails.
    pub fn forward(&self, thumbnails: Tensor<4>) -> Tensor<4> {
        let mut stream = self.filters.forward(thumbnails);
        let mut skips = Vec::new();
        for Encoder { halve, blocks } in &self.encoders {
            stream = blocks.iter().fold(halve.forward(stream), |stream, block| {
                block.residual.forward_onto(block.first.forward(stream.clone()), Some(stream))
            });
            skips.push(stream.clone());
        }
        for (Decoder { narrow, join }, skip) in self.decoders.iter().zip(skips.into_iter().rev().skip(1)) {
            stream = join.forward(doubled(narrow.forward(stream), skip.dims()) + skip);
        }
        self.head.forward(stream)
    }
}

/// Nearest-neighbour upsampling to a `shape` that is twice as large, or one short of that.
fn doubled(grid: Tensor<4>, shape: [usize; 4]) -> Tensor<4> {
    let [images, height, width, channels] = grid.dims();
    let twice = |rows: Tensor<2>| Tensor::cat(vec![rows.clone(), rows], 1);
    let widened = twice(grid.reshape([images * height * width, channels]));
    let full = twice(widened.reshape([images * height, 2 * width * channels]));
    let full = full.reshape([images, 2 * height, 2 * width, channels]);
    if full.dims() == shape { full } else { full.narrow(1, 0, shape[1]).narrow(2, 0, shape[2]) }
}

impl Thumbnail {
    /// The network's input: zero mean and about unit deviation over all channels together, which keeps
    /// the hues, and zero beyond the picture's edge.
    pub fn standardised(&self) -> Vec<f32> {
        let values = self.pixels.iter().flatten().flatten();
        let (count, sum, squares) = values
            .fold((1e-6f32, 0.0, 0.0), |(count, sum, squares), v| (count + 1.0, sum + v, squares + v * v));
        let mean = sum / count;
        let gain = (f32::max(squares / count - mean * mean, 0.0).sqrt() + DEVIATION_FLOOR).recip();
        let standard =
            |pixel: &Option<[f32; 3]>| pixel.map_or([0.0; 3], |rgb| rgb.map(|v| (v - mean) * gain));
        self.pixels.iter().map(standard).collect::<Vec<_>>().into_flattened()
    }
}
