//! A window padded to the largest size. A GPU compiles shaders for each size of tensor, so it
//! describes this, with everything outside the window held at zero.

use burn::tensor::Tensor;

use super::window::{LARGEST_CELLS, Window};
use crate::network::compact::{CellFeatures, Trunk};
use crate::network::tensor;
use crate::template::CELL_STRIDE;

/// A mask's logit that gives a cell no weight at all.
const CERTAINLY_NOT: f32 = -60.0;

/// The frame's pixels and cells. Inside the window they are what the window alone would give.
pub fn describe(window: &Window, trunk: &Trunk, input: Tensor<4>) -> (Tensor<4>, CellFeatures) {
    let ([across, down], [columns, rows]) = (LARGEST_CELLS, window.size.map(|side| side / CELL_STRIDE));
    let inside = (0..down * across).map(|cell| f32::from(cell % across < columns && cell / across < rows));
    let inside = tensor(inside.collect(), [down, 1, across, 1], &input.device());
    let clear = |grid: Tensor<4>| {
        let shape @ [_, height, width, channels] = grid.dims();
        let by_cell = grid.reshape([down, height / down, across, width / across * channels]);
        (by_cell * inside.clone()).reshape(shape)
    };
    let pixels = clear(Window { size: LARGEST_CELLS.map(|cells| cells * CELL_STRIDE), ..*window }.cut(input));
    let mut features = trunk.forward_within(pixels.clone(), &clear);
    features.mask = features.mask + (inside.reshape([1, down * across, 1]) - 1.0) * -CERTAINLY_NOT;
    (pixels, features)
}

/// The window's part of a grid over the frame, which has `rows_per_cell` rows for each row of cells.
pub fn crop(window: &Window, grid: &[f32], rows_per_cell: usize) -> Vec<f32> {
    let [columns, rows] = window.size.map(|side| side / CELL_STRIDE);
    let row_len = grid.len() / (LARGEST_CELLS[1] * rows_per_cell);
    let kept = grid.chunks_exact(row_len).take(rows * rows_per_cell);
    kept.flat_map(|row| &row[..row_len / LARGEST_CELLS[0] * columns]).copied().collect()
}
