//! A faster convolution for burn's CPU backend. It computes what [`Layer::portable`] does.
//!
//! [`Layer::portable`]: super::Layer::portable

mod convolution;
#[cfg(feature = "autodiff")]
mod gradient;
mod integer;
mod product;

use std::cell::Cell;

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::tensor::{Tensor, TensorData};

use super::layer::Filter;
use convolution::Convolution;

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
pub fn convolve(filter: Filter, operands: &Operands) -> Option<Tensor<4>> {
    fn primitive<const D: usize>(tensor: &Tensor<D>) -> Option<FlexTensor> {
        tensor.clone().try_into_primitive::<Flex>().ok()
    }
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
    Some(Tensor::from_primitive::<Flex>(forward(&convolution, tensors, skip.as_ref())))
}

fn forward(convolution: &Convolution, tensors: [&FlexTensor; 3], skip: Option<&FlexTensor>) -> FlexTensor {
    let [input, weight, bias] = tensors.map(FlexTensor::to_contiguous);
    let skip = skip.map(FlexTensor::to_contiguous);
    let skip = skip.as_ref().map(FlexTensor::storage);
    let output = convolution.forward(input.storage(), weight.storage(), bias.storage(), skip);
    flex_tensor(output, convolution.output_shape)
}

fn flex_tensor<const D: usize>(values: Vec<f32>, shape: [usize; D]) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}
