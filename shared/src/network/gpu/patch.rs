//! Where a convolution's patches lie, so that a kernel can read them as the rows of a matrix that is
//! never built (implicit GEMM).

use burn_cubecl::cubecl;
use cubecl::prelude::*;

use crate::network::ConvConfig;

/// Four neighbouring channels.
pub type Quad = Vector<f32, Const<4>>;

/// How the patches lie along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    /// Pixels in a patch.
    pub len: i32,
    /// Patch `i` begins at pixel `start + i × spacing` of the source...
    pub start: i32,
    pub spacing: i32,
    /// ...and gives pixel `phase + i × period` of the result.
    pub phase: i32,
    pub period: i32,
    /// A patch's pixel `j` meets the filter's tap `first_tap + j × tap_step`.
    pub first_tap: i32,
    pub tap_step: i32,
}

impl Axis {
    /// The patches along a result of this many `pixels`.
    pub fn count(self, pixels: usize) -> usize {
        pixels.saturating_sub(self.phase as usize).div_ceil(self.period as usize)
    }
}

/// How the patches lie in an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Patches {
    pub down: Axis,
    pub across: Axis,
    /// Taps in a row of the filter.
    pub filter_width: i32,
    /// Of the source.
    pub channels: i32,
    /// Values in a patch.
    pub depth: i32,
}

impl Patches {
    fn new([down, across]: [Axis; 2], config: ConvConfig, channels: usize) -> Self {
        let (filter_width, channels) = (config.size[1] as i32, channels as i32);
        Self { down, across, filter_width, channels, depth: down.len * across.len * channels }
    }

    /// The patches of the input that give the output.
    pub fn forward(config: ConvConfig) -> Self {
        let axis = |axis: usize| Axis {
            len: config.size[axis] as i32,
            start: -(config.padding[axis] as i32),
            spacing: config.stride as i32,
            phase: 0,
            period: 1,
            first_tap: 0,
            tap_step: 1,
        };
        Self::new([0, 1].map(axis), config, config.inputs)
    }

    /// The patches of the output's gradient that give the input's. Under a stride each phase of the
    /// input meets only some of the taps, and so is a small convolution of its own.
    pub fn backward(config: ConvConfig) -> impl Iterator<Item = Self> {
        let stride = config.stride as i32;
        let axis = move |axis: usize, phase: i32| {
            let (size, padded) = (config.size[axis] as i32, phase + config.padding[axis] as i32);
            let len = (size - padded % stride + stride - 1) / stride;
            Axis {
                len,
                start: padded / stride - (len - 1),
                spacing: 1,
                phase,
                period: stride,
                first_tap: padded % stride + (len - 1) * stride,
                tap_step: -stride,
            }
        };
        (0..stride * stride).map(move |phase| {
            Self::new([axis(0, phase / stride), axis(1, phase % stride)], config, config.outputs)
        })
    }
}

/// Values `at` to `at + 3` of the patch whose `corner` is its image, top and left.
#[cube]
pub fn patch_quad<N: Size>(
    source: &[Vector<f32, N>],
    height: i32,
    width: i32,
    corner: (i32, i32, i32),
    at: i32,
    #[comptime] patches: Patches,
) -> Quad {
    let (image, top, left) = corner;
    let lanes = N::value();
    let mut quad = Quad::new(0.0f32);
    #[unroll]
    for part in 0..comptime!(4 / lanes) {
        let at = at + comptime!((part * lanes) as i32);
        let (pixel, channel) = (at / patches.channels, at % patches.channels);
        let (y, x) = (top + pixel / patches.across.len, left + pixel % patches.across.len);
        if at < patches.depth && y >= 0 && y < height && x >= 0 && x < width {
            let index = ((image * height + y) * width + x) * patches.channels + channel;
            let values = source[index as usize / lanes];
            #[unroll]
            for lane in 0..lanes {
                quad.insert(comptime!(part * lanes + lane), values.extract(lane));
            }
        }
    }
    quad
}

/// The row of the weight that multiplies value `at` of a patch.
#[cube]
pub fn weight_row(at: i32, #[comptime] patches: Patches) -> i32 {
    let pixel = at / patches.channels;
    let y = pixel / patches.across.len * patches.down.tap_step + patches.down.first_tap;
    let x = pixel % patches.across.len * patches.across.tap_step + patches.across.first_tap;
    (y * patches.filter_width + x) * patches.channels + at % patches.channels
}
