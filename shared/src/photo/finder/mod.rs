//! The fingertip finder. It looks at the whole picture at two sizes, and then at each fingertip alone.

mod file;
pub mod network;
mod votes;

use std::collections::VecDeque;
use std::ops::Range;

use super::{Fingertip, Grid, Picture, RADII_TO_TIP};
use crate::Result;
use crate::geometry::Point;
use crate::network::IntegerConv;
use crate::template::HAND_FINGERS;
use network::{Layers, channel};
use votes::Votes;
pub use votes::{Candidate, Mask};

/// A thumbnail's area, and the radii that are taken from it, in its own pixels. The network was taught up to 32.
type Overview = (usize, Range<f32>);
/// For a finger that fills the picture, and for a hand that does not.
const OVERVIEWS: [Overview; 2] = [(64 * 64, 6.5..48.0), (160 * 160, 2.5..18.0)];
/// For a hand that is small in a large picture.
const DISTANT_OVERVIEW: Overview = (384 * 384, 3.0..14.0);
/// The share of a pad that is worth a closer look, and the share that makes a fingertip.
const LEAST_HINT: f32 = 0.12;
pub const LEAST_SUPPORT: f32 = 0.35;
/// The support of a pad that is plainly seen.
pub const WHOLE_SUPPORT: f32 = 0.7;
/// The most places that are looked at closely, which bounds the time that a crowd takes.
const MOST_LOOKS: usize = 20;
/// Where the next finger's pad is sought, in radii from this one's: lower down, and then level.
const NEIGHBOURS: [Point; 4] =
    [Point::new(-1.95, 1.2), Point::new(1.95, 1.2), Point::new(-1.95, -0.2), Point::new(1.95, -0.2)];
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
pub struct Survey {
    /// The fingertips, from either side, the best supported first. One may be seen in two thumbnails.
    hints: Vec<Candidate>,
    /// The share of the picture that a hand covers.
    pub skin_share: f32,
    /// Where that hand is.
    pub skin: Mask,
}

impl Survey {
    /// Each fingertip once.
    pub fn candidates(&self) -> Vec<Candidate> {
        distinct(self.hints.clone(), LEAST_HINT, |candidate| candidate)
    }
}

/// A fingertip seen upright and alone.
pub struct CloseUp {
    /// Its pose, which is more exact than a survey's.
    pub candidate: Candidate,
    /// From the finger's end to its first crease.
    pub mask: Mask,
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

    /// Finds the fingertips in `picture`, at any angle.
    pub fn survey(&self, picture: &Picture) -> Survey {
        let [near, far] = OVERVIEWS.map(|overview| self.survey_of(picture, overview));
        let mut hints = [near.hints, far.hints].concat();
        hints.sort_by(|a, b| b.support().total_cmp(&a.support()));
        Survey { hints, skin_share: near.skin_share.max(far.skin_share), skin: far.skin }
    }

    /// Finds those that are too small for a [`survey`](Self::survey), at five times its cost.
    pub fn distant_survey(&self, picture: &Picture) -> Survey {
        self.survey_of(picture, DISTANT_OVERVIEW)
    }

    fn survey_of(&self, picture: &Picture, (area, radii): Overview) -> Survey {
        let votes = self.votes(picture, picture.overview(area));
        let mut found = votes.candidates();
        found.retain(|found| radii.contains(&(found.fingertip.radius / votes.grid.step.x)));
        Survey {
            hints: distinct(found, LEAST_HINT, |candidate| candidate),
            skin_share: votes.skin_share(),
            skin: votes.mask(|vote| vote[channel::SKIN]),
        }
    }

    /// Looks closely at each fingertip of a `survey`, and beside each for one that the survey missed,
    /// until the hand is whole.
    pub fn close_ups(&self, picture: &Picture, survey: &Survey) -> Vec<CloseUp> {
        let mut guesses: VecDeque<Fingertip> = survey.hints.iter().map(|found| found.fingertip).collect();
        let (mut found, mut looks) = (Vec::<CloseUp>::new(), 0);
        while looks < MOST_LOOKS
            && let Some(guess) = guesses.pop_front()
        {
            let is_known = |place| found.iter().any(|known| is_on(&known.candidate.fingertip, place));
            let is_alongside = |known: &&CloseUp| {
                known.candidate.pad > WHOLE_SUPPORT
                    && known.candidate.fingertip.direction.dot(guess.direction) > 0.0
            };
            let is_hinted = survey.hints.iter().any(|hint| hint.fingertip == guess);
            if is_known(guess.centre)
                || !is_hinted && found.iter().filter(is_alongside).count() >= HAND_FINGERS
            {
                continue;
            }
            looks += 1;
            let Some(close_up) = self.settled(picture, guess) else { continue };
            let Candidate { fingertip, pad, back } = close_up.candidate;
            if pad > back && !is_known(fingertip.centre) {
                let neighbours = NEIGHBOURS.map(|radii| fingertip.place(radii));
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
            + libm::logf(seen.radius / guess.radius).abs();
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
        Some(CloseUp { candidate, mask: votes.mask(|vote| vote[channel::PAD].max(vote[channel::BACK])) })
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
