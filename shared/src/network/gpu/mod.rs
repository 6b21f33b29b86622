//! A faster convolution for burn's GPU backend. It computes what [`Conv2d::portable`] does, on the
//! weights as they are stored, with the bias, the skip and the ReLU in the same kernel.
//!
//! [`Conv2d::portable`]: super::Conv2d::portable

#[cfg(feature = "autodiff")]
mod gradient;
mod kernels;
mod patch;

use burn::backend::TensorMetadata;
use burn::tensor::{DType, Tensor};
use burn_cubecl::CubeBackend;
use burn_cubecl::cubecl::{CubeCount, CubeDim};
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::ops::numeric::empty_device_contiguous_dtype;
use burn_cubecl::tensor::CubeTensor;

use super::ConvConfig;
use super::conv::Operands;
use kernels::{Columns, Epilogue, ROWS};
use patch::Patches;

/// The most cubes along one axis that every driver launches.
const MOST_CUBES: usize = 65_535;

/// The layer's output; `None` for other devices, and for shapes that the kernels do not take.
pub fn convolve(config: ConvConfig, operands: &Operands) -> Option<Tensor<4>> {
    let shape @ [images, height, width, _] = operands.input.dims();
    let fits = |shape: [usize; 4]| i32::try_from(shape.iter().product::<usize>()).is_ok();
    let suits = config.outputs.is_multiple_of(4)
        && config.size.iter().all(|&size| size >= config.stride)
        && images * height.div_ceil(config.stride) * width.div_ceil(config.stride) <= MOST_CUBES * ROWS
        && fits(shape)
        && fits(config.output_shape(shape));
    if !suits {
        return None;
    }
    #[cfg(feature = "autodiff")]
    if operands.is_autodiff() {
        return super::autodiff::convolve::<CubeBackend>(config, operands);
    }
    let (tensors, skip) = operands.primitives::<CubeBackend>()?;
    Some(Tensor::from_primitive::<CubeBackend>(forward(config, tensors, skip)))
}

fn forward(
    config: ConvConfig,
    [input, weight, bias]: [CubeTensor; 3],
    skip: Option<CubeTensor>,
) -> CubeTensor {
    let output = empty(&input, &config.output_shape(input.shape().dims()));
    let epilogue = Epilogue { biased: true, skipped: skip.is_some(), rectified: config.rectified };
    let skip = skip.unwrap_or_else(|| bias.clone());
    multiply(Patches::forward(config), [input, weight, bias, skip].map(into_contiguous), epilogue, &output);
    output
}

/// Fills the pixels of `result` that `patches` give. The tensors are contiguous, and a bias or skip
/// that the `epilogue` does not ask for is not read.
fn multiply(
    patches: Patches,
    [source, weight, bias, skip]: [CubeTensor; 4],
    epilogue: Epilogue,
    result: &CubeTensor,
) {
    let [_, source_height, source_width, _] = source.shape().dims();
    let [images, height, width, channels] = result.shape().dims();
    let (down, across, columns) =
        (patches.down.count(height), patches.across.count(width), Columns::new(channels));
    if images * down * across == 0 {
        return;
    }
    // SAFETY: the kernel tests every index against these sizes, which are the tensors' own.
    unsafe {
        kernels::convolve::launch_unchecked(
            &result.client,
            cubes([(images * down * across).div_ceil(ROWS), columns.tiles(), 1]),
            CubeDim::new_1d(columns.units() as u32),
            lanes(patches),
            source.into_buffer_arg(),
            weight.into_buffer_arg(),
            bias.into_buffer_arg(),
            skip.into_buffer_arg(),
            result.clone().into_buffer_arg(),
            images as i32,
            source_height as i32,
            source_width as i32,
            height as i32,
            width as i32,
            down as i32,
            across as i32,
            patches,
            columns,
            epilogue,
        );
    }
}

/// How many channels of the source can be read at once.
fn lanes(patches: Patches) -> usize {
    if patches.channels % 4 == 0 { 4 } else { 1 }
}

fn cubes(counts: [usize; 3]) -> CubeCount {
    CubeCount::Static(counts[0] as u32, counts[1] as u32, counts[2] as u32)
}

fn empty(beside: &CubeTensor, shape: &[usize]) -> CubeTensor {
    empty_device_contiguous_dtype(beside.client.clone(), beside.device.clone(), shape.into(), DType::F32)
}
