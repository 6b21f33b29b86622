//! The texture and minutiae halves of the embedding, each pooled from the cells.
//!
//! A branch has a set of anchors in the space of its features. It measures how much of the print
//! resembles each anchor, and projects that onto the directions in which fingers differ and
//! impressions of one finger do not. The pooling is orderless, so the embedding survives a partial
//! print or a misplaced centre.

use burn::module::Module;
use burn::tensor::activation::sigmoid;
use burn::tensor::{Device, Tensor};

use super::{CellFeatures, DESCRIPTOR_LEN, Sizes};
use crate::network::{Conv2d, ConvConfig, l2_normalize};
use crate::template::EMBEDDING_LEN;

/// One half of the embedding.
#[derive(Module, Debug)]
struct Branch {
    anchors: Conv2d,
    project: Conv2d,
    /// The power of a cell's reliability by which it counts.
    #[module(skip)]
    emphasis: f32,
}

impl Branch {
    fn new(sizes: &Sizes, emphasis: f32, device: &Device) -> Self {
        let features = if sizes.separate_branches { sizes.coarse.width } else { DESCRIPTOR_LEN };
        Self {
            anchors: ConvConfig::rectified(1, 1, features, sizes.anchors).init(device),
            project: ConvConfig::linear(1, sizes.anchors, EMBEDDING_LEN / 2).init(device),
            emphasis,
        }
    }

    fn pooled(&self, cells: &CellFeatures, features: Tensor<3>) -> Tensor<2> {
        let [mask, reliability] =
            [&cells.mask, &cells.reliability].map(|logit| sigmoid(logit.clone().detach()));
        let weights = mask * (reliability.log() * self.emphasis).exp() + 1e-9;
        let shares = (weights.clone() / weights.sum_dim(1)).swap_dims(1, 2);
        let resemblances = self.anchors.forward(features.unsqueeze_dim(1)).squeeze_dim(1);
        // The root keeps an anchor that many cells resemble from drowning the rare ones.
        l2_normalize((shares.matmul(resemblances).squeeze_dim::<2>(1) + 1e-5).sqrt())
    }
}

/// The two branches whose outputs, joined, are the embedding.
#[derive(Module, Debug)]
pub struct Embedder {
    /// Counts all the skin nearly alike.
    texture: Branch,
    /// Counts the distinctive cells, which are those around minutiae.
    minutiae: Branch,
}

impl Embedder {
    pub(super) fn new(sizes: &Sizes, device: &Device) -> Self {
        Self { texture: Branch::new(sizes, 0.3, device), minutiae: Branch::new(sizes, 1.5, device) }
    }

    /// For each branch, each print's resemblance to each anchor, of unit length, `[images, anchors]`.
    pub fn pooled(&self, cells: &CellFeatures) -> [Tensor<2>; 2] {
        let [texture, minutiae] = cells.branches.clone();
        [self.texture.pooled(cells, texture), self.minutiae.pooled(cells, minutiae)]
    }

    /// Unit-length embeddings, `[images, EMBEDDING_LEN]`.
    pub fn forward(&self, cells: &CellFeatures) -> Tensor<2> {
        let branches = [&self.texture, &self.minutiae].into_iter().zip(self.pooled(cells));
        let halves =
            branches.map(|(branch, pooled)| branch.project.forward(pooled.unsqueeze()).flatten(0, 2));
        l2_normalize(Tensor::cat(halves.collect(), 1))
    }
}
