//! Noticing several fingers in one image. Every vote points at the centre of the finger that it lies
//! on, so each finger makes a cluster. Lengths are in the network's input pixels.

use crate::geometry::Point;

/// Votes within this distance agree on a centre.
const AGREEMENT: f32 = 20.0;
/// The centres of two fingers lie at least this far apart: 9 mm.
const SEPARATION: f32 = 90.0;
/// Votes that make a second finger, which cover nearly 10 mm square. The skin beyond a finger's first
/// joint can draw over 30.
const FEWEST_VOTES: usize = 36;
/// A rolled finger has far more skin to draw stray votes from, so the bar rises to one vote in this
/// many, but no further than a finger of a slap reaches.
const ONE_VOTE_IN: usize = 7;
const AMPLE_VOTES: usize = 55;
/// The most votes that are tried as the middle of a cluster, which keeps the time linear.
const MOST_CANDIDATES: usize = 400;

/// Whether the votes' `centres` are those of several fingers.
pub fn are_several(centres: &[Point]) -> bool {
    let within = |a: Point, b: Point, distance: f32| (a - b).dot(a - b) < distance * distance;
    let support =
        |&candidate: &Point| centres.iter().filter(|&&centre| within(centre, candidate, AGREEMENT)).count();
    let candidates = centres.iter().step_by(centres.len().div_ceil(MOST_CANDIDATES).max(1));
    let clusters: Vec<(usize, Point)> =
        candidates.map(|candidate| (support(candidate), *candidate)).collect();
    let Some(&(_, clearest)) = clusters.iter().max_by_key(|(votes, _)| votes) else { return false };
    let enough = (centres.len() / ONE_VOTE_IN).clamp(FEWEST_VOTES, AMPLE_VOTES);
    clusters.iter().any(|&(votes, centre)| votes >= enough && !within(centre, clearest, SEPARATION))
}
