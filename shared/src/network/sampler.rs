//! The spatial transformer's second half, which cuts a rotated window from an image.

use burn::tensor::Tensor;

use super::{cpu, tensor};

/// Samples a `width` × `height` window from each image, with zeros beyond the image's edge.
///
/// The window's first pixel lies at `origin` and `direction` is the step along its rows;
/// both are `[images, 2]`, and gradients reach both.
pub fn sample(
    images: Tensor<4>,
    origin: Tensor<2>,
    direction: Tensor<2>,
    [width, height]: [usize; 2],
) -> Tensor<4> {
    if let Some(window) = cpu::sample(&images, [&origin, &direction], [width, height]) {
        return window;
    }
    let device = images.device();
    let [count, down, across, _] = images.dims();
    let (cos, sin) = (direction.clone().narrow(1, 0, 1), direction.clone().narrow(1, 1, 1));
    let columns = Tensor::cat(vec![-sin, cos], 1);
    // The sampler's coordinates run from −1 to 1 between the image's outer edges.
    let scale = tensor(vec![2.0 / across as f32, 2.0 / down as f32], [1, 2], &device);
    let steps = |count: usize| (0..count).map(|step| step as f32).collect();
    let vector = |pixels: Tensor<2>| (pixels * scale.clone()).reshape([count, 1, 1, 2]);
    let top =
        vector(origin + 0.5) - 1.0 + vector(direction) * tensor(steps(width), [1, 1, width, 1], &device);
    let grid = top + vector(columns) * tensor(steps(height), [1, height, 1, 1], &device);
    let options = burn::tensor::ops::GridSampleOptions::default().with_align_corners(false);
    images.reshape([count, 1, down, across]).grid_sample_2d(grid, options).reshape([count, height, width, 1])
}
