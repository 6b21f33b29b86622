//! The layers' outputs for one print, in plain numbers. A test holds these to their tensors.

use super::aligner::{LEAST_WEIGHT, OFFSET_SCALE, ROTATIONS, VOTE_STRIDE, WAVES, channel, wave_at};
use super::embedder::{Branch, EMPHASES, LEAST_RESEMBLANCE};
use super::trunk::SATURATION;
use super::{Layers, MAP_PER_CELL};
use crate::geometry::Point;
use crate::network::{Grid, IntegerConv, Layer, sigmoid};
use crate::template::EMBEDDING_LEN;

/// Cells that weigh less than this share of the heaviest are not pooled. Most lie beside the finger.
const NEGLIGIBLE_SHARE: f32 = 0.004;
/// Cells whose resemblances to all anchors stay in a processor's cache.
const POOLED_AT_ONCE: usize = 96;

/// What one part of a finger says of it, in input pixels.
#[derive(Clone, Copy, Debug)]
pub struct Vote {
    /// Where it is cast.
    pub place: Point,
    /// The centre that it points at.
    pub centre: Point,
}

/// The aligner's votes on one image, and their result.
pub struct Ballot {
    /// Those that lie on a finger.
    pub votes: Vec<Vote>,
    /// The finger's centre.
    pub centre: Point,
    /// Logits of the finger's rotation.
    pub rotation: [f32; ROTATIONS],
}

impl Ballot {
    /// Reads the aligner's [grid](super::Aligner::grid).
    pub fn count(grid: &Grid) -> Self {
        let (mut votes, mut total, mut mean, mut waves) = (Vec::new(), 0.0, Point::default(), [0.0; WAVES]);
        for (index, vote) in grid.pixels().enumerate() {
            let place = Point::in_grid(index, grid.width) * VOTE_STRIDE as f32;
            let centre = place + Point::new(vote[channel::OFFSET], vote[channel::OFFSET + 1]) * OFFSET_SCALE;
            let weight = sigmoid(vote[channel::MASK]) * sigmoid(vote[channel::WEIGHT]) + LEAST_WEIGHT;
            total += weight;
            mean += centre * weight;
            add(&mut waves, &vote[channel::WAVES..], weight);
            votes.extend((vote[channel::MASK] > 0.0).then_some(Vote { place, centre }));
        }
        let logit = |step| (0..WAVES).map(|wave| waves[wave] * wave_at(wave, step)).sum::<f32>() / total;
        Self { votes, centre: mean * total.recip(), rotation: std::array::from_fn(logit) }
    }
}

/// What the trunk and the embedder say of one window. Cells come row by row.
pub struct Outputs {
    /// Logit that the pattern is skin.
    pub detector_logit: f32,
    /// Of unit length.
    pub embedding: Vec<f32>,
    /// The minutiae map, `[height, width, channels]`.
    pub map: Vec<f32>,
    /// Each cell's descriptor, of any length.
    pub descriptors: Vec<f32>,
    /// Logits that each cell lies on a fingerprint.
    pub mask: Vec<f32>,
    /// Logits that another impression would find each cell again.
    pub reliability: Vec<f32>,
}

impl Layers<IntegerConv> {
    /// Describes an upright, normalised `print`.
    pub fn describe(&self, print: &Grid) -> Outputs {
        let grids = self.trunk.grids(print, &std::convert::identity);
        let (head, values) = (&grids.head, grids.map_values());
        let [mask, reliability, detector]: [Vec<f32>; 3] =
            std::array::from_fn(|logit| head.pixels().map(|cell| cell[values + logit]).collect());
        let on_finger: Vec<f32> = mask.iter().copied().map(sigmoid).collect();
        let shares = on_finger.iter().map(|share| share * share + 1e-6);
        let detected: f32 = shares.clone().zip(detector).map(|(share, logit)| share * logit).sum();

        let saturated = grids.branches.is_none().then(|| saturated(grids.descriptors.clone()));
        let features = grids.branches.iter().flatten().chain(saturated.iter().cycle());
        let branches = self.embedder.branches().into_iter().zip(EMPHASES).zip(features);
        let log_reliability: Vec<f32> = reliability.iter().map(|&logit| libm::logf(sigmoid(logit))).collect();
        let halves = branches.flat_map(|((branch, emphasis), features)| {
            let weight = |(share, log): (&f32, &f32)| share * libm::expf(log * emphasis) + 1e-9;
            branch.embed(features, &on_finger.iter().zip(&log_reliability).map(weight).collect::<Vec<_>>())
        });
        let mut embedding: Vec<f32> = halves.collect();
        l2_normalize(&mut embedding);
        Outputs {
            detector_logit: detected / shares.sum::<f32>(),
            embedding,
            map: depth_to_space(head, values),
            descriptors: grids.descriptors.values,
            mask,
            reliability,
        }
    }
}

impl Branch<IntegerConv> {
    /// Its half of the embedding, from each cell's `features` and weight.
    fn embed(&self, features: &Grid, weights: &[f32]) -> Vec<f32> {
        let least = NEGLIGIBLE_SHARE * weights.iter().copied().fold(0.0, f32::max);
        let counted: Vec<usize> = (0..weights.len()).filter(|&cell| weights[cell] >= least).collect();
        let total: f32 = counted.iter().map(|&cell| weights[cell]).sum();
        let mut pooled = vec![LEAST_RESEMBLANCE; self.anchors.outputs()];
        for cells in counted.chunks(POOLED_AT_ONCE) {
            let some = Grid::row(features.channels, cells.iter().map(|&cell| features.pixel(cell)));
            for (resemblances, &cell) in self.anchors.convolve(&some).pixels().zip(cells) {
                add(&mut pooled, resemblances, weights[cell] / total);
            }
        }
        pooled.iter_mut().for_each(|value| *value = value.sqrt());
        l2_normalize(&mut pooled);
        let mut half = self.project.convolve(&Grid::row(pooled.len(), [&pooled[..]].into_iter())).values;
        half.truncate(EMBEDDING_LEN / 2);
        half
    }
}

fn saturated(mut descriptors: Grid) -> Grid {
    for descriptor in descriptors.values.chunks_exact_mut(descriptors.channels) {
        l2_normalize(descriptor);
        for value in descriptor.iter_mut() {
            *value *= SATURATION;
            *value /= (*value * *value + 0.5).sqrt();
        }
        l2_normalize(descriptor);
    }
    descriptors
}

/// Each cell's first `values` are a square of the map.
fn depth_to_space(head: &Grid, values: usize) -> Vec<f32> {
    let (line, mut map) = (values / MAP_PER_CELL, Vec::with_capacity(head.width * head.height * values));
    for cells in head.values.chunks_exact(head.width * head.channels) {
        for start in (0..values).step_by(line) {
            cells.chunks_exact(head.channels).for_each(|cell| map.extend_from_slice(&cell[start..][..line]));
        }
    }
    map
}

fn add(sums: &mut [f32], values: &[f32], weight: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

fn l2_normalize(values: &mut [f32]) {
    let scale = (values.iter().map(|value| value * value).sum::<f32>() + 1e-8).sqrt().recip();
    values.iter_mut().for_each(|value| *value *= scale);
}
