//! The gradients of the CPU's convolution.

use burn::backend::flex::FlexTensor;
use burn::backend::{Flex, TensorMetadata};

use super::convolution::{Convolution, offsets};
use super::flex_tensor;
use super::product::{Gathered, LANES, Strided, add_product};
use crate::network::ConvConfig;
use crate::network::autodiff::ConvBackend;

/// Pixels summed at a time into the weight's gradient, so that they stay in the nearest cache.
const PIXEL_BLOCK: usize = 128;

impl ConvBackend for Flex {
    const LANES: usize = LANES;

    fn convolve(config: ConvConfig, tensors: [FlexTensor; 3], skip: Option<FlexTensor>) -> FlexTensor {
        super::forward(config, tensors, skip)
    }

    fn input_gradient(
        config: ConvConfig,
        shape: [usize; 4],
        weight: FlexTensor,
        upstream: FlexTensor,
    ) -> FlexTensor {
        input_gradient(&Convolution::new(config, shape), &weight, upstream.to_contiguous().storage())
    }

    fn parameter_gradients(config: ConvConfig, input: FlexTensor, upstream: FlexTensor) -> [FlexTensor; 2] {
        let convolution = Convolution::new(config, input.shape().dims());
        let (input, upstream) = (input.to_contiguous(), upstream.to_contiguous());
        [
            weight_gradient(&convolution, input.storage(), upstream.storage()),
            bias_gradient(&convolution, upstream.storage()),
        ]
    }
}

fn input_gradient(convolution: &Convolution, weight: &FlexTensor, upstream: &[f32]) -> FlexTensor {
    let Convolution { config, patches, taps, output_rows, .. } = convolution;
    let transposed = weight.clone().with_layout(weight.layout().transpose(0, 1)).to_contiguous();
    let channels = offsets(config.outputs, 1);
    let run = config.size[1] * config.inputs;
    let mut padded = convolution.padded();
    let mut result = Vec::with_capacity(convolution.input_shape.iter().product());
    for image in upstream.chunks_exact(convolution.output_len()) {
        padded.fill(0.0);
        // Each row of the filter spreads over one contiguous run of the input.
        for first in (0..taps.len()).step_by(run) {
            add_product(
                Gathered { values: image, rows: output_rows, columns: &channels },
                Strided { values: &transposed.storage()[first..], stride: taps.len(), width: run },
                &mut padded[taps[first] as usize..],
                patches,
            );
        }
        convolution.interior(&mut padded).for_each(|row| result.extend_from_slice(row));
    }
    flex_tensor(result, convolution.input_shape)
}

fn weight_gradient(convolution: &Convolution, input: &[f32], upstream: &[f32]) -> FlexTensor {
    let (outputs, taps) = (convolution.config.outputs, &convolution.taps);
    let rows = offsets(taps.len(), outputs);
    let mut padded = convolution.padded();
    let mut result = vec![0.0; taps.len() * outputs];
    let images = input.chunks_exact(convolution.input_len());
    for (image, upstream) in images.zip(upstream.chunks_exact(convolution.output_len())) {
        convolution.pad(image, &mut padded);
        let blocks = convolution.patches.chunks(PIXEL_BLOCK);
        for (patches, upstream) in blocks.zip(upstream.chunks(PIXEL_BLOCK * outputs)) {
            add_product(
                Gathered { values: &padded, rows: taps, columns: patches },
                Strided { values: upstream, stride: outputs, width: outputs },
                &mut result,
                &rows,
            );
        }
    }
    flex_tensor(result, [taps.len(), outputs])
}

fn bias_gradient(convolution: &Convolution, upstream: &[f32]) -> FlexTensor {
    let outputs = convolution.config.outputs;
    let mut result = vec![0.0; outputs];
    for pixel in upstream.chunks_exact(outputs) {
        result.iter_mut().zip(pixel).for_each(|(sum, value)| *sum += value);
    }
    flex_tensor(result, [outputs])
}
