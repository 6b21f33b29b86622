//! Score fusion: one score for two templates, of which either may hold several fingers.
//!
//! Fingers are paired in order, and the pairs' scores are combined by Brown's method, which is Fisher's
//! for correlated tests, so the result is still the share of impostors who would do as well. If a picture
//! showed fewer than four fingers there are several ways to pair them, and the best takes a Bonferroni correction.

use std::f64::consts::LN_10;

use crate::matching::{Region, RigidTransform};
use crate::template::HAND_FINGERS;
use crate::{Comparer, Template};

/// Between the scores of an impostor's fingers. A hand's fingers share their patterns and their light:
/// in real photos it is about 0.3, and up to 0.5 for neighbours.
const CORRELATION: f64 = 0.4;

/// For each of a hand's four places, the index of the template's finger that lies there.
type Layout = [Option<usize>; HAND_FINGERS];

/// Every way in which the fingers of `template` may lie on a hand.
fn layouts(template: &Template) -> impl Iterator<Item = Layout> {
    let shown = u32::from(template.position().shown.max(1));
    (0u8..1 << HAND_FINGERS).filter(move |places| places.count_ones() == shown).map(move |places| {
        std::array::from_fn(|place| {
            let rank = (places & ((1 << place) - 1)).count_ones() as u8;
            template
                .each_finger()
                .position(|finger| finger.position().rank == rank)
                .filter(|_| places >> place & 1 == 1)
        })
    })
}

/// The distinct ways to pair the fingers of `a` with those of `b`, each from left to right.
fn pairings(a: &Template, b: &Template) -> Vec<Vec<(usize, usize)>> {
    let paired =
        |ours: Layout, theirs: Layout| ours.into_iter().zip(theirs).filter_map(|(a, b)| a.zip(b)).collect();
    let mut all: Vec<Vec<_>> =
        layouts(a).flat_map(|ours| layouts(b).map(move |theirs| paired(ours, theirs))).collect();
    all.retain(|pairs| !pairs.is_empty());
    all.sort();
    all.dedup();
    all
}

/// The score of the chance that an impostor's fingers sum to as much as these. That sum has about a
/// gamma distribution, whose shape is taken as 2: no number of fingers gives more.
fn brown(scores: &[f32]) -> f64 {
    let sum: f64 = scores.iter().copied().map(f64::from).sum();
    if scores.len() == 1 {
        return sum;
    }
    let discounted = sum / (1.0 + (scores.len() - 1) as f64 * CORRELATION);
    discounted - 10.0 * libm::log10(1.0 + discounted * LN_10 / 10.0)
}

/// The fused score, and the mean cosine of the fingers that gave it. `score` compares two fingers.
pub fn fused(a: &Template, b: &Template, score: impl Fn(&Template, &Template) -> f32) -> (f32, f32) {
    if a.finger_count() + b.finger_count() == 2 {
        return (score(a, b), a.cosine(b));
    }
    let [ours, theirs] = [a, b].map(|template| template.each_finger().collect::<Vec<_>>());
    let (pairings, mut scores) = (pairings(a, b), [[None; HAND_FINGERS]; HAND_FINGERS]);
    let results = pairings.iter().map(|pairs| {
        let each = pairs.iter().map(|&(i, j)| *scores[i][j].get_or_insert_with(|| score(ours[i], theirs[j])));
        let cosines: f32 = pairs.iter().map(|&(i, j)| ours[i].cosine(theirs[j])).sum();
        (brown(&each.collect::<Vec<_>>()), cosines / pairs.len() as f32)
    });
    let Some((best, cosine)) = results.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))) else {
        return (0.0, a.cosine(b));
    };
    ((best - 10.0 * libm::log10(pairings.len() as f64)).max(0.0) as f32, cosine)
}

impl Comparer {
    /// The [regions](crate::matching::Alignment::regions) of the two fingers that agree best. An analysis
    /// pictures only a hand's clearest finger, so those of any other are not placed.
    #[doc(hidden)]
    pub fn regions(
        &self,
        [a, b]: [&Template; 2],
        second_poses: [Option<RigidTransform>; 2],
    ) -> (Vec<Region>, bool) {
        let [ours, theirs] = [a, b].map(|template| template.each_finger().collect::<Vec<_>>());
        let pairs = pairings(a, b).into_iter().flatten();
        let alignments = pairs.filter_map(|(i, j)| Some((self.align(ours[i], theirs[j])?, i + j == 0)));
        let best = alignments.max_by(|a, b| a.0.evidence.total_cmp(&b.0.evidence));
        best.map_or_else(Default::default, |(alignment, are_pictured)| {
            let (regions, placed) = alignment.regions(second_poses);
            (regions, placed && are_pictured)
        })
    }
}
