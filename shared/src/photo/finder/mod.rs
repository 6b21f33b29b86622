//! The fingertip finder. It looks at the whole picture at two sizes, and then at each fingertip alone.

mod file;
pub mod network;
mod votes;

use std::collections::VecDeque;

use super::{Fingertip, Grid, Picture, RADII_TO_TIP};
use crate::Result;
use crate::geometry::Point;
use crate::image::Plane;
use crate::network::IntegerConv;
use network::{Layers, VOTE_STRIDE};
pub use votes::Candidate;
use votes::Votes;

/// The thumbnails' areas: for a finger that fills the picture, and for a hand that does not.
const OVERVIEW_AREAS: [usize; 2] = [64 * 64, 160 * 160];
/// The radii that are taken from each, in its own pixels. The network was taught up to 32.
const OVERVIEW_RADII: [std::ops::Range<f32>; 2] = [5.0..48.0, 2.5..18.0];
/// The share of a pad that is worth a closer look, and the share that makes a fingertip.
const LEAST_HINT: f32 = 0.12;
pub const LEAST_SUPPORT: f32 = 0.35;
/// The most places that are looked at closely, which bounds the time that a crowd takes.
const MOST_LOOKS: usize = 16;
/// Where the next finger's pad is sought, in radii from this one's.
const NEIGHBOUR: Point = Point::new(1.95, 1.2);
/// A guess whose errors sum to less than this, in radii, radians and logarithms, framed its finger well.
const SETTLED_ERROR: f32 = 0.6;
/// The centres of two fingers lie at least this many radii apart.
const SEPARATION_RADII: f32 = 1.3;
/// The finger's radius in a close-up, and the close-up's size.
const CLOSE_RADIUS: f32 = 16.0;
const CLOSE_SIZE: [usize; 2] = [64, 96];
const CLOSE_CENTRE: Point = Point::new(30.0, 40.0);

/// The network that finds fingertips. It is small, and always runs on the CPU.
pub struct Finder(Layers<IntegerConv>);

/// What a picture shows.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The fingertips, from either side, the best supported first.
    pub candidates: Vec<Candidate>,
    /// The share of the picture that a hand covers.
    pub skin_share: f32,
}

/// A fingertip seen upright and alone.
pub struct CloseUp {
    /// Its pose, which is more exact than a survey's.
    pub candidate: Candidate,
    pad_logits: Plane,
    grid: Grid,
}

impl CloseUp {
    /// The logit that `place` in the picture lies on a pad.
    pub fn pad_logit(&self, place: Point) -> f32 {
        let Grid { origin, step, .. } = self.grid;
        self.pad_logits
            .at((place - origin).rotated_back(step) * (step.dot(step) * VOTE_STRIDE as f32).recip())
    }
}

