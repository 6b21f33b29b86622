//! The best way to lay two prints on each other, which gives both the score and its explanation.

use serde::Serialize;

use super::registration::register;
use super::tuning::{AGREEING_SIMILARITY, Tuning, VERSIONS};
use super::{Correspondence, Features, RigidTransform, ScoreModel};
use crate::geometry::Point;
use crate::template::{Cell, Template};

/// One version of the registration, and the model that judges its results.
#[derive(Clone, Copy, Debug)]
pub struct Matcher {
    pub(super) tuning: &'static Tuning,
    pub(super) score_model: ScoreModel,
}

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

impl Matcher {
    /// Version 1, which needs no calibration to rank pairs.
    pub const PLAIN: Self = Self { tuning: &VERSIONS[0], score_model: ScoreModel::PLAIN };

    /// Lays the first cells on the second, and gives their pairs and the evidence of those.
    pub fn register(&self, cells: [&[Cell]; 2]) -> (Vec<Correspondence>, f32) {
        let evidence = |pairs: &[Correspondence]| self.score_model.evidence(Features::of(cells, pairs));
        let mut given_up = None;
        let pairs = register(cells, self.tuning, &mut |pairs| {
            given_up = Some(evidence(pairs)).filter(|&evidence| evidence < self.score_model.hopeless);
            given_up.is_some()
        });
        let evidence = given_up.unwrap_or_else(|| evidence(&pairs));
        (pairs, evidence)
    }

    /// The alignment with the most evidence among all pairs of views. `None` if a template has no cells.
    pub fn align<'a>(&self, a: &'a Template, b: &'a Template) -> Option<Alignment<'a>> {
        let align = |(views, cells)| {
            let (ordered, swapped) = in_canonical_order(cells);
            let (pairs, evidence) = self.register(ordered);
            Alignment { views, evidence, cells, swapped, pairs }
        };
        pairs_of_views(a, b).map(align).max_by(|a, b| a.evidence.total_cmp(&b.evidence))
    }

    /// The evidence of two templates' best alignment.
    pub fn similarity(&self, a: &Template, b: &Template) -> f32 {
        self.align(a, b).map_or(f32::MIN, |alignment| alignment.evidence)
    }
}

/// A registration by the latest version, kept so that any [`ScoreModel`] can be tried on it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trace {
    /// After the first pass.
    pub first: Features,
    /// At the end.
    pub last: Features,
}

impl Trace {
    /// One for each pair of the templates' views.
    pub fn all<'a>(a: &'a Template, b: &'a Template) -> impl Iterator<Item = Self> {
        pairs_of_views(a, b).map(|(_, cells)| {
            let ([.., tuning], (cells, _), mut first) =
                (&VERSIONS, in_canonical_order(cells), Features::default());
            let pairs = register(cells, tuning, &mut |pairs| {
                first = Features::of(cells, pairs);
                false
            });
            Self { first, last: Features::of(cells, &pairs) }
        })
    }

    /// What [`Matcher::register`] gives with this `model`.
    pub fn evidence(&self, model: &ScoreModel) -> f32 {
        let first = model.evidence(self.first);
        if first < model.hopeless { first } else { model.evidence(self.last) }
    }
}

fn pairs_of_views<'a>(
    a: &'a Template,
    b: &'a Template,
) -> impl Iterator<Item = ([usize; 2], [&'a [Cell]; 2])> {
    a.views().enumerate().flat_map(|(i, a)| b.views().enumerate().map(move |(j, b)| ([i, j], [a, b])))
}

/// Registration is not symmetric, so the smaller print is laid on the larger. True if that swaps them.
fn in_canonical_order([a, b]: [&[Cell]; 2]) -> ([&[Cell]; 2], bool) {
    if (a.len(), a) > (b.len(), b) { ([b, a], true) } else { ([a, b], false) }
}

impl Alignment<'_> {
    /// The view of each template.
    pub(super) fn cells(&self) -> [&[Cell]; 2] {
        self.cells
    }

    /// Each pair's cell in the first template and in the second, and how firmly it holds them together.
    pub(super) fn ties(&self) -> impl Iterator<Item = ([Cell; 2], f32)> + Clone {
        self.pairs.iter().map(|pair| {
            let indices = if self.swapped { [pair.to, pair.from] } else { [pair.from, pair.to] };
            ([0, 1].map(|print| self.cells[print][indices[print]]), pair.strength())
        })
    }

    /// The patches that count in favour of a match, and whether they are placed in the pictures of
    /// the likeliest poses. That takes, for a second view, the transform among `second_poses` that
    /// extraction found; a template does not hold it. Without, places stay in that view's own pixels.
    pub fn regions(&self, second_poses: [Option<RigidTransform>; 2]) -> (Vec<Region>, bool) {
        let transforms = [0, 1].map(|print| second_poses[print].filter(|_| self.views[print] == 1));
        let pixel = |print: usize, cell: Cell| {
            transforms[print].map_or(cell.pixel(), |pose| pose.apply(cell.pixel()))
        };
        let regions = self.ties().map(|([a, b], _)| Region {
            a: pixel(0, a),
            b: pixel(1, b),
            similarity: a.similarity(&b),
        });
        let regions = regions.filter(|region| region.similarity > AGREEING_SIMILARITY);
        (regions.collect(), (0..2).all(|print| self.views[print] == 0 || transforms[print].is_some()))
    }
}

/// The similarity of two templates by the [plain](Matcher::PLAIN) matcher.
pub fn similarity(a: &Template, b: &Template) -> f32 {
    Matcher::PLAIN.similarity(a, b)
}
