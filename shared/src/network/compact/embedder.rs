//! The texture and minutiae halves of the embedding, each pooled from the cells.
//!
//! A branch has a set of anchors, which are descriptors of other fingers' cells. It measures how
//! much of the print resembles each anchor, and projects that onto the directions in which
//! fingers differ and impressions of one finger do not. Where a cell lies plays no part, so the
//! embedding survives a partial print or a misplaced centre.

use burn::module::Module;
use burn::tensor::activation::sigmoid;
use burn::tensor::{Device, Tensor};

use super::{CellFeatures, DESCRIPTOR_LEN, Sizes};
use crate::network::{Conv2d, ConvConfig, l2_normalize};
use crate::template::EMBEDDING_LEN;

/// One half of the embedding.
#[derive(Module, Debug)]
pub struct Branch {
    anchors: Conv2d,
    project: Conv2d,
    /// The power of a cell's reliability by which it counts.
    #[module(skip)]
    emphasis: f32,
}

impl Branch {
    fn new(anchors: usize, emphasis: f32, device: &Device) -> Self {
        Self {
            anchors: ConvConfig::rectified(1, 1, DESCRIPTOR_LEN, anchors).init(device),
            project: ConvConfig::linear(1, anchors, EMBEDDING_LEN / 2).init(device),
            emphasis,
        }
    }

    /// How much each cell counts in this branch, `[images, cells, 1]`.
    pub fn weights(&self, cells: &CellFeatures) -> Tensor<3> {
        (sigmoid(cells.mask.clone()) * (sigmoid(cells.reliability.clone()).log() * self.emphasis).exp())
            .detach()
            + 1e-9
    }

    /// Each print's resemblance to each anchor, of unit length, `[images, anchors]`.
    pub fn pooled(&self, cells: &CellFeatures) -> Tensor<2> {
        let weights = self.weights(cells);
        let shares = (weights.clone() / weights.sum_dim(1)).swap_dims(1, 2);
        let resemblances = self.anchors.forward(cells.descriptors.clone().unsqueeze_dim(1)).squeeze_dim(1);
        // The root keeps an anchor that many cells resemble from drowning the rare ones.
        l2_normalize((shares.matmul(resemblances).squeeze_dim::<2>(1) + 1e-5).sqrt())
    }

    fn forward(&self, cells: &CellFeatures) -> Tensor<2> {
        self.project.forward(self.pooled(cells).unsqueeze()).flatten(0, 2)
    }
}

/// The two branches whose outputs, joined, are the embedding.
#[derive(Module, Debug)]
pub struct Embedder {
    /// Counts all the skin nearly alike.
    pub texture: Branch,
    /// Counts the distinctive cells, which are those around minutiae.
    pub minutiae: Branch,
}

impl Embedder {
    pub(super) fn new(sizes: &Sizes, device: &Device) -> Self {
        Self {
            texture: Branch::new(sizes.anchors, 0.3, device),
            minutiae: Branch::new(sizes.anchors, 1.5, device),
        }
    }

    /// Unit-length embeddings, `[images, EMBEDDING_LEN]`.
    pub fn forward(&self, cells: &CellFeatures) -> Tensor<2> {
        l2_normalize(Tensor::cat(vec![self.texture.forward(cells), self.minutiae.forward(cells)], 1))
    }
}
