//! Comparing a standard record with a print, or with another record, by their minutiae.
//!
//! Minutiae with like neighbourhoods seed a pairing, which grows along the skin's stretch. A small
//! score model then weighs each minutia, paired or not. Lengths are in pixels at 500 dpi.

mod evidence;
mod minutia_set;
mod neighbourhood;
mod pairing;
mod score_model;
mod tuning;

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::Template;
use crate::matching::{Curve, bonferroni_correction};
pub use evidence::{Evidence, FEATURES, Features, ROLES};
pub use minutia_set::MinutiaSet;
pub use score_model::{HIDDEN, Perceptron, ScoreModel};

/// How one kind of pair is scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// From the evidence to a similarity.
    pub score_model: ScoreModel,
    /// From that to a score.
    pub knots: Curve,
}

/// What `ridgeprint calibrate-records` fits. It serves every model, since minutiae mean the same in all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scales {
    /// For an image's template against a record.
    pub with_image: Scale,
    /// For two records.
    pub with_record: Scale,
}

static SCALES: LazyLock<Scales> = LazyLock::new(|| {
    serde_json::from_str(include_str!("scales.json")).expect("the shipped scales are valid")
});

/// The score of two fingers, of which at least one is a record. Of several views the best counts,
/// less a Bonferroni correction.
pub(crate) fn score(a: &Template, b: &Template) -> f32 {
    let scale = if a.is_record() && b.is_record() { &SCALES.with_record } else { &SCALES.with_image };
    // Pairing is not symmetric: an image comes first, and two records come in a fixed order.
    let [a, b] = if (a.is_record(), a.minutiae()) > (b.is_record(), b.minutiae()) { [b, a] } else { [a, b] };
    let [a, b] = [a, b].map(MinutiaSet::all_of);
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| Evidence::of(a, b)));
    let best = pairs.map(|evidence| scale.score_model.similarity(&evidence)).fold(f32::MIN, f32::max);
    (scale.knots.score(best) - bonferroni_correction(a.len() * b.len())).max(0.0)
}
