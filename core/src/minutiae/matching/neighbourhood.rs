//! Nearest-neighbour structures: a minutia's surroundings in its own frame, which no rotation changes.

use fearless_simd::{Level, dispatch};

use super::minutia_set::Landmark;
use super::tuning::{NEIGHBOUR_CONCENTRATION, NEIGHBOUR_SLACK, NEIGHBOUR_SLACK_RATE};
use crate::geometry::{Point, at_least};

const NEIGHBOURS: usize = 8;
/// Where the neighbours that a print lacks are put. They have no direction, so they are like nothing.
const NOWHERE: f32 = 1e4;

/// The nearest minutiae, the nearest first, side by side so that comparing runs on vectors.
#[derive(Clone, Copy)]
pub struct Neighbourhood {
    xs: [f32; NEIGHBOURS],
    ys: [f32; NEIGHBOURS],
    cosines: [f32; NEIGHBOURS],
    sines: [f32; NEIGHBOURS],
    /// The inverse square of how far each may be displaced.
    strictness: [f32; NEIGHBOURS],
}

impl Neighbourhood {
    pub fn all(landmarks: &[Landmark]) -> Vec<Self> {
        let mut others = Vec::with_capacity(landmarks.len());
        let of_landmark = |(index, landmark): (usize, &Landmark)| {
            let square = |other: &Landmark| {
                (other.position - landmark.position).dot(other.position - landmark.position) as u32
            };
            others.clear();
            others.extend(
                (0..landmarks.len())
                    .filter(|&at| at != index)
                    .map(|at| square(&landmarks[at]) << 8 | at as u32),
            );
            others.sort_unstable();
            Self::new(landmark, others.iter().map(|&key| &landmarks[usize::from(key as u8)]))
        };
        landmarks.iter().enumerate().map(of_landmark).collect()
    }

    fn new<'a>(centre: &Landmark, nearest: impl Iterator<Item = &'a Landmark>) -> Self {
        let [xs, ys, cosines, sines, strictness] =
            [NOWHERE, NOWHERE, 0.0, 0.0, 0.0].map(|value| [value; NEIGHBOURS]);
        let mut all = Self { xs, ys, cosines, sines, strictness };
        for (at, other) in nearest.take(NEIGHBOURS).enumerate() {
            let offset = (other.position - centre.position).rotated_back(centre.direction);
            Point { x: all.xs[at], y: all.ys[at] } = offset;
            Point { x: all.cosines[at], y: all.sines[at] } = other.direction.rotated_back(centre.direction);
            all.strictness[at] = (NEIGHBOUR_SLACK + NEIGHBOUR_SLACK_RATE * offset.length()).powi(-2);
        }
        all
    }

    /// The distance to the nearest.
    pub fn clearance(&self) -> f32 {
        self.offset(0).length()
    }

    fn offset(&self, at: usize) -> Point {
        Point::new(self.xs[at], self.ys[at])
    }

    /// For each of these neighbours, how like it neighbour `theirs` of `other` is: at most 1.
    #[inline(always)]
    fn likeness(&self, other: &Self, theirs: usize) -> [f32; NEIGHBOURS] {
        std::array::from_fn(|at| {
            let (x, y) = (self.xs[at] - other.xs[theirs], self.ys[at] - other.ys[theirs]);
            let cosine = self.cosines[at] * other.cosines[theirs] + self.sines[at] * other.sines[theirs];
            1.0 - (x * x + y * y) * self.strictness[at] - NEIGHBOUR_CONCENTRATION * (1.0 - cosine)
        })
    }

    /// About how many neighbours each of `a` shares with each of `b`, row by row.
    pub fn similarities(a: &[Self], b: &[Self]) -> Vec<f32> {
        let mut all = Vec::with_capacity(a.len() * b.len());
        dispatch!(Level::new(), _ => for a in a {
            for b in b {
                let mut best = [0.0; NEIGHBOURS];
                for theirs in 0..NEIGHBOURS {
                    let likeness = a.likeness(b, theirs);
                    best = std::array::from_fn(|at| at_least(likeness[at], best[at]));
                }
                all.push(best.iter().sum());
            }
        });
        all
    }

    /// The rotation that best lays the shared neighbours on each other, beyond that of the two frames.
    pub fn rotation_to(&self, other: &Self) -> Point {
        // The centres' own directions count as one neighbour at a usual distance.
        let mut sum = Point::new(1500.0, 0.0);
        for theirs in 0..NEIGHBOURS {
            for (at, likeness) in self.likeness(other, theirs).into_iter().enumerate() {
                sum += other.offset(theirs).rotated_back(self.offset(at)) * at_least(likeness, 0.0);
            }
        }
        sum * sum.length().recip()
    }
}
