//! Teaching the embedding: a finger's two captures must be nearer than any other finger's.

use burn::tensor::{Device, Tensor};
use ridgeprint::network::tensor;
use ridgeprint::template::EMBEDDING_LEN;

use super::group::GROUP_FINGERS;
use super::losses::contrastive;

const WEIGHT: f32 = 0.5;
const TEMPERATURE: f32 = 0.06;
/// Taken off a genuine pair's cosine. A batch has far fewer impostors than a gallery, and this
/// stands in for the rest.
const MARGIN: f32 = 0.15;
/// What a twin counts for as an impostor. At full weight, twins would teach that a finger's
/// pattern says nothing.
const TWIN_WEIGHT: f32 = 0.05;
/// The cells that two captures share when they begin to count as a pair, and when they count in full.
const OVERLAP_CELLS: [f32; 2] = [20.0, 90.0];

pub struct EmbeddingTargets {
    /// What each finger counts for as an impostor of each.
    impostors: Vec<f32>,
    /// What each finger's pair counts for.
    weights: Vec<f32>,
}

impl EmbeddingTargets {
    pub fn new(families: &[u64], overlaps: &[f32]) -> Self {
        let impostor = |a: usize, b: usize| match (a == b, families[a] == families[b]) {
            (true, _) => 0.0,
            (_, true) => TWIN_WEIGHT,
            _ => 1.0,
        };
        let (fingers, [least, ample]) = (families.len(), OVERLAP_CELLS);
        Self {
            impostors: (0..fingers * fingers).map(|pair| impostor(pair / fingers, pair % fingers)).collect(),
            weights: overlaps
                .iter()
                .map(|cells| ((cells - least) / (ample - least)).clamp(0.0, 1.0))
                .collect(),
        }
    }

    /// The two windows of each finger whose captures share much of its skin.
    pub fn overlapping_pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let first = |finger: usize| finger + finger / GROUP_FINGERS * GROUP_FINGERS;
        let fingers = (0..self.weights.len()).filter(|&finger| self.weights[finger] > 0.5);
        fingers.map(move |finger| [first(finger), first(finger) + GROUP_FINGERS])
    }

    pub fn loss(self, embeddings: Tensor<2>, device: &Device) -> Tensor<1> {
        let (fingers, total) = (self.weights.len(), self.weights.iter().sum::<f32>() + 1e-3);
        let by_side = embeddings.reshape([fingers / GROUP_FINGERS, 2, GROUP_FINGERS * EMBEDDING_LEN]);
        let [first, second] =
            [0, 1].map(|side| by_side.clone().narrow(1, side, 1).reshape([1, fingers, EMBEDDING_LEN]));
        let positive = ((first.clone() * second.clone()).sum_dim(2) - MARGIN) / TEMPERATURE;
        let logits = first.matmul(second.transpose()) / TEMPERATURE;
        let impostors = tensor(self.impostors, [1, fingers, fingers], device);
        let both_ways = |values: Tensor<3>| Tensor::cat(vec![values.clone(), values.transpose()], 2);
        let costs = contrastive(positive, both_ways(logits), both_ways(impostors));
        (costs * tensor(self.weights, [1, fingers, 1], device)).sum() * (WEIGHT / total)
    }
}
