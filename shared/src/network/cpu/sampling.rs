//! The sampler without its grid of coordinates, for images that need no gradient.

use burn::backend::Flex;
use burn::tensor::Tensor;

use super::{flex_tensor, primitive};
use crate::geometry::{Point, at_least};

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

fn append_window(
    values: &mut Vec<f32>,
    image: &[f32],
    across: usize,
    [origin, direction]: [Point; 2],
    [width, height]: [usize; 2],
) {
    // One pixel of zeros before the image and two after it hold every place beyond its edge.
    let (row, down) = (across + 3, image.len() / across);
    let mut padded = vec![0.0; row * (down + 3)];
    for (to, from) in padded[row + 1..].chunks_mut(row).zip(image.chunks_exact(across)) {
        to[..across].copy_from_slice(from);
    }
    let split = |at: f32, len: usize| {
        let at = -at_least(-at_least(at + 1.0, 0.0), -1.0 - len as f32);
        (at as u32 as usize, at - at as u32 as f32)
    };
    for y in 0..height as u32 {
        let start = origin + Point::new(0.0, y as f32).rotated(direction);
        values.extend((0..width as u32).map(|x| {
            let at = start + direction * x as f32;
            let ((left, along), (top, below)) = (split(at.x, across), split(at.y, down));
            let line = |at: usize| padded[at] + (padded[at + 1] - padded[at]) * along;
            let (upper, lower) = (line(top * row + left), line((top + 1) * row + left));
            upper + (lower - upper) * below
        }));
    }
}
