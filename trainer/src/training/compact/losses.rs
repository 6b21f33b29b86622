//! What the tasks' losses have in common.

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

/// The binary cross-entropy of each logit against a target from 0 to 1.
pub fn cross_entropy<const D: usize>(logits: Tensor<D>, targets: Tensor<D>) -> Tensor<D> {
    logits.clone() * (-targets + 1.0) - log_sigmoid(logits)
}

/// InfoNCE for each row: the cost of picking out its `positive` cosine, `[rows, 1]`, from the
/// `cosines`, `[rows, columns]`, where `rivals` is 1.
pub fn contrastive(
    positive: Tensor<2>,
    cosines: Tensor<2>,
    rivals: Tensor<2>,
    temperature: f32,
) -> Tensor<2> {
    // Cosines are bounded, so the exponentials cannot overflow.
    let crowd = ((cosines / temperature).exp() * rivals).sum_dim(1);
    (crowd * (-positive / temperature).exp() + 1.0).log()
}
