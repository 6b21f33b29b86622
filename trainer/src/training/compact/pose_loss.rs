//! Teaching the aligner: prints at any angle, with their centre, direction and outline.

use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Tensor};
use ridgeprint::geometry::wrap_radians;
use ridgeprint::network::compact::{Aligner, ROTATIONS, VOTE_STRIDE, Votes, rotation_radians};
use ridgeprint::network::{Conv2d, tensor};

use super::batch::Images;
use super::capture::{CAPTURE_SIDE, Window, grid};
use super::losses::cross_entropy;
use crate::training::task::Losses;

const VOTES: usize = (CAPTURE_SIDE / VOTE_STRIDE).pow(2);
/// How well a print's direction is known.
const DIRECTION_SPREAD_RADIANS: f32 = 0.12;
/// The error of the centre, in input pixels, that costs as much as one nat of direction.
const CENTRE_UNIT: f32 = 24.0;
/// The share of a loss that falls on the single votes, and not on their mean. They give far more to
/// learn from.
const VOTES_SHARE: f32 = 1.0 / 3.0;

pub struct PoseTargets {
    views: Images,
    crowded: bool,
    mask: Vec<f32>,
    centres: Vec<f32>,
    rotations: Vec<f32>,
}

impl PoseTargets {
    /// If `crowded`, the views lie side by side in twos, and each vote must keep to its own finger.
    pub fn new(windows: &[Window], crowded: bool) -> Self {
        let (views, captures) =
            (windows.iter().map(|window| &window.view), windows.iter().map(|window| window.capture));
        let values = views.clone().map(|view| &view.input.values[..]).collect::<Vec<_>>().concat();
        Self {
            views: Images { values, side: CAPTURE_SIDE },
            crowded,
            mask: views
                .flat_map(|view| grid(CAPTURE_SIDE, VOTE_STRIDE).map(|pixel| view.mask_at(pixel)))
                .collect(),
            centres: captures.clone().flat_map(|capture| [capture.centre.x, capture.centre.y]).collect(),
            rotations: captures.flat_map(|capture| soft_label(capture.radians)).collect(),
        }
    }

    pub fn losses(self, aligner: &Aligner<Conv2d>, device: &Device) -> Losses {
        let views = self.views.tensor(device);
        let images = views.dims()[0];
        let votes = Votes::new(match self.crowded {
            true => apart(aligner.grid(&side_by_side(views))),
            false => aligner.grid(&views),
        });
        let per_vote = VOTES_SHARE / (self.mask.iter().sum::<f32>() + 1.0);
        let weights = self.mask.chunks(VOTES).flat_map(|mask| {
            mask.iter().map(|mask| mask * per_vote).chain([(1.0 - VOTES_SHARE) / images as f32])
        });
        let weights = tensor(weights.collect(), [images, VOTES + 1, 1], device);
        let with_mean = |opinion: &Tensor<3>| {
            Tensor::cat(vec![opinion.clone(), votes.pooled(opinion).unsqueeze_dim(1)], 1)
        };

        let rotation = log_softmax(with_mean(&votes.rotation), 2)
            * tensor(self.rotations, [images, 1, ROTATIONS], device);
        let error = (with_mean(&votes.centre) - tensor(self.centres, [images, 1, 2], device)) / CENTRE_UNIT;
        let outline = cross_entropy(votes.mask.clone(), tensor(self.mask, [images, VOTES, 1], device));
        vec![
            ("rotation", -(rotation.sum_dim(2) * weights.clone()).sum()),
            ("centre", ((error.square().sum_dim(2) + 0.01).sqrt() * weights).sum()),
            ("outline", outline.mean()),
        ]
    }
}

fn side_by_side(images: Tensor<4>) -> Tensor<4> {
    let [count, height, width, _] = images.dims();
    images.reshape([count / 2, 2, height, width]).swap_dims(1, 2).reshape([count / 2, height, 2 * width, 1])
}

fn apart(grids: Tensor<4>) -> Tensor<4> {
    let [count, down, across, channels] = grids.dims();
    let halves = grids.reshape([count, down, 2, across / 2 * channels]).swap_dims(1, 2);
    halves.reshape([2 * count, down, across / 2, channels])
}

fn soft_label(radians: f32) -> [f32; ROTATIONS] {
    let deviations = |step| wrap_radians(rotation_radians(step) - radians) / DIRECTION_SPREAD_RADIANS;
    let bell: [f32; ROTATIONS] = std::array::from_fn(|step| (-0.5 * deviations(step).powi(2)).exp());
    let total: f32 = bell.iter().sum();
    bell.map(|height| height / total)
}
