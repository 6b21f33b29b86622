//! Teaching the aligner: whole prints at any angle, with their centre, direction and outline.

use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Tensor};
use ridgeprint::geometry::{Point, wrap_radians};
use ridgeprint::network::compact::{Aligner, TURNS, VOTE_STRIDE, turn_radians};
use ridgeprint::network::tensor;

use super::losses::cross_entropy;
use super::subjects::Subject;
use super::view::{Framing, View, stacked, to_input_pixel};
use crate::random::Random;
use crate::synthesis::{Shape, Skin, Warp};
use crate::training::course::Losses;

const SIDE: usize = 192;
/// How well a print's direction is known: a real one is only roughly upright.
const DIRECTION_SPREAD_RADIANS: f32 = 0.12;
/// The error of the centre, in input pixels, that costs as much as one nat of direction.
const CENTRE_UNIT: f32 = 16.0;

/// A whole print of `skin`, as a reader of any size might capture it.
pub fn whole_print(skin: &Skin, finger: Shape, radians: f32, random: &mut Random) -> (View, Warp) {
    // Now and then the sensor catches only the tip, a side, or the skin above the joint.
    let anchor = match random.chance(0.2) {
        true => skin.some_point(random),
        false => skin.centre + Point::new(random.normal(38.0), random.normal(58.0)),
    };
    let (mut view, warp) =
        View::of_skin(skin, finger, Framing { side: SIDE, anchor, radians, off_centre: 25.0 }, random);
    let half_width =
        if random.chance(0.12) { random.between(80.0, 125.0) } else { random.between(125.0, 220.0) };
    // The sensor's edges must say little of the finger's direction, or the aligner reads them instead.
    let frame = if random.chance(0.6) { 0.0 } else { radians + random.normal(0.45) };
    view.crop(Point::new(half_width, half_width * random.between(1.0, 1.4)), frame, random.offset(15.0));
    (view, warp)
}

pub struct PoseBatch {
    views: Vec<View>,
    centres: Vec<Point>,
    radians: Vec<f32>,
}

impl PoseBatch {
    pub fn draw<'a>(subjects: impl Iterator<Item = &'a Subject<'a>>, random: &mut Random) -> Self {
        let mut batch = Self { views: Vec::new(), centres: Vec::new(), radians: Vec::new() };
        for subject in subjects {
            let skin = *random.pick(&subject.skins());
            let (view, warp) = whole_print(skin, subject.shape, random.radians(), random);
            batch.views.push(view);
            batch.centres.push(to_input_pixel(warp.to_impression(skin.centre)));
            batch.radians.push(warp.radians);
        }
        batch
    }

    pub fn losses(&self, aligner: &Aligner, device: &Device) -> Losses {
        let votes = aligner.forward(stacked(self.views.iter(), device));
        let [images, count, _] = votes.mask.dims();
        let mask = self.views.iter().flat_map(|view| view.grid(VOTE_STRIDE).map(|pixel| view.mask_at(pixel)));
        let mask = tensor(mask.collect(), [images, count, 1], device);
        let centres = tensor(
            self.centres.iter().flat_map(|centre| [centre.x, centre.y]).collect(),
            [images, 1, 2],
            device,
        );
        let turns = tensor(
            self.radians.iter().flat_map(|&radians| soft_turn(radians)).collect(),
            [images, 1, TURNS],
            device,
        );

        // Each vote is held to the truth as well as their mean, which gives far more to learn from.
        let on_finger = mask.clone() / (mask.clone().sum() + 1.0).unsqueeze();
        let both = |opinion: &Tensor<3>, loss: &dyn Fn(Tensor<3>) -> Tensor<3>| {
            let each = (loss(opinion.clone()) * on_finger.clone()).sum();
            (loss(votes.pooled(opinion).unsqueeze_dim(1)).mean() + each * 0.5) / 1.5
        };
        let turn = both(&votes.turn, &|logits| -(log_softmax(logits, 2) * turns.clone()).sum_dim(2));
        let centre = both(&votes.centre, &|guess| {
            let error = (guess - centres.clone()) / CENTRE_UNIT;
            ((error.clone() * error).sum_dim(2) + 0.01).sqrt()
        });
        vec![("turn", turn), ("centre", centre), ("outline", cross_entropy(votes.mask.clone(), mask).mean())]
    }
}

fn soft_turn(radians: f32) -> [f32; TURNS] {
    let deviations = |turn| wrap_radians(turn_radians(turn) - radians) / DIRECTION_SPREAD_RADIANS;
    let bell: [f32; TURNS] = std::array::from_fn(|turn| (-0.5 * deviations(turn).powi(2)).exp());
    let total: f32 = bell.iter().sum();
    bell.map(|height| height / total)
}
