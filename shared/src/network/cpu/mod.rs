//! A faster convolution and sampler for burn's CPU backend. The first computes what
//! [`Conv2d::portable`] does.
//!
//! [`Conv2d::portable`]: super::Conv2d::portable

mod convolution;
#[cfg(feature = "autodiff")]
mod gradient;
mod product;
mod sampling;

use burn::backend::flex::FlexTensor;
use burn::backend::{Flex, TensorMetadata};
use burn::tensor::{Tensor, TensorData};

use super::ConvConfig;
use super::conv::Operands;
use convolution::Convolution;
pub use sampling::sample;

/// The layer's output; `None` for other devices, and for widths that do not fill vectors.
pub fn convolve(config: ConvConfig, operands: &Operands) -> Option<Tensor<4>> {
    if !config.outputs.is_multiple_of(product::LANES) {
        return None;
    }
    #[cfg(feature = "autodiff")]
    if operands.is_autodiff() {
        return super::autodiff::convolve::<Flex>(config, operands);
    }
    let (tensors, skip) = operands.primitives::<Flex>()?;
    Some(Tensor::from_primitive::<Flex>(forward(config, tensors, skip)))
}

fn forward(config: ConvConfig, tensors: [FlexTensor; 3], skip: Option<FlexTensor>) -> FlexTensor {
    let convolution = Convolution::new(config, tensors[0].shape().dims());
    let (tensors, skip) =
        (tensors.map(|tensor| tensor.to_contiguous()), skip.map(|skip| skip.to_contiguous()));
    let skip = skip.as_ref().map(FlexTensor::storage);
    let output = convolution.forward(tensors.each_ref().map(FlexTensor::storage), skip);
    flex_tensor(output, convolution.output_shape)
}

fn primitive<const D: usize>(tensor: &Tensor<D>) -> Option<FlexTensor> {
    tensor.clone().try_into_primitive::<Flex>().ok()
}

fn flex_tensor<const D: usize>(values: Vec<f32>, shape: [usize; D]) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}
