//! The `compact` network on one of burn's devices.
//!
//! A GPU compiles shaders for each size of tensor. So it describes a window in a frame of the largest
//! size, with everything outside the window held at zero.

use burn::tensor::{Device, Tensor};

use super::read_back::read_back;
use super::window::LARGEST_CELLS;
use crate::Result;
use crate::image::Plane;
use crate::minutiae::MAP_PER_CELL;
use crate::network::compact::{Network, Outputs};
use crate::network::{Grid, tensor};
use crate::template::CELL_STRIDE;

/// A mask's logit that gives a cell no weight at all.
const CERTAINLY_NOT: f32 = -60.0;

pub struct OnDevice {
    pub network: Network,
    pub device: Device,
}

impl OnDevice {
    pub async fn votes(&self, input: &Plane) -> Result<Option<Grid>> {
        let Some(aligner) = &self.network.aligner else { return Ok(None) };
        let grid = aligner.grid(&input.clone().into_tensor(&self.device));
        let [_, height, width, channels] = grid.dims();
        Ok(Some(Grid { width, height, channels, values: read_back([grid.flatten(0, 3)]).await?.next() }))
    }

    pub async fn describe(&self, aligned: &Plane) -> Result<Outputs> {
        let ([across, down], Network { trunk, embedder, .. }) = (LARGEST_CELLS, &self.network);
        let cells @ [columns, rows] = [aligned.width, aligned.height].map(|side| side / CELL_STRIDE);
        let inside =
            (0..down * across).map(|cell| f32::from(cell % across < columns && cell / across < rows));
        let inside = tensor(inside.collect(), [down, 1, across, 1], &self.device);
        let clear = |grid: Tensor<4>| {
            let shape @ [_, height, width, channels] = grid.dims();
            let by_cell = grid.reshape([down, height / down, across, width / across * channels]);
            (by_cell * inside.clone()).reshape(shape)
        };
        let frame =
            Plane::from_fn(across * CELL_STRIDE, down * CELL_STRIDE, |pixel| aligned.at_or_zero(pixel));
        let mut features = trunk.forward_within(frame.into_tensor(&self.device), &clear);
        features.mask = features.mask + (inside.reshape([1, down * across, 1]) - 1.0) * -CERTAINLY_NOT;

        let global = [features.print_logit().flatten(0, 2), embedder.forward(&features).flatten(0, 1)];
        let each = [features.descriptors, features.mask, features.reliability].map(|part| part.flatten(0, 2));
        let mut parts = read_back(global.into_iter().chain([features.map.flatten(0, 3)]).chain(each)).await?;
        let (detector_logit, embedding) = (parts.next()[0], parts.next());
        let [map, descriptors, mask, reliability] =
            [MAP_PER_CELL, 1, 1, 1].map(|rows_per_cell| crop(cells, &parts.next(), rows_per_cell));
        Ok(Outputs { detector_logit, embedding, map, descriptors, mask, reliability })
    }
}

/// The window's part of a grid over the frame, which has `rows_per_cell` rows for each row of cells.
fn crop([columns, rows]: [usize; 2], grid: &[f32], rows_per_cell: usize) -> Vec<f32> {
    let row_len = grid.len() / (LARGEST_CELLS[1] * rows_per_cell);
    let kept = grid.chunks_exact(row_len).take(rows * rows_per_cell);
    kept.flat_map(|row| &row[..row_len / LARGEST_CELLS[0] * columns]).copied().collect()
}

impl Plane {
    /// The plane as a batch of one image, `[1, height, width, 1]`.
    pub fn into_tensor(self, device: &Device) -> Tensor<4> {
        tensor(self.values, [1, self.height, self.width, 1], device)
    }
}
