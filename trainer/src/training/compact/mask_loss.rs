//! Teaching where a finger is, and whether a pattern is one.

use burn::tensor::activation::log_sigmoid;
use burn::tensor::{Device, Tensor};
use ridgeprint::network::compact::{CELL_STRIDE, CellFeatures};
use ridgeprint::network::tensor;

use super::capture::{WINDOW_SIDE, Window, grid};
use super::cell_loss::CELLS;
use super::losses::cross_entropy;
use crate::training::task::Losses;

const MASK_WEIGHT: f32 = 2.0;
const DETECTOR_WEIGHT: f32 = 0.15;

pub struct MaskTargets {
    prints: usize,
    /// For each cell of the prints, and then of the non-prints.
    mask: Vec<f32>,
}

impl MaskTargets {
    /// For a batch of so many `images`, of which those after the `windows` are not prints.
    pub fn new(windows: &[Window], images: usize) -> Self {
        let masks = windows
            .iter()
            .flat_map(|window| grid(WINDOW_SIDE, CELL_STRIDE).map(|pixel| window.mask_at(pixel)));
        let mut mask: Vec<f32> = masks.collect();
        mask.resize(images * CELLS, 0.0);
        Self { prints: windows.len(), mask }
    }

    /// The losses; and the prints' masks, scaled to sum to 1, `[prints, cells, 1]`.
    pub fn losses(self, features: &CellFeatures, device: &Device) -> (Losses, Tensor<3>) {
        let Self { prints, mask } = self;
        let (images, skin) = (mask.len() / CELLS, mask.iter().sum::<f32>() + 1.0);
        // Prints and non-prints count alike, each judged cell by cell and then as a whole. A weight's
        // sign is the right answer.
        let mut weights = Vec::with_capacity(images * (CELLS + 1));
        for (image, mask) in mask.chunks(CELLS).enumerate() {
            if image < prints {
                weights.extend(mask.iter().map(|mask| mask / skin).chain([1.0 / prints as f32]));
            } else {
                let whole = -1.0 / (images - prints) as f32;
                weights.extend([whole / CELLS as f32; CELLS].into_iter().chain([whole]));
            }
        }
        let (weights, mask) =
            (tensor(weights, [images, CELLS + 1, 1], device), tensor(mask, [images, CELLS, 1], device));
        let logits = Tensor::cat(vec![features.detector.clone(), features.print_logit()], 1);
        let detector =
            (log_sigmoid(logits * weights.clone().sign()) * weights.abs()).sum() * -DETECTOR_WEIGHT;
        let outline = cross_entropy(features.mask.clone(), mask.clone()).mean() * MASK_WEIGHT;
        (vec![("mask", outline), ("detector", detector)], mask.narrow(0, 0, prints) / skin)
    }
}
