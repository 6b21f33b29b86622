//! The trunk's outputs.

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;

use crate::minutiae::MAP_PER_CELL;
use crate::network::compact::trunk::{CELL_LOGITS, SATURATION, Trunk};
use crate::network::{Conv2d, l2_normalize};

/// The trunk's outputs for each cell, row by row: `[images, cells, channels]`.
#[derive(Clone)]
pub struct CellFeatures {
    /// Descriptors of unit length.
    pub descriptors: Tensor<3>,
    /// Logit that the cell lies on a fingerprint.
    pub mask: Tensor<3>,
    /// Logit that another impression would find this cell again.
    pub reliability: Tensor<3>,
    /// Logit that what the mask took for a finger is skin, and not some other pattern.
    pub detector: Tensor<3>,
    /// The minutiae map, `[images, height, width, channels]`.
    pub map: Tensor<4>,
    /// What the embedder's texture and minutiae branches pool.
    pub branches: [Tensor<3>; 2],
}

impl Trunk<Conv2d> {
    /// Describes upright, normalised prints, `[images, height, width, 1]`.
    pub fn forward(&self, prints: Tensor<4>) -> CellFeatures {
        self.forward_within(prints, &std::convert::identity)
    }

    /// The same for a part of each image; see [`grids`](Self::grids).
    pub fn forward_within(&self, prints: Tensor<4>, clear: &dyn Fn(Tensor<4>) -> Tensor<4>) -> CellFeatures {
        let grids = self.grids(&prints, clear);
        let ([images, down, across, _], values) = (grids.head.dims(), grids.map_values());
        let cells = |grid: Tensor<4>| grid.flatten::<3>(1, 2);
        let descriptors = l2_normalize(soft_sign(l2_normalize(cells(grids.descriptors)) * SATURATION));
        let head = cells(grids.head);
        let logits = head.clone().narrow(2, values, CELL_LOGITS);
        let [mask, reliability, detector] = std::array::from_fn(|index| logits.clone().narrow(2, index, 1));
        // Depth to space: each cell draws a square of the map.
        let map =
            head.narrow(2, 0, values).reshape([images * down, across, MAP_PER_CELL, values / MAP_PER_CELL]);
        let map_shape = [images, down * MAP_PER_CELL, across * MAP_PER_CELL, values / MAP_PER_CELL.pow(2)];
        CellFeatures {
            branches: grids
                .branches
                .map_or_else(|| [descriptors.clone(), descriptors.clone()], |own| own.map(cells)),
            descriptors,
            mask,
            reliability,
            detector,
            map: map.swap_dims(1, 2).reshape(map_shape),
        }
    }
}

impl CellFeatures {
    /// Logit that each image is a fingerprint: the detector's mean over the mask, `[images, 1, 1]`.
    pub fn print_logit(&self) -> Tensor<3> {
        let weights = sigmoid(self.mask.clone().detach()).square() + 1e-6;
        (self.detector.clone() * weights.clone()).sum_dim(1) / weights.sum_dim(1)
    }
}

fn soft_sign(values: Tensor<3>) -> Tensor<3> {
    values.clone() / (values.clone() * values + 0.5).sqrt()
}
