//! What it takes to compare a model's templates, which is none of its weights.

use serde::{Deserialize, Serialize};

use super::verdict::bonferroni_correction;
use super::{Calibration, Comparison, MATCHER_VERSION, Threshold, similarity};
use crate::{Error, ModelId, Result, Template};

/// What a model decides by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// The evidence of the aligned cells.
    Cells,
    /// The cosine of the embeddings.
    Cosine,
}

impl Measure {
    /// How alike two templates of one model are, before calibration. It is symmetric.
    pub fn function(self) -> fn(&Template, &Template) -> f32 {
        match self {
            Self::Cells => similarity,
            Self::Cosine => Template::cosine,
        }
    }
}

/// The matcher of one model's templates: its identity, its measure and its score scale.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparer {
    model: ModelId,
    measure: Measure,
    calibration: Calibration,
}

impl Comparer {
    /// Refuses a calibration that was fitted to another version of the matcher.
    #[doc(hidden)]
    pub fn new(model: ModelId, measure: Measure, calibration: Calibration) -> Result<Self> {
        let fitted_to = calibration.matcher_version;
        if measure == Measure::Cells && fitted_to != MATCHER_VERSION {
            return Err(Error::InvalidModel(format!(
                "its score scale is for version {fitted_to} of the matcher, and this is version {MATCHER_VERSION}; run `ridgeprint calibrate` on it"
            )));
        }
        Ok(Self { model, measure, calibration })
    }

    /// The model whose templates this compares.
    pub fn model(&self) -> ModelId {
        self.model
    }

    /// Whether the model has a score scale. Without one, every score is 0.
    pub fn is_calibrated(&self) -> bool {
        self.calibration.is_known()
    }

    /// Decides whether two templates are of one finger. Their order makes no difference.
    pub fn compare(&self, a: &Template, b: &Template, threshold: Threshold) -> Result<Comparison> {
        a.check_model(self.model)?;
        b.check_model(self.model)?;
        let score = self.calibration.score(self.measure.function()(a, b));
        Ok(Comparison { is_match: score >= threshold.score(), score, cosine: a.cosine(b) })
    }

    /// Compares `probe` with candidates that are each one or more impressions, and gives their
    /// indices, the best first.
    ///
    /// Every impression is another chance for an impostor, so a candidate's best score takes a
    /// Bonferroni correction. So does the threshold, for the `among` candidates searched.
    pub fn rank<'a>(
        &self,
        probe: &Template,
        candidates: impl Iterator<Item = impl IntoIterator<Item = &'a Template>>,
        among: usize,
        threshold: Threshold,
    ) -> Result<Vec<(usize, Comparison)>> {
        probe.check_model(self.model)?;
        let order =
            |a: &Comparison, b: &Comparison| a.score.total_cmp(&b.score).then(a.cosine.total_cmp(&b.cosine));
        let mut ranked = Vec::new();
        for (index, impressions) in candidates.enumerate() {
            let each = impressions.into_iter().map(|impression| self.compare(probe, impression, threshold));
            let each = each.collect::<Result<Vec<_>>>()?;
            if let Some(best) = each.iter().copied().max_by(order) {
                let score = (best.score - bonferroni_correction(each.len())).max(0.0);
                let is_match = score >= threshold.among(among).score();
                ranked.push((index, Comparison { is_match, score, ..best }));
            }
        }
        ranked.sort_by(|(_, a), (_, b)| order(b, a));
        Ok(ranked)
    }
}