impl Finder {
    /// Reads a file that `ridgeprint train-finder` wrote.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        Layers::from_bytes(file).map(Self)
    }

    /// The finder that comes with the library.
    #[cfg(feature = "shipped-model")]
    pub fn shipped() -> Self {
        Self::from_bytes(include_bytes!("../../../models/finder.safetensors"))
            .expect("the shipped finder is valid")
    }

    fn votes(&self, picture: &Picture, grid: Grid) -> Votes {
        let [width, height] = grid.size;
        let values = picture.thumbnail(&grid).standardised();
        let values = self.0.forward(&crate::network::Grid { width, height, channels: 3, values }).values;
        Votes { grid, values, is_inside: Votes::places(grid).map(|place| picture.contains(place)).collect() }
    }

    /// Finds the fingertips in `picture`, at any size and angle.
    pub fn survey(&self, picture: &Picture) -> Survey {
        let overviews = OVERVIEW_AREAS.map(|area| self.votes(picture, picture.overview(area)));
        let found = overviews.iter().zip(OVERVIEW_RADII).flat_map(|(votes, radii)| {
            let suits =
                move |found: &Candidate| radii.contains(&(found.fingertip.radius / votes.grid.step.x));
            votes.candidates().into_iter().filter(suits)
        });
        let skin_share = overviews.iter().map(Votes::skin_share).fold(0.0, f32::max);
        Survey { candidates: distinct(found.collect(), LEAST_HINT, |candidate| candidate), skin_share }
    }

    /// Looks closely at each fingertip of a `survey`, and beside each for one that the survey missed.
    pub fn close_ups(&self, picture: &Picture, survey: &Survey) -> Vec<CloseUp> {
        let mut guesses: VecDeque<Fingertip> =
            survey.candidates.iter().map(|found| found.fingertip).collect();
        let (mut found, mut looks) = (Vec::<CloseUp>::new(), 0);
        while looks < MOST_LOOKS
            && let Some(guess) = guesses.pop_front()
        {
            let is_known = |place| found.iter().any(|known| is_on(&known.candidate.fingertip, place));
            if is_known(guess.centre) {
                continue;
            }
            looks += 1;
            let Some(close_up) = self.settled(picture, guess) else { continue };
            let Candidate { fingertip, pad, back } = close_up.candidate;
            if pad > back && !is_known(fingertip.centre) {
                let neighbours =
                    [-1.0, 1.0].map(|side| fingertip.place(Point::new(side * NEIGHBOUR.x, NEIGHBOUR.y)));
                let shown = neighbours.into_iter().filter(|&centre| picture.contains(centre));
                guesses.extend(shown.map(|centre| Fingertip { centre, ..fingertip }));
            }
            found.push(close_up);
        }
        distinct(found, LEAST_SUPPORT, |close_up| &close_up.candidate)
    }

    /// The close-up about `guess`; and if that shows the guess to be far off, a second one.
    fn settled(&self, picture: &Picture, guess: Fingertip) -> Option<CloseUp> {
        let first = self.close_up(picture, &guess)?;
        let seen = first.candidate.fingertip;
        let error = guess.radii(seen.centre).length()
            + (seen.direction - guess.direction).length()
            + (seen.radius / guess.radius).ln().abs();
        let last = if error < SETTLED_ERROR { first } else { self.close_up(picture, &seen)? };
        (last.candidate.support() >= LEAST_SUPPORT).then_some(last)
    }

    fn close_up(&self, picture: &Picture, guess: &Fingertip) -> Option<CloseUp> {
        let step = guess.right() * (guess.radius / CLOSE_RADIUS);
        let grid = Grid { origin: guess.centre - CLOSE_CENTRE.rotated(step), step, size: CLOSE_SIZE };
        let votes = self.votes(picture, grid);
        let is_in_line = |found: &Candidate| guess.radii(found.fingertip.centre).x.abs() < SEPARATION_RADII;
        let candidate =
            distinct(votes.candidates(), LEAST_HINT, |candidate| candidate).into_iter().find(is_in_line)?;
        Some(CloseUp { candidate, pad_logits: votes.pad_logits(), grid })
    }
}

fn is_on(fingertip: &Fingertip, place: Point) -> bool {
    let at = fingertip.radii(place);
    at.x.abs() < 0.8 && at.y.abs() < RADII_TO_TIP
}

/// Non-maximum suppression: the well-supported among `found`, the best first, less any that overlaps a better one.
fn distinct<T>(mut found: Vec<T>, least_support: f32, candidate: impl Fn(&T) -> &Candidate) -> Vec<T> {
    found.retain(|item| candidate(item).support() >= least_support);
    found.sort_by(|a, b| candidate(b).support().total_cmp(&candidate(a).support()));
    let mut kept: Vec<T> = Vec::new();
    for item in found {
        let this = candidate(&item).fingertip;
        let overlaps = |other: &T| {
            let other = candidate(other).fingertip;
            (this.centre - other.centre).length() < SEPARATION_RADII * this.radius.max(other.radius)
        };
        if !kept.iter().any(overlaps) {
            kept.push(item);
        }
    }
    kept
}
