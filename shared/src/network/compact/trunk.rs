//! The stem and the minutiae branch: from an upright print to a grid of cells.

use burn::module::Module;
use burn::tensor::activation::sigmoid;
use burn::tensor::{Device, Tensor};

use super::Sizes;
use super::stage::Stage;
pub use crate::minutiae::MAP_PER_CELL;
use crate::minutiae::{MAP_CHANNELS, REFINED_CHANNELS};
use crate::network::{Conv2d, ConvConfig, l2_normalize};
pub use crate::template::{CELL_STRIDE, DESCRIPTOR_LEN};

/// The mask, the reliability and the detector.
const CELL_LOGITS: usize = 3;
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
    map_hidden: Option<Conv2d>,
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
    /// The minutiae map, `[images, height, width, channels]`.
    pub map: Tensor<4>,
    /// What the embedder's texture and minutiae branches pool.
    pub branches: [Tensor<3>; 2],
}

impl Trunk {
    pub(super) fn new(sizes: &Sizes, device: &Device) -> Self {
        let Sizes { filters, fine, coarse, separate_branches, .. } = *sizes;
        // Rounded up to whole vectors.
        let head_width = (map_values(separate_branches) + CELL_LOGITS).next_multiple_of(16);
        Self {
            filters: ConvConfig::rectified(7, 2, 1, filters).init(device),
            to_fine: ConvConfig::rectified(3, 2, filters, fine.width).init(device),
            fine: Stage::new(fine.blocks, fine.width, device),
            to_coarse: ConvConfig::rectified(3, 2, fine.width, coarse.width).init(device),
            coarse: Stage::new(coarse.blocks, coarse.width, device),
            minutiae: Stage::new(sizes.minutiae_blocks, coarse.width, device),
            descriptor_head: ConvConfig::linear(1, coarse.width, DESCRIPTOR_LEN).init(device),
            map_hidden: separate_branches
                .then(|| ConvConfig::rectified(1, 1, coarse.width, coarse.width).init(device)),
            map_head: ConvConfig::linear(1, coarse.width, head_width).init(device),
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
        let stem = self.coarse.forward(coarse, clear);
        let branch = self.minutiae.forward(stem.clone(), clear);
        let [images, down, across, _] = branch.dims();
        let cells = |grid: Tensor<4>| grid.flatten::<3>(1, 2);
        let descriptors = l2_normalize(cells(self.descriptor_head.forward(branch.clone())));
        let descriptors = l2_normalize(soft_sign(descriptors * SATURATION));

        let hidden = self.map_hidden.iter().fold(branch.clone(), |features, layer| layer.forward(features));
        let head = cells(self.map_head.forward(hidden));
        let separate_branches = self.map_hidden.is_some();
        let values = map_values(separate_branches);
        let logits = head.clone().narrow(2, values, CELL_LOGITS);
        let [mask, reliability, detector] = std::array::from_fn(|index| logits.clone().narrow(2, index, 1));
        // Depth to space: each cell draws a square of the map.
        let map =
            head.narrow(2, 0, values).reshape([images * down, across, MAP_PER_CELL, values / MAP_PER_CELL]);
        let map_shape = [images, down * MAP_PER_CELL, across * MAP_PER_CELL, values / MAP_PER_CELL.pow(2)];
        CellFeatures {
            branches: match separate_branches {
                true => [stem, branch].map(cells),
                false => [descriptors.clone(), descriptors.clone()],
            },
            descriptors,
            mask,
            reliability,
            detector,
            map: map.swap_dims(1, 2).reshape(map_shape),
        }
    }
}

/// The values of the minutiae map that lie in one cell.
fn map_values(refined: bool) -> usize {
    MAP_PER_CELL.pow(2) * if refined { REFINED_CHANNELS } else { MAP_CHANNELS }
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
