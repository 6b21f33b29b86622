//! The localisation network of Table 2, which says where in the input the window lies.

use std::f32::consts::FRAC_PI_3;

use burn::module::Module;
use burn::tensor::{Device, Tensor};

use super::chain::Pool;
use super::{ALIGNED_SIDE, INPUT_SIDE};
use crate::network::{Conv2d, ConvConfig, sample, tensor};

/// The side of the window, in the input.
const WINDOW_SIDE: f32 = 285.0;
const LARGEST_SHIFT: f32 = 224.0;
const LARGEST_TURN_RADIANS: f32 = FRAC_PI_3;
/// The side that the input is shrunk to.
const GLANCE_SIDE: usize = 128;
/// Each convolution's size and width.
const CONVOLUTIONS: [(usize, usize); 4] = [(5, 24), (3, 32), (3, 48), (3, 64)];
const HIDDEN: usize = 64;

/// Four convolutions, each pooled, then two fully connected layers.
#[derive(Module, Debug)]
pub struct Localiser {
    convolutions: Vec<Conv2d>,
    hidden: Conv2d,
    /// Starts at zero, which is the central window.
    placement: Conv2d,
}

/// A window over each input, as [`sample`] takes it: both are `[images, 2]`.
#[derive(Clone)]
pub struct Pose {
    /// Where the window's first pixel lies.
    pub origin: Tensor<2>,
    /// The step from one of its pixels to the next along a row.
    pub direction: Tensor<2>,
}

impl Localiser {
    pub(super) fn new(device: &Device) -> Self {
        let mut inputs = 1;
        let convolution = |(size, outputs)| {
            ConvConfig::rectified(size, 1, std::mem::replace(&mut inputs, outputs), outputs)
        };
        let convolutions = CONVOLUTIONS.map(convolution).map(|filter| filter.init(device)).into();
        Self {
            convolutions,
            hidden: ConvConfig::rectified(1, 1, (GLANCE_SIDE >> CONVOLUTIONS.len()).pow(2) * inputs, HIDDEN)
                .init(device),
            placement: ConvConfig::linear(1, HIDDEN, 3).init(device),
        }
    }

    /// The window over each of `inputs`, `[images, INPUT_SIDE, INPUT_SIDE, 1]`.
    pub fn forward(&self, inputs: Tensor<4>) -> Pose {
        let (images, device) = (inputs.dims()[0], inputs.device());
        let whole = Pose::upright(images, INPUT_SIDE as f32, GLANCE_SIDE, &device);
        let glance = sample(inputs, whole.origin, whole.direction, [GLANCE_SIDE; 2]);
        let features = self
            .convolutions
            .iter()
            .fold(glance, |features, layer| Pool::Largest(2).forward(layer.forward(features)));
        let hidden = self.hidden.forward(features.flatten::<2>(1, 3).unsqueeze_dims(&[1, 1]));
        // Unlike a clamp, this leaves a gradient at the bounds.
        let shares: Tensor<2> = self.placement.forward(hidden).flatten(0, 2).tanh();
        let (radians, shift) =
            (shares.clone().narrow(1, 0, 1) * LARGEST_TURN_RADIANS, shares.narrow(1, 1, 2) * LARGEST_SHIFT);

        let step = WINDOW_SIDE / ALIGNED_SIDE as f32;
        let (cos, sin) = (radians.clone().cos() * step, radians.sin() * step);
        let to_corner = Tensor::cat(vec![cos.clone() - sin.clone(), cos.clone() + sin.clone()], 1)
            * -middle(ALIGNED_SIDE);
        Pose { origin: shift + middle(INPUT_SIDE) + to_corner, direction: Tensor::cat(vec![cos, sin], 1) }
    }
}

fn middle(side: usize) -> f32 {
    (side - 1) as f32 / 2.0
}

impl Pose {
    /// The teacher's window, unmoved.
    pub(super) fn central(images: usize, device: &Device) -> Self {
        Self::upright(images, WINDOW_SIDE, ALIGNED_SIDE, device)
    }

    /// The input itself.
    pub(super) fn whole(images: usize, device: &Device) -> Self {
        Self::upright(images, INPUT_SIDE as f32, INPUT_SIDE, device)
    }

    /// The square of `covered` pixels in the input's middle, sampled at `side` × `side`.
    fn upright(images: usize, covered: f32, side: usize, device: &Device) -> Self {
        let step = covered / side as f32;
        let each = |vector: [f32; 2]| tensor(vector.repeat(images), [images, 2], device);
        Self { origin: each([middle(INPUT_SIDE) - step * middle(side); 2]), direction: each([step, 0.0]) }
    }

    /// Each image's origin and then direction, `[images, 4]`.
    pub fn joined(&self) -> Tensor<2> {
        Tensor::cat(vec![self.origin.clone(), self.direction.clone()], 1)
    }
}
