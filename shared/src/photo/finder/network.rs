//! The finder's network: a small U-Net in which every part of a fingertip votes for its pose.

use crate::Result;
use crate::network::compact::Block;
use crate::network::{ConvConfig, Layer, Scope};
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
#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
struct Encoder<L> {
    halve: L,
    blocks: Vec<Block<L>>,
}

/// Doubles the resolution, and joins the encoder's features of that size.
#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
struct Decoder<L> {
    narrow: L,
    join: L,
}

/// The layers.
#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
pub struct Layers<L> {
    filters: L,
    encoders: Vec<Encoder<L>>,
    decoders: Vec<Decoder<L>>,
    head: L,
}

impl<L: Layer<Grid: Clone>> Layers<L> {
    /// The network of the layers that `scope` makes.
    pub fn new(scope: &Scope<L>) -> Result<Self> {
        let encoder = |(index, (inputs, width, blocks))| {
            let scope = scope.part("encoders").part(index);
            Ok(Encoder {
                halve: scope.layer("halve", ConvConfig::rectified(3, 2, inputs, width))?,
                blocks: Block::run_of(blocks, width, &scope)?,
            })
        };
        let decoder = |(index, (inputs, width))| {
            let scope = scope.part("decoders").part(index);
            Ok(Decoder {
                narrow: scope.layer("narrow", ConvConfig::linear(1, inputs, width))?,
                join: scope.layer("join", ConvConfig::rectified(3, 1, width, width))?,
            })
        };
        Ok(Self {
            filters: scope.layer("filters", ConvConfig::rectified(5, 2, 3, 16))?,
            encoders: (0..)
                .zip([(16, 32, 0), (32, 48, 1), (48, 48, 2)])
                .map(encoder)
                .collect::<Result<_>>()?,
            decoders: (0..).zip([(48, 48), (48, 32)]).map(decoder).collect::<Result<_>>()?,
            head: scope.layer("head", ConvConfig::linear(1, 32, channel::ALL))?,
        })
    }

    /// The votes of [standardised](Thumbnail::standardised) thumbnails.
    pub fn forward(&self, thumbnails: &L::Grid) -> L::Grid {
        let mut stream = self.filters.convolve(thumbnails);
        let mut skips = Vec::new();
        for Encoder { halve, blocks } in &self.encoders {
            let through = |stream, block: &Block<L>| block.forward(&stream, &std::convert::identity);
            stream = blocks.iter().fold(halve.convolve(&stream), through);
            skips.push(stream.clone());
        }
        for (Decoder { narrow, join }, skip) in self.decoders.iter().zip(skips.into_iter().rev().skip(1)) {
            stream = join.convolve(&L::add_doubled(narrow.convolve(&stream), skip));
        }
        self.head.convolve(&stream)
    }
}

/// The network on burn, for training.
#[cfg(feature = "burn")]
pub type Network = Layers<crate::network::Conv2d>;

#[cfg(feature = "burn")]
impl Network {
    /// A network whose weights are all zero.
    pub fn zeroed(device: &burn::tensor::Device) -> Self {
        Self::new(&Scope::new(&|_, config| Ok(config.init(device)))).expect("zeros need no file")
    }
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
