//! A faster convolution and sampler for burn's CPU backend. The first computes what
//! [`Conv2d::portable`] does.
//!
//! [`Conv2d::portable`]: super::Conv2d::portable

mod convolution;
#[cfg(feature = "autodiff")]
mod gradient;
mod integer;
mod prepared;
mod product;
mod sampling;

use std::cell::Cell;

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::tensor::{Tensor, TensorData};

use super::conv::ConvConfig;
use convolution::Convolution;
use integer::Rounded;
pub use prepared::Prepared;
pub use sampling::sample;

thread_local! {
    static SWITCHED_OFF: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with burn's own convolution on this thread, in order to time the two side by side.
pub fn with_burns_convolution<T>(work: impl FnOnce() -> T) -> T {
    let before = SWITCHED_OFF.replace(true);
    let result = work();
    SWITCHED_OFF.set(before);
    result
}

pub struct Operands {
    pub input: Tensor<4>,
    pub weight: Tensor<2>,
    pub bias: Tensor<1>,
    pub skip: Option<Tensor<4>>,
}

/// The layer's output; `None` for other devices, and for widths that do not fill vectors.
pub fn convolve(filter: ConvConfig, operands: &Operands, prepared: &Prepared) -> Option<Tensor<4>> {
    if SWITCHED_OFF.get() || !filter.outputs.is_multiple_of(product::LANES) {
        return None;
    }
    let convolution = Convolution::new(filter, operands.input.dims());
    #[cfg(feature = "autodiff")]
    if operands.input.is_autodiff() || operands.weight.is_autodiff() {
        return gradient::convolve(convolution, operands);
    }
    let skip = match &operands.skip {
        Some(skip) => Some(primitive(skip)?),
        None => None,
    };
    let tensors = [&primitive(&operands.input)?, &primitive(&operands.weight)?, &primitive(&operands.bias)?];
    let in_integers = cfg!(target_arch = "wasm32") && integer::suits(&convolution);
    let rounded = in_integers.then(|| prepared.rounded(filter, tensors[1]));
    Some(Tensor::from_primitive::<Flex>(forward(&convolution, tensors, skip.as_ref(), rounded.as_deref())))
}

fn forward(
    convolution: &Convolution,
    tensors: [&FlexTensor; 3],
    skip: Option<&FlexTensor>,
    rounded: Option<&Rounded>,
) -> FlexTensor {
    let (tensors, skip) = (tensors.map(FlexTensor::to_contiguous), skip.map(FlexTensor::to_contiguous));
    let skip = skip.as_ref().map(FlexTensor::storage);
    let output = convolution.forward(tensors.each_ref().map(FlexTensor::storage), skip, rounded);
    flex_tensor(output, convolution.output_shape)
}

fn primitive<const D: usize>(tensor: &Tensor<D>) -> Option<FlexTensor> {
    tensor.clone().try_into_primitive::<Flex>().ok()
}

fn flex_tensor<const D: usize>(values: Vec<f32>, shape: [usize; D]) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}
