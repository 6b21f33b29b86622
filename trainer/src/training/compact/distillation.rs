//! Teaching a student to say what its teacher says.

use burn::tensor::Tensor;
use ridgeprint::network::compact::Network;

use crate::training::task::Losses;

const CELLS_WEIGHT: f32 = 2.0;
const EMBEDDING_WEIGHT: f32 = 1.0;

/// The squared distances of a student's `descriptors` and `embeddings` of the `windows` from the
/// teacher's. `on_finger` is each cell's share of the first.
pub fn distillation_losses(
    teacher: &Network,
    windows: Tensor<4>,
    (descriptors, embeddings): (Tensor<3>, Tensor<2>),
    on_finger: Tensor<3>,
) -> Losses {
    let taught = teacher.trunk.forward(windows);
    let embeddings = (embeddings - teacher.embedder.forward(&taught).autodiff()).square().sum_dim(1);
    let cells = (descriptors - taught.descriptors.autodiff()).square().sum_dim(2);
    vec![
        ("teacher's cells", (cells * on_finger).sum() * CELLS_WEIGHT),
        ("teacher's embedding", embeddings.mean() * EMBEDDING_WEIGHT),
    ]
}
