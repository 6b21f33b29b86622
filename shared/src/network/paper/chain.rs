//! Inception's few kinds of step, and a way to write its modules as data.

use burn::module::Module;
use burn::nn::{BatchNorm, BatchNormConfig};
use burn::tensor::activation::relu;
use burn::tensor::module::{avg_pool2d, max_pool2d};
use burn::tensor::ops::{AvgPoolOptions, MaxPoolOptions};
use burn::tensor::{Device, Tensor};

use crate::network::{Conv2d, ConvConfig};

/// A step, before the number of channels that reach it is known.
#[derive(Clone)]
pub enum Plan {
    /// A convolution, batch normalisation and a ReLU.
    Convolve {
        outputs: usize,
        size: [usize; 2],
        stride: usize,
        padded: bool,
    },
    Pool(Pool),
    /// Chains that take the same input, and whose outputs are joined.
    Fork(Vec<Vec<Plan>>),
}

#[derive(Clone, Copy, Debug)]
pub enum Pool {
    /// The largest of a square of this side, at every second pixel.
    Largest(usize),
    /// The mean of the 3×3 pixels around each.
    Mean,
}

pub const HALVE: Plan = Plan::Pool(Pool::Largest(3));
pub const SMOOTH: Plan = Plan::Pool(Pool::Mean);

/// A convolution that keeps the size.
pub fn same(outputs: usize, height: usize, width: usize) -> Plan {
    Plan::Convolve { outputs, size: [height, width], stride: 1, padded: true }
}

/// A 1×1 convolution.
pub fn point(outputs: usize) -> Plan {
    same(outputs, 1, 1)
}

/// A square convolution with no padding.
pub fn valid(outputs: usize, side: usize, stride: usize) -> Plan {
    Plan::Convolve { outputs, size: [side; 2], stride, padded: false }
}

pub fn fork<const N: usize>(chains: [&[Plan]; N]) -> Plan {
    Plan::Fork(chains.map(<[Plan]>::to_vec).into())
}

impl Pool {
    pub fn forward(self, input: Tensor<4>) -> Tensor<4> {
        let input = input.permute([0, 3, 1, 2]);
        let pooled = match self {
            Self::Largest(side) => max_pool2d(input, MaxPoolOptions::new([side; 2]).with_stride([2; 2])),
            Self::Mean => {
                let options = AvgPoolOptions::new([3; 2]).with_stride([1; 2]).with_padding([1; 2]);
                avg_pool2d(input, options.with_count_include_pad(false))
            }
        };
        pooled.permute([0, 2, 3, 1])
    }
}

/// Steps, one after another.
#[derive(Module, Debug)]
pub struct Chain {
    steps: Vec<Step>,
}

/// One [`Plan`], built: it has a layer and its norm, or a pool, or a fork.
#[derive(Module, Debug)]
struct Step {
    layer: Option<Conv2d>,
    norm: Option<BatchNorm>,
    fork: Vec<Chain>,
    #[module(skip)]
    pool: Option<Pool>,
}

impl Chain {
    /// Runs the steps on channels-last features.
    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        self.steps.iter().fold(input, |input, step| {
            match (step.layer.as_ref().zip(step.norm.as_ref()), step.pool) {
                (Some((layer, norm)), _) => {
                    let output = layer.forward(input);
                    let shape = output.dims();
                    relu(norm.forward(output.flatten::<2>(0, 2))).reshape(shape)
                }
                (None, Some(pool)) => pool.forward(input),
                (None, None) => {
                    Tensor::cat(step.fork.iter().map(|chain| chain.forward(input.clone())).collect(), 3)
                }
            }
        })
    }
}

pub struct Builder<'a> {
    pub slim: usize,
    pub device: &'a Device,
}

impl Builder<'_> {
    /// The chain for `plans`, and how many channels it makes of `inputs`.
    pub fn chain(&self, plans: &[Plan], inputs: usize) -> (Chain, usize) {
        let mut channels = inputs;
        let step = |plan: &Plan| {
            let mut step = Step { layer: None, norm: None, fork: Vec::new(), pool: None };
            match plan {
                &Plan::Convolve { outputs, size, stride, padded } => {
                    // Every published width is a multiple of 16, as the fast convolution needs.
                    let outputs = outputs.div_ceil(self.slim).next_multiple_of(16);
                    let padding = size.map(|side| if padded { side / 2 } else { 0 });
                    let filter =
                        ConvConfig { size, padding, stride, inputs: channels, outputs, rectified: false };
                    step.layer = Some(Conv2d { bias: None, ..filter.init(self.device) });
                    step.norm = Some(
                        BatchNormConfig::new(outputs)
                            .with_epsilon(1e-3)
                            .with_momentum(super::NORM_MOMENTUM)
                            .init(self.device),
                    );
                    channels = outputs;
                }
                Plan::Pool(pool) => step.pool = Some(*pool),
                Plan::Fork(chains) => {
                    let widths: Vec<usize>;
                    (step.fork, widths) = chains.iter().map(|plans| self.chain(plans, channels)).unzip();
                    channels = widths.iter().sum();
                }
            }
            step
        };
        let steps = plans.iter().map(step).collect();
        (Chain { steps }, channels)
    }
}
