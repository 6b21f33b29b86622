//! The best way to lay two prints on each other, which gives both the score and its explanation.

use serde::Serialize;

use super::tuning::NEUTRAL_SIMILARITY;
use super::{Correspondence, RigidTransform, cell_evidence, register};
use crate::geometry::Point;
use crate::template::{Cell, Template};

/// The registration of one view of each template.
pub struct Alignment<'a> {
    /// The view of each template: 0 for its likeliest pose, and 1 for its second hypothesis.
    pub views: [usize; 2],
    /// How strongly the paired cells say that the prints are of one finger.
    pub evidence: f32,
    cells: [&'a [Cell]; 2],
    /// Whether `pairs` run from the second template to the first.
    swapped: bool,
    pairs: Vec<Correspondence>,
}

/// A patch of skin that two prints agree on, in the pixels of each one's aligned picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Region {
    /// Its middle in the first print.
    pub a: Point,
    /// Its middle in the second.
    pub b: Point,
    /// See [`Cell::similarity`].
    pub similarity: f32,
}

impl<'a> Alignment<'a> {
    /// The one with the most evidence among all pairs of views. `None` if a template has no cells.
    pub fn best(a: &'a Template, b: &'a Template) -> Option<Self> {
        let with_each_of_b =
            |(i, a): (usize, _)| b.views().enumerate().map(move |(j, b)| Self::of([i, j], [a, b]));
        a.views().enumerate().flat_map(with_each_of_b).max_by(|a, b| a.evidence.total_cmp(&b.evidence))
    }

    fn of(views: [usize; 2], cells @ [a, b]: [&'a [Cell]; 2]) -> Self {
        // Registration is not symmetric, so the pair is put in a canonical order.
        let swapped = (a.len(), a) > (b.len(), b);
        let (from, to) = if swapped { (b, a) } else { (a, b) };
        let pairs = register(from, to);
        Self { views, evidence: cell_evidence(from, to, &pairs), cells, swapped, pairs }
    }

    /// The patches that count in favour of a match, and whether they are placed in the pictures of
    /// the likeliest poses. That takes, for a second view, the transform among `second_poses` that
    /// extraction found; a template does not hold it. Without, places stay in that view's own pixels.
    pub fn regions(&self, second_poses: [Option<RigidTransform>; 2]) -> (Vec<Region>, bool) {
        let transforms = [0, 1].map(|print| second_poses[print].filter(|_| self.views[print] == 1));
        let pixel = |print: usize, cell: usize| {
            let pixel = self.cells[print][cell].pixel();
            transforms[print].map_or(pixel, |transform| transform.apply(pixel))
        };
        let regions = self.pairs.iter().filter(|pair| pair.similarity > NEUTRAL_SIMILARITY).map(|pair| {
            let (a, b) = if self.swapped { (pair.to, pair.from) } else { (pair.from, pair.to) };
            Region { a: pixel(0, a), b: pixel(1, b), similarity: pair.similarity }
        });
        (regions.collect(), (0..2).all(|print| self.views[print] == 0 || transforms[print].is_some()))
    }
}

/// The evidence of two templates' best alignment.
pub fn similarity(a: &Template, b: &Template) -> f32 {
    Alignment::best(a, b).map_or(f32::MIN, |alignment| alignment.evidence)
}
