//! The stem and the minutiae branch: from an upright print to a grid of cells.

use burn::module::Module;
use burn::tensor::activation::sigmoid;
use burn::tensor::{Device, Tensor};

use super::Sizes;
use super::stage::Stage;
use crate::minutiae::MAP_CHANNELS;
pub use crate::minutiae::MAP_PER_CELL;
use crate::network::{Conv2d, ConvConfig, l2_normalize};
pub use crate::template::{CELL_STRIDE, DESCRIPTOR_LEN};

const MAP_VALUES: usize = MAP_PER_CELL * MAP_PER_CELL * MAP_CHANNELS;
/// The map, the mask, the reliability and the detector, rounded up to whole vectors.
const HEAD_WIDTH: usize = (MAP_VALUES + 3).next_multiple_of(16);
/// Pushes a descriptor's values towards ±1, since a template keeps only their signs.
const SATURATION: f32 = 12.0;

/// The convolutional body that every output but the pose comes from.
#[derive(Module, Debug)]
pub struct Trunk {
    filters: Conv2d,
    to_fine: Conv2d,
    fine: Stage,
    to_coarse: Conv2d,
    coarse: Stage,
    minutiae: Stage,
    descriptor_head: Conv2d,
    map_head: Conv2d,
}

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
    /// The minutiae map, `[images, height, width, MAP_CHANNELS]`.
    pub map: Tensor<4>,
}

impl Trunk {
    pub(super) fn new(sizes: &Sizes, device: &Device) -> Self {
        let Sizes { filters, fine, coarse, .. } = *sizes;
        Self {
            filters: ConvConfig::rectified(7, 2, 1, filters).init(device),
            to_fine: ConvConfig::rectified(3, 2, filters, fine.width).init(device),
            fine: Stage::new(fine.blocks, fine.width, device),
            to_coarse: ConvConfig::rectified(3, 2, fine.width, coarse.width).init(device),
            coarse: Stage::new(coarse.blocks, coarse.width, device),
            minutiae: Stage::new(sizes.minutiae_blocks, coarse.width, device),
            descriptor_head: ConvConfig::linear(1, coarse.width, DESCRIPTOR_LEN).init(device),
            map_head: ConvConfig::linear(1, coarse.width, HEAD_WIDTH).init(device),
        }
    }

    /// Describes upright, normalised prints, `[images, height, width, 1]`.
    pub fn forward(&self, prints: Tensor<4>) -> CellFeatures {
        self.forward_within(prints, &std::convert::identity)
    }

    /// The same for a part of each image. `clear` puts zeros in the rest of each layer's output,
    /// where the part alone would have its padding.
    pub fn forward_within(&self, prints: Tensor<4>, clear: &dyn Fn(Tensor<4>) -> Tensor<4>) -> CellFeatures {
        let fine = clear(self.to_fine.forward(clear(self.filters.forward(prints))));
        let coarse = clear(self.to_coarse.forward(self.fine.forward(fine, clear)));
        let branch = self.minutiae.forward(self.coarse.forward(coarse, clear), clear);
        let [images, down, across, _] = branch.dims();
        let cells = |grid: Tensor<4>| {
            let channels = grid.dims()[3];
            grid.reshape([images, down * across, channels])
        };
        let descriptors = l2_normalize(cells(self.descriptor_head.forward(branch.clone())));
        let head = cells(self.map_head.forward(branch));
        let map = head.clone().narrow(2, 0, MAP_VALUES);
        let map = map.reshape([images * down, across, MAP_PER_CELL, MAP_PER_CELL * MAP_CHANNELS]);
        CellFeatures {
            descriptors: l2_normalize(soft_sign(descriptors * SATURATION)),
            mask: head.clone().narrow(2, MAP_VALUES, 1),
            reliability: head.clone().narrow(2, MAP_VALUES + 1, 1),
            detector: head.narrow(2, MAP_VALUES + 2, 1),
            map: map.swap_dims(1, 2).reshape([
                images,
                down * MAP_PER_CELL,
                across * MAP_PER_CELL,
                MAP_CHANNELS,
            ]),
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
