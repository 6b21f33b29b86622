//! The network's votes, and the fingertips that they agree on.

use super::network::{UNIT_RADIUS, VOTE_STRIDE, channel};
use crate::geometry::Point;
use crate::image::Plane;
use crate::network::sigmoid;
use crate::photo::{Fingertip, Grid};

/// Votes less likely than this to lie on a fingertip are not counted.
const LEAST_PROBABILITY: f32 = 0.25;
/// Votes for centres within this many radii agree.
const AGREEMENT_RADII: f32 = 0.9;
/// The area of a whole pad, in square radii.
const PAD_AREA: f32 = 5.5;
const MEAN_SHIFTS: usize = 3;

/// What the network says of each part of a grid.
pub struct Votes {
    pub grid: Grid,
    /// [`channel::ALL`] values for each vote, row by row.
    pub values: Vec<f32>,
    /// Whether each vote is cast inside the picture.
    pub is_inside: Vec<bool>,
}

/// A pose, and how much of a fingertip voted for it.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub fingertip: Fingertip,
    /// About 1 when the whole of a pad is seen.
    pub pad: f32,
    /// The same for the nail's side.
    pub back: f32,
}

impl Candidate {
    pub fn support(&self) -> f32 {
        self.pad + self.back
    }
}

/// A part of the picture, as the votes outline it.
pub struct Mask {
    logits: Plane,
    grid: Grid,
}

impl Mask {
    /// The logit that `place` in the picture lies in it.
    pub fn logit(&self, place: Point) -> f32 {
        let Grid { origin, step, .. } = self.grid;
        self.logits.at((place - origin).rotated_back(step) * (step.dot(step) * VOTE_STRIDE as f32).recip())
    }
}

impl Votes {
    /// Where each vote of `grid` is cast, in the picture.
    pub fn places(grid: Grid) -> impl Iterator<Item = Point> {
        let [across, down] = grid.size.map(|side| side.div_ceil(VOTE_STRIDE));
        (0..across * down)
            .map(move |index| grid.to_picture(Point::in_grid(index, across) * VOTE_STRIDE as f32))
    }

    fn inside(&self) -> impl Iterator<Item = (Point, &[f32])> {
        let votes = Self::places(self.grid).zip(self.values.chunks_exact(channel::ALL));
        votes.zip(&self.is_inside).filter_map(|(vote, is_inside)| is_inside.then_some(vote))
    }

    /// The share of the votes that lie on a hand.
    pub fn skin_share(&self) -> f32 {
        let on_skin = self.inside().filter(|(_, vote)| vote[channel::SKIN] > 0.0).count();
        on_skin as f32 / self.is_inside.len() as f32
    }

    /// The `logit` of each vote.
    pub fn mask(&self, logit: impl Fn(&[f32]) -> f32) -> Mask {
        let [width, height] = self.grid.size.map(|side| side.div_ceil(VOTE_STRIDE));
        let values = self.values.chunks_exact(channel::ALL).map(logit).collect();
        Mask { logits: Plane { width, height, values }, grid: self.grid }
    }

    fn each(&self) -> Vec<Candidate> {
        let scale = self.grid.step.length();
        let rotation = self.grid.step * scale.recip();
        let read = |(place, vote): (Point, &[f32])| {
            let [pad, back] = [channel::PAD, channel::BACK].map(|channel| sigmoid(vote[channel]));
            (pad + back > LEAST_PROBABILITY).then(|| {
                let point = |first: usize| Point::new(vote[first], vote[first + 1]).rotated(rotation);
                let radius = libm::expf(vote[channel::LOG_RADIUS].clamp(-2.0, 2.0)) * UNIT_RADIUS * scale;
                let centre = place + point(channel::OFFSET) * radius;
                let share = (VOTE_STRIDE as f32 * scale / radius).powi(2) / PAD_AREA;
                let fingertip = Fingertip { centre, direction: point(channel::DIRECTION), radius };
                Candidate { fingertip, pad: pad * share, back: back * share }
            })
        };
        self.inside().filter_map(read).collect()
    }

    /// Mean-shift clustering of the votes, from the surest down.
    pub fn candidates(&self) -> Vec<Candidate> {
        let mut votes = self.each();
        let sureness = |vote: &Candidate| vote.support() * vote.fingertip.radius.powi(2);
        votes.sort_by(|a, b| sureness(a).total_cmp(&sureness(b)));
        let mut candidates = Vec::new();
        while let Some(seed) = votes.last().copied() {
            let agree = |mode: &Candidate, vote: &Candidate| {
                let apart = vote.fingertip.centre - mode.fingertip.centre;
                apart.dot(apart) < (AGREEMENT_RADII * mode.fingertip.radius).powi(2)
            };
            let shift =
                |mode: Candidate| mean(votes.iter().filter(|vote| agree(&mode, vote))).unwrap_or(mode);
            let mode = (0..MEAN_SHIFTS).fold(seed, |mode, _| shift(mode));
            votes.pop();
            votes.retain(|vote| !agree(&mode, vote));
            candidates.push(mode);
        }
        candidates
    }
}

fn mean<'a>(votes: impl Iterator<Item = &'a Candidate>) -> Option<Candidate> {
    let (mut centre, mut direction) = (Point::default(), Point::default());
    let (mut radius, mut total, mut pad, mut back) = (0.0, 0.0, 0.0, 0.0);
    for vote in votes {
        let weight = vote.support() * vote.fingertip.radius.powi(2);
        centre += vote.fingertip.centre * weight;
        direction += vote.fingertip.direction * weight;
        radius += vote.fingertip.radius * weight;
        (total, pad, back) = (total + weight, pad + vote.pad, back + vote.back);
    }
    (direction.length() > 0.0).then(|| {
        let direction = direction * direction.length().recip();
        Candidate {
            fingertip: Fingertip { centre: centre * total.recip(), direction, radius: radius / total },
            pad,
            back,
        }
    })
}
