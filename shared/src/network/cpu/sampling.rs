//! The sampler without its grid of coordinates, for images that need no gradient.

use burn::backend::Flex;
use burn::tensor::Tensor;

use super::{flex_tensor, primitive};
use crate::geometry::Point;
use crate::image::append_window;

/// What [`sample`](crate::network::sample) gives; `None` for other devices.
pub fn sample(
    images: &Tensor<4>,
    pose: [&Tensor<2>; 2],
    size @ [width, height]: [usize; 2],
) -> Option<Tensor<4>> {
    let [count, down, across, _] = images.dims();
    let pose = [primitive(pose[0])?, primitive(pose[1])?].map(|pairs| pairs.to_contiguous());
    let images = primitive(images)?.to_contiguous();
    let mut values = Vec::with_capacity(count * width * height);
    for (index, image) in images.storage::<f32>().chunks_exact(down * across).enumerate() {
        let pose = pose
            .each_ref()
            .map(|pairs| Point::new(pairs.storage()[2 * index], pairs.storage()[2 * index + 1]));
        append_window(&mut values, image, across, pose, size);
    }
    Some(Tensor::from_primitive::<Flex>(flex_tensor(values, [count, height, width, 1])))
}
