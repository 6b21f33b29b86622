//! A model's score scales. Impostors resemble a small print more easily than a large one, so each
//! pair of classes has a scale of its own.

use serde::{Deserialize, Serialize};

use super::tuning::{CLASS_CELLS, VERSIONS};
use super::{Curve, MATCHER_VERSION, Matcher, ScoreModel};
use crate::Template;
use crate::template::Source;

/// A template's size or kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// What a sensor of about 128 pixels at 500 dpi shows.
    Tiny,
    /// About 160.
    Small,
    /// About 192.
    Medium,
    /// A full print.
    Large,
    /// A fingertip in a photo, of any size.
    Photo,
    /// A standard minutiae record. Its scale is the same for every model, so no calibration holds it.
    Record,
}

impl Class {
    /// The classes of two templates, the lower first.
    pub fn of_pair(a: &Template, b: &Template) -> [Self; 2] {
        Self::sorted([a, b].map(Self::of))
    }

    pub(super) fn of(template: &Template) -> Self {
        match template.source() {
            Source::Contact => Self::by_size(template),
            Source::Photo => Self::Photo,
            Source::Record => Self::Record,
        }
    }

    fn by_size(template: &Template) -> Self {
        let cells = template.views().map(<[_]>::len).max().unwrap_or(0);
        [Self::Tiny, Self::Small, Self::Medium, Self::Large]
            [CLASS_CELLS.partition_point(|&least| least <= cells)]
    }

    fn sorted([a, b]: [Self; 2]) -> [Self; 2] {
        [a.min(b), a.max(b)]
    }
}

/// How the pairs of some classes are scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The lower first. `None` for the scale of every pair that has no other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classes: Option<[Class; 2]>,
    /// From an alignment to a similarity.
    #[serde(flatten)]
    pub score_model: ScoreModel,
    /// From that to a score.
    #[serde(rename = "knots")]
    pub curve: Curve,
}

/// A calibration as a model file holds it, beside the file's other fields. The default is that of
/// a model that has none: everything scores 0, so nothing matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The curve of the plain matcher, or of the cosine, where no scale applies.
    #[serde(rename = "calibration")]
    curve: Curve,
    /// The version of the matcher that `scales` were fitted to; absent for version 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    matcher_version: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scales: Vec<Scale>,
    /// The curve of the cosine of two full prints, where cells give the score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cosines: Option<Curve>,
}

impl From<Curve> for Calibration {
    fn from(curve: Curve) -> Self {
        Self { curve, ..Self::default() }
    }
}

impl Calibration {
    /// The calibration of `scales` that were fitted to today's matcher.
    pub fn of_scales(scales: Vec<Scale>) -> Self {
        Self { matcher_version: Some(MATCHER_VERSION), scales, ..Self::default() }
    }

    /// The same, with a `curve` for those who keep only embeddings.
    pub fn with_cosines(self, curve: Curve) -> Self {
        Self { cosines: Some(curve), ..self }
    }

    pub(super) fn cosines(&self) -> Option<&Curve> {
        self.cosines.as_ref()
    }

    /// Whether a fit stands behind the scores.
    pub fn is_known(&self) -> bool {
        !self.scales.is_empty() || !self.curve.knots().is_empty()
    }

    /// The curve of the pairs that no scale applies to.
    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    /// The version of the matcher that it was fitted to.
    pub fn matcher_version(&self) -> u32 {
        self.matcher_version.unwrap_or(1)
    }

    /// The scale of pairs of these `classes`, if they have one.
    pub fn scale(&self, classes: Option<[Class; 2]>) -> Option<&Scale> {
        self.scales.iter().find(|scale| scale.classes == classes)
    }

    /// What aligns two templates, and what scores their similarity. Photos that have no scale of
    /// their own are scored by their size.
    pub fn for_pair(&self, a: &Template, b: &Template) -> (Matcher, &Curve) {
        let choices = [Some(Class::of_pair(a, b)), Some(Class::sorted([a, b].map(Class::by_size))), None];
        let scale = choices.into_iter().find_map(|classes| self.scale(classes));
        let tuning = VERSIONS.get((self.matcher_version() as usize).wrapping_sub(1));
        match scale.zip(tuning) {
            Some((scale, tuning)) => (Matcher { tuning, score_model: scale.score_model }, &scale.curve),
            None => (Matcher::PLAIN, &self.curve),
        }
    }
}
