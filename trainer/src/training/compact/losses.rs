//! What the losses have in common.

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

/// The binary cross-entropy of each logit against a target from 0 to 1.
pub fn cross_entropy<const D: usize>(logits: Tensor<D>, targets: Tensor<D>) -> Tensor<D> {
    logits.clone() * (-targets + 1.0) - log_sigmoid(logits)
}

/// InfoNCE for each row: the cost of picking out its `positive` logit, `[.., rows, 1]`, from the
/// `logits`, `[.., rows, columns]`, each of which counts for its value in `negatives`.
pub fn contrastive(positive: Tensor<3>, logits: Tensor<3>, negatives: Tensor<3>) -> Tensor<3> {
    // The logits are cosines over a temperature, so the exponentials cannot overflow.
    ((logits.exp() * negatives).sum_dim(2) * (-positive).exp() + 1.0).log()
}
