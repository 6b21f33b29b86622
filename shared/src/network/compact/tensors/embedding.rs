//! The embedder's pooling.

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;

use super::CellFeatures;
use crate::network::compact::embedder::{EMPHASES, Embedder, LEAST_RESEMBLANCE};
use crate::network::{Conv2d, l2_normalize};

impl Embedder<Conv2d> {
    /// For each branch, each print's resemblance to each anchor, of unit length, `[images, anchors]`.
    pub fn pooled(&self, cells: &CellFeatures) -> [Tensor<2>; 2] {
        let [mask, reliability] =
            [&cells.mask, &cells.reliability].map(|logit| sigmoid(logit.clone().detach()));
        [0, 1].map(|half| {
            let weights = mask.clone() * (reliability.clone().log() * EMPHASES[half]).exp() + 1e-9;
            let shares = (weights.clone() / weights.sum_dim(1)).swap_dims(1, 2);
            let features = cells.branches[half].clone().unsqueeze_dim(1);
            let resemblances = self.branches()[half].anchors.forward(features).squeeze_dim(1);
            l2_normalize((shares.matmul(resemblances).squeeze_dim::<2>(1) + LEAST_RESEMBLANCE).sqrt())
        })
    }

    /// Unit-length embeddings, `[images, EMBEDDING_LEN]`.
    pub fn forward(&self, cells: &CellFeatures) -> Tensor<2> {
        let branches = self.branches().into_iter().zip(self.pooled(cells));
        let halves =
            branches.map(|(branch, pooled)| branch.project.forward(pooled.unsqueeze()).flatten(0, 2));
        l2_normalize(Tensor::cat(halves.collect(), 1))
    }
}
