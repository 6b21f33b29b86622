//! Bilinear sampling of a rotated rectangle.

use crate::geometry::{Point, at_least};

/// Appends to `values` a window over an `image` that is so many pixels `across`, with zeros beyond its
/// edge. The window's first pixel lies at `origin`, and `direction` is the step along its rows.
pub(crate) fn append_window(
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
