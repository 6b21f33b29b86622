//! The gradients of the GPU's convolution.

use burn::backend::TensorMetadata;
use burn::backend::ops::FloatTensorOps;
use burn::tensor::Slice;
use burn_cubecl::CubeBackend;
use burn_cubecl::cubecl::CubeDim;
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::tensor::CubeTensor;

use super::kernels::{self, Columns, DEPTH, Epilogue, ROWS};
use super::patch::Patches;
use super::{cubes, empty, lanes, multiply};
use crate::network::ConvConfig;
use crate::network::autodiff::ConvBackend;

/// The weight's gradient is cut into about this many cubes, which fills a large GPU.
const CUBES_WANTED: usize = 1024;
/// The pixels that one cube sums. Fewer would not repay writing the sum, and Mesa's software
/// driver cuts longer loops short.
const CHUNK_PIXELS: (usize, usize) = (256, 4096);

impl ConvBackend for CubeBackend {
    const LANES: usize = 4;

    fn convolve(config: ConvConfig, tensors: [CubeTensor; 3], skip: Option<CubeTensor>) -> CubeTensor {
        super::forward(config, tensors, skip)
    }

    fn input_gradient(
        config: ConvConfig,
        shape: [usize; 4],
        weight: CubeTensor,
        upstream: CubeTensor,
    ) -> CubeTensor {
        let by_tap = [config.size[0] * config.size[1], config.inputs, config.outputs];
        let transposed = into_contiguous(Self::float_transpose(Self::float_reshape(weight, by_tap.into())));
        let (gradient, upstream) = (empty(&upstream, &shape), into_contiguous(upstream));
        for patches in Patches::backward(config) {
            let tensors = [&upstream, &transposed, &transposed, &transposed].map(Clone::clone);
            multiply(patches, tensors, Epilogue::default(), &gradient);
        }
        gradient
    }

    fn parameter_gradients(config: ConvConfig, input: CubeTensor, upstream: CubeTensor) -> [CubeTensor; 2] {
        let (patches, columns) = (Patches::forward(config), Columns::new(config.outputs));
        let ([_, height, width, _], [images, down, across, outputs]) =
            (input.shape().dims(), upstream.shape().dims());
        let (pixels, depth) = (images * down * across, patches.depth as usize);
        let rows = depth.next_multiple_of(4) + 1;
        let chunk = pixels * rows.div_ceil(ROWS) * columns.tiles() / CUBES_WANTED;
        let chunk = chunk.clamp(CHUNK_PIXELS.0, CHUNK_PIXELS.1).next_multiple_of(DEPTH);
        let partial_sums = empty(&input, &[pixels.div_ceil(chunk), rows, outputs]);
        // SAFETY: the kernel tests every index against these sizes, which are the tensors' own.
        unsafe {
            kernels::correlate::launch_unchecked(
                &partial_sums.client,
                cubes([rows.div_ceil(ROWS), columns.tiles(), pixels.div_ceil(chunk)]),
                CubeDim::new_1d(columns.units() as u32),
                lanes(patches),
                into_contiguous(input).into_buffer_arg(),
                into_contiguous(upstream).into_buffer_arg(),
                partial_sums.clone().into_buffer_arg(),
                pixels as u32,
                chunk as u32,
                (height as i32, width as i32),
                (down as i32, across as i32),
                patches,
                columns,
            );
        }
        let sums = Self::float_reshape(Self::float_sum_dim(partial_sums, 0), [rows, outputs].into());
        let part = |rows| Self::float_slice(sums.clone(), &[Slice::from(rows), Slice::from(0..outputs)]);
        [part(0..depth), Self::float_reshape(part(rows - 1..rows), [outputs].into())]
    }
}
