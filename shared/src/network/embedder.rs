//! The texture and minutiae halves of the embedding, each pooled from the cells.

use burn::module::Module;
use burn::tensor::activation::sigmoid;
use burn::tensor::{Device, Tensor};

use super::layer::{Filter, Layer, unit};
use super::{Architecture, CellFeatures, DESCRIPTOR_LEN};
use crate::geometry::Point;
use crate::template::EMBEDDING_LEN;

/// Values that say where a cell lies on the finger.
pub const PLACE_LEN: usize = 16;

/// Encodes a cell's offset from the finger's centre, upright and in input pixels. The waves are
/// long because the centre is only known to within a few ridges.
pub fn encode_place(offset: Point) -> [f32; PLACE_LEN] {
    const WAVES: [(f32, f32); PLACE_LEN / 2] = [
        (0.015, 0.0),
        (0.0, 0.015),
        (0.03, 0.0),
        (0.0, 0.03),
        (0.025, 0.025),
        (0.025, -0.025),
        (0.055, 0.0),
        (0.0, 0.055),
    ];
    std::array::from_fn(|index| {
        let (x, y) = WAVES[index / 2];
        let phase = x * offset.x + y * offset.y;
        if index % 2 == 0 { phase.sin() } else { phase.cos() }
    })
}

/// Any set of cells from each print, `[images, cells, channels]`.
#[derive(Clone)]
pub struct PlacedCells {
    /// The stem's features.
    pub texture: Tensor<3>,
    /// The minutiae branch's descriptors.
    pub descriptors: Tensor<3>,
    /// From [`encode_place`].
    pub places: Tensor<3>,
    /// How much each cell counts.
    pub weights: Tensor<3>,
}

impl CellFeatures {
    /// The cells at the given `places`, weighted by how far each can be trusted.
    pub fn placed(&self, places: Tensor<3>) -> PlacedCells {
        PlacedCells {
            texture: self.texture.clone(),
            descriptors: self.descriptors.clone(),
            places,
            weights: sigmoid(self.mask.clone()) * sigmoid(self.reliability.clone()),
        }
    }
}

#[derive(Module, Debug)]
struct Pooling {
    expand: Layer,
    project: Layer,
}

impl Pooling {
    fn new(inputs: usize, features: usize, device: &Device) -> Self {
        Self {
            expand: Filter::rectified(1, 1, inputs + PLACE_LEN, features).init(device),
            project: Filter::linear(1, features, EMBEDDING_LEN / 2).init(device),
        }
    }

    /// `shares` is `[images, 1, cells]` and sums to one for each image.
    fn forward(&self, cells: Tensor<3>, places: Tensor<3>, shares: Tensor<3>) -> Tensor<2> {
        let features = self.expand.forward(Tensor::cat(vec![cells, places], 2).unsqueeze_dim(1));
        let mean = shares.matmul(features.squeeze_dim(1)); // [images, 1, features]
        // The root keeps a feature that fires in many cells from drowning the rare ones.
        let pooled = (mean + 1e-3).sqrt();
        let centred = pooled.clone() - pooled.mean_dim(2);
        let [images, _, width] = centred.dims();
        self.project.forward(centred.reshape([1, 1, images, width])).reshape([images, EMBEDDING_LEN / 2])
    }
}

/// The two heads whose outputs, joined, are the embedding.
#[derive(Module, Debug)]
pub struct Embedder {
    texture: Pooling,
    minutiae: Pooling,
}

impl Embedder {
    pub(super) fn new(sizes: &Architecture, device: &Device) -> Self {
        Self {
            texture: Pooling::new(sizes.coarse.width, sizes.texture_features, device),
            minutiae: Pooling::new(DESCRIPTOR_LEN, sizes.minutiae_features, device),
        }
    }

    /// Unit-length embeddings, `[images, EMBEDDING_LEN]`.
    pub fn forward(&self, cells: PlacedCells) -> Tensor<2> {
        let PlacedCells { texture, descriptors, places, weights } = cells;
        let shares = (weights.clone() / (weights.sum_dim(1) + 1e-6)).swap_dims(1, 2);
        // Both inputs get values of about one, like the places beside them.
        let scaled = |features: Tensor<3>| {
            let width = features.dims()[2] as f32;
            unit(features) * width.sqrt()
        };
        let halves = vec![
            self.texture.forward(scaled(texture), places.clone(), shares.clone()),
            self.minutiae.forward(scaled(descriptors), places, shares),
        ];
        unit(Tensor::cat(halves, 1))
    }
}
