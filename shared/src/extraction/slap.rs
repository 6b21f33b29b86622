//! Slap segmentation. The aligner's votes cluster by the finger that they lie on, and each cluster's
//! skin is then extracted as a print of its own. Lengths are in the network's input pixels.

use super::{Analysis, DenseExtractor};
use crate::geometry::Point;
use crate::image::Plane;
use crate::network::compact::{VOTE_STRIDE, Vote};
use crate::template::HAND_FINGERS;
use crate::{Error, Image, Result};

/// Votes within this distance agree on a centre.
const AGREEMENT: f32 = 20.0;
/// The centres of two fingers lie at least this far apart: 9 mm.
const SEPARATION: f32 = 90.0;
/// Votes that make a finger, which cover about 5 mm square.
const FEWEST_VOTES: usize = 10;
/// Four fingers with their lower joints make no more clusters than this.
const MOST_CLUSTERS: usize = 12;
/// Skin this far from a finger's centre is not its pad.
const REACH: f32 = 170.0;
/// A pad that lies within this distance of another's axis, and behind it, is a lower joint.
const AXIS_REACH: f32 = 70.0;
/// Beside the clearest finger's, the quality of a smudge or of a neighbour's edge.
const LEAST_QUALITY_SHARE: f32 = 0.15;
/// Beside the poorest of four fingers', that of a fifth print which strayed in from the next box of a card.
const STRAY_QUALITY_SHARE: f32 = 0.5;

fn distance(a: Point, b: Point) -> f32 {
    (a - b).length()
}

/// The centres that votes agree on, the best supported first.
fn modes(votes: &[Vote]) -> Vec<Point> {
    let support =
        |centre: Point| votes.iter().filter(|vote| distance(vote.centre, centre) < AGREEMENT).count();
    let mut candidates: Vec<(usize, Point)> =
        votes.iter().map(|vote| (support(vote.centre), vote.centre)).collect();
    candidates.sort_by_key(|&(support, _)| std::cmp::Reverse(support));
    let mut modes: Vec<Point> = Vec::new();
    for (_, centre) in candidates.into_iter().take_while(|&(support, _)| support >= FEWEST_VOTES) {
        if modes.len() < MOST_CLUSTERS && modes.iter().all(|&mode| distance(mode, centre) > SEPARATION) {
            modes.push(centre);
        }
    }
    modes
}

/// `input`, blanked except about the votes that point nearer to mode number `chosen` than to any other.
fn isolated(input: &Plane, votes: &[Vote], modes: &[Point], chosen: usize) -> Plane {
    let [across, down] = [input.width, input.height].map(|side| side.div_ceil(VOTE_STRIDE));
    let mut ours = Plane::filled(across, down, 0.0);
    for &Vote { place, centre } in votes {
        let is_nearest = modes.iter().all(|&mode| distance(centre, mode) >= distance(centre, modes[chosen]));
        let is_ours = is_nearest && distance(place, modes[chosen]) < REACH;
        ours.values[place.y as usize / VOTE_STRIDE * across + place.x as usize / VOTE_STRIDE] =
            if is_ours { 1.0 } else { -1.0 };
    }
    let ours = ours.box_mean(1);
    let share = |pixel: Point| (8.0 * ours.at(pixel * (VOTE_STRIDE as f32).recip())).clamp(0.0, 1.0);
    input.zip(&Plane::from_fn(input.width, input.height, share), |value, share| value * share)
}

impl DenseExtractor {
    /// The template of a slap's fingers, with the stages of the clearest.
    pub(super) async fn extract_slap(
        &self,
        image: &Image,
        (grey, input): (&Plane, Plane),
        rival_zoom: Option<f32>,
    ) -> Result<Analysis> {
        let no_aligner =
            || Error::InvalidModel("it has no aligner, so it cannot find a slap's fingers".into());
        let votes = self.network.ballot(&input).await?.ok_or_else(no_aligner)?.votes;
        let (modes, mut fingers) = (modes(&votes), Vec::new());
        for (chosen, &centre) in modes.iter().enumerate() {
            match self
                .extract_finger(image, (grey, isolated(&input, &votes, &modes, chosen)), rival_zoom)
                .await
            {
                Ok(finger) => fingers.push((centre, finger)),
                Err(Error::NoFingerprint | Error::SeveralFingers) => {}
                Err(error) => return Err(error),
            }
        }
        let fingers = in_order(fingers);
        if fingers.len() > HAND_FINGERS {
            return Err(Error::TooManyFingers);
        }
        Analysis::of_hand(fingers.into_iter().map(Some).collect()).ok_or(Error::NoFingerprint)
    }
}

/// The pads among what was `found` at each centre, from left to right when the hand points up.
fn in_order(mut found: Vec<(Point, Analysis)>) -> Vec<Analysis> {
    let quality = |finger: &Analysis| f32::from(finger.template.quality());
    let clearest = found.iter().map(|(_, finger)| quality(finger)).fold(0.0, f32::max);
    found.retain(|(_, finger)| quality(finger) >= LEAST_QUALITY_SHARE * clearest);
    let right = found
        .iter()
        .fold(Point::default(), |sum, (_, finger)| sum + finger.window.direction * quality(finger).powi(2));
    let upright = |centre: Point| centre.rotated_back(Point::towards(right.radians()));
    let places: Vec<Point> = found.iter().map(|&(centre, _)| upright(centre)).collect();
    let is_behind = |this: Point, other: Point| (this.x - other.x).abs() < AXIS_REACH && this.y > other.y;
    found.retain(|&(centre, _)| !places.iter().any(|&other| is_behind(upright(centre), other)));
    found.sort_by(|a, b| quality(&b.1).total_cmp(&quality(&a.1)));
    if let Some(fourth) = found.get(HAND_FINGERS - 1).map(|(_, finger)| quality(finger)) {
        found.retain(|(_, finger)| quality(finger) >= STRAY_QUALITY_SHARE * fourth);
    }
    found.sort_by(|a, b| upright(a.0).x.total_cmp(&upright(b.0).x));
    found.into_iter().map(|(_, finger)| finger).collect()
}
