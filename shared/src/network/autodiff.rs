//! A fast convolution as one step of burn's automatic differentiation.

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Backend, DispatchKindConversion, DispatchTensor, TensorMetadata};
use burn::tensor::Tensor;

use super::ConvConfig;
use super::conv::Operands;

/// A backend with kernels of its own for a [`Conv2d`](super::Conv2d).
pub trait ConvBackend: Backend {
    /// The input's gradient can be found when its channels are a multiple of this.
    const LANES: usize;

    /// The layer's output, from its input, weight and bias.
    fn convolve(
        config: ConvConfig,
        tensors: [FloatTensor<Self>; 3],
        skip: Option<FloatTensor<Self>>,
    ) -> FloatTensor<Self>;

    /// The gradient of an input of this `shape`, given that of the sum before the activation.
    fn input_gradient(
        config: ConvConfig,
        shape: [usize; 4],
        weight: FloatTensor<Self>,
        upstream: FloatTensor<Self>,
    ) -> FloatTensor<Self>;

    /// The same for the weight and the bias.
    fn parameter_gradients(
        config: ConvConfig,
        input: FloatTensor<Self>,
        upstream: FloatTensor<Self>,
    ) -> [FloatTensor<Self>; 2];
}

/// The layer's output, tracked; `None` where `B` cannot do it.
pub fn convolve<B: ConvBackend>(config: ConvConfig, operands: &Operands) -> Option<Tensor<4>>
where
    DispatchTensor: DispatchKindConversion<Autodiff<B>>,
{
    let ([input, weight, bias], skip) = operands.autodiff().primitives::<Autodiff<B>>()?;
    if input.is_tracked() && !config.inputs.is_multiple_of(B::LANES) {
        return None;
    }
    let inner = |tensor: &FloatTensor<Autodiff<B>>| tensor.primitive().clone();
    let output = B::convolve(config, [&input, &weight, &bias].map(inner), skip.as_ref().map(inner));
    let saved = Saved::<B> {
        config,
        input: inner(&input),
        weight: inner(&weight),
        rectified: config.rectified.then(|| output.clone()),
    };
    macro_rules! record {
        ($($parent:expr),*) => {
            match Backward::<B, _>::prepare::<NoCheckpointing>(Step, [$($parent.node()),*]).compute_bound().stateful() {
                OpsKind::Tracked(step) => step.finish(saved, output),
                OpsKind::UnTracked(step) => step.finish(output),
            }
        };
    }
    Some(Tensor::from_primitive::<Autodiff<B>>(match skip {
        Some(skip) => record!(input, weight, bias, skip),
        None => record!(input, weight, bias),
    }))
}

#[derive(Debug)]
struct Step;

#[derive(Clone, Debug)]
struct Saved<B: Backend> {
    config: ConvConfig,
    input: FloatTensor<B>,
    weight: FloatTensor<B>,
    /// The output, if a ReLU made it.
    rectified: Option<FloatTensor<B>>,
}

/// The parents are the input, the weight, the bias and, if there are four, the skip.
impl<B: ConvBackend, const PARENTS: usize> Backward<B, PARENTS> for Step {
    type State = Saved<B>;

    fn backward(self, ops: Ops<Saved<B>, PARENTS>, grads: &mut Gradients, _: &mut Checkpointer) {
        let Saved { config, input, weight, rectified } = ops.state;
        let mut upstream = grads.consume::<B>(&ops.node);
        if let Some(output) = rectified {
            upstream = B::relu_backward(output, upstream);
        }
        let (parents, shape) = (&ops.parents[..], input.shape().dims());
        let of_input =
            parents[0].as_ref().map(|_| B::input_gradient(config, shape, weight, upstream.clone()));
        let [of_weight, of_bias] = match parents[1].is_some() || parents[2].is_some() {
            true => B::parameter_gradients(config, input, upstream.clone()).map(Some),
            false => [None, None],
        };
        for (parent, gradient) in parents.iter().zip([of_input, of_weight, of_bias, Some(upstream)]) {
            if let (Some(parent), Some(gradient)) = (parent, gradient) {
                grads.register::<B>(parent.id, gradient);
            }
        }
    }
}
