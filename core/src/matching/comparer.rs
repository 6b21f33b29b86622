//! What it takes to compare a model's templates, which is none of its weights.

use serde::{Deserialize, Serialize};

use super::verdict::{bonferroni_correction, likeness};
use super::{Alignment, Calibration, Comparison, MATCHER_VERSION, Threshold};
use crate::fusion::fused;
use crate::{Error, ModelId, Result, Template};

/// What a model decides by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// The evidence of the aligned cells.
    Cells,
    /// The cosine of the embeddings.
    Cosine,
}

/// The matcher of one model's templates: its identity, its measure and its score scale.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparer {
    model: ModelId,
    measure: Measure,
    calibration: Calibration,
}

impl Comparer {
    /// Refuses a calibration that was fitted to a version of the matcher that this one lacks.
    #[doc(hidden)]
    pub fn new(model: ModelId, measure: Measure, calibration: Calibration) -> Result<Self> {
        let fitted_to = calibration.matcher_version();
        if measure == Measure::Cells && !(1..=MATCHER_VERSION).contains(&fitted_to) {
            return Err(Error::InvalidModel(format!(
                "its score scale is for version {fitted_to} of the matcher, and this is version {MATCHER_VERSION}; upgrade Ridgeprint, or run `ridgeprint calibrate` on it"
            )));
        }
        Ok(Self { model, measure, calibration })
    }

    /// The model whose templates this compares.
    pub fn model(&self) -> ModelId {
        self.model
    }

    pub(super) fn calibration(&self) -> &Calibration {
        &self.calibration
    }

    /// Whether the model has a score scale. Without one, every score is 0.
    pub fn is_calibrated(&self) -> bool {
        self.calibration.is_known()
    }

    /// For those who keep only embeddings: the cosine that impostors' full prints reach as seldom as they
    /// reach `threshold`. It is over 1 if no cosine is so sure, and `None` if the model has no such scale.
    pub fn cosine_threshold(&self, threshold: Threshold) -> Option<f32> {
        let curve = match self.measure {
            Measure::Cells => self.calibration.cosines()?,
            Measure::Cosine => self.calibration.curve(),
        };
        curve.similarity(threshold.score())
    }

    /// Decides whether two templates are of one finger. Their order makes no difference.
    pub fn compare(&self, a: &Template, b: &Template, threshold: Threshold) -> Result<Comparison> {
        let comparison = self.decide(a, b, threshold)?;
        if a.is_comparable_with(b) { Ok(comparison) } else { Err(Error::NoMinutiae) }
    }

    /// The same, where a record scores 0 against a template that has no minutiae.
    fn decide(&self, a: &Template, b: &Template, threshold: Threshold) -> Result<Comparison> {
        a.check_model(self.model)?;
        b.check_model(self.model)?;
        let (score, cosine) = fused(a, b, |a, b| self.score(a, b));
        Ok(Comparison { is_match: score >= threshold.score(), score, cosine })
    }

    /// Of one finger against another.
    fn score(&self, a: &Template, b: &Template) -> f32 {
        if a.is_record() || b.is_record() {
            return crate::minutiae::matching::score(a, b);
        }
        let (matcher, curve) = self.calibration.for_pair(a, b);
        curve.score(match self.measure {
            Measure::Cells => matcher.similarity(a, b),
            Measure::Cosine => a.cosine(b),
        })
    }

    /// The alignment that gives two templates their score. `None` if one has no cells.
    #[doc(hidden)]
    pub fn align<'a>(&self, a: &'a Template, b: &'a Template) -> Option<Alignment<'a>> {
        self.calibration.for_pair(a, b).0.align(a, b)
    }

    /// Compares `probe` with candidates that are each one or more impressions, and gives their
    /// indices, the best first.
    ///
    /// Every impression is another chance for an impostor, so a candidate's best score takes a
    /// Bonferroni correction. So does the threshold, for the `among` candidates searched. Small
    /// impressions that overlap are also tried as one mosaic, which shows no other skin than they do.
    pub fn rank<'a>(
        &self,
        probe: &Template,
        candidates: impl Iterator<Item = impl IntoIterator<Item = &'a Template>>,
        among: usize,
        threshold: Threshold,
    ) -> Result<Vec<(usize, Comparison)>> {
        probe.check_model(self.model)?;
        let (mut ranked, mut all_were_compared) = (Vec::new(), true);
        for (index, impressions) in candidates.enumerate() {
            let impressions: Vec<&Template> = impressions.into_iter().collect();
            all_were_compared &=
                impressions.is_empty() || impressions.iter().any(|other| probe.is_comparable_with(other));
            let mosaic = self.mosaic(&impressions);
            let each = impressions
                .iter()
                .copied()
                .chain(&mosaic)
                .map(|impression| self.decide(probe, impression, threshold));
            let each = each.collect::<Result<Vec<_>>>()?;
            if let Some(best) = each.iter().copied().max_by(likeness) {
                let score = (best.score - bonferroni_correction(impressions.len())).max(0.0);
                let is_match = score >= threshold.among(among).score();
                ranked.push((index, Comparison { is_match, score, ..best }));
            }
        }
        ranked.sort_by(|(_, a), (_, b)| likeness(b, a));
        // To say that nobody matches, everybody must have been tried.
        let is_settled = all_were_compared || ranked.iter().any(|(_, comparison)| comparison.is_match);
        if is_settled { Ok(ranked) } else { Err(Error::NoMinutiae) }
    }
}
