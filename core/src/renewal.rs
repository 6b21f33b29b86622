//! Template update: moving an enrolled finger to the current model, or from a minutiae record to
//! full templates, with the touches that verify it.
//!
//! One touch may show less skin than the enrolment did. So the new impressions gather beside the
//! outdated ones, which go only when the new are as many and have verified their owner alone.

use std::iter::once;

use crate::finger::MAX_TOUCHES;
use crate::template::Source;
use crate::{Comparer, Finger, ModelId, Template, Threshold};

/// An impostor's touch would stay for good, so it must be ten times as unlikely as a false match.
const CONFIDENCE_MARGIN: f32 = 10.0;
const FEWEST_TO_STAND_ALONE: usize = 3;

/// Whether a match with this `score`, `among` so many people, may change what is stored. A lenient
/// `threshold` does not lower the bar.
pub fn is_confident(score: f32, threshold: Threshold, among: usize) -> bool {
    let needed = |threshold: Threshold| threshold.among(among).score() + CONFIDENCE_MARGIN;
    score >= needed(threshold).max(needed(Threshold::default()))
}

fn is_current(impression: &Template, model: ModelId) -> bool {
    impression.model() == model && !impression.is_record()
}

/// Whether a finger has no full template of `model` yet.
pub fn is_due(impressions: &[Template], model: ModelId) -> bool {
    !impressions.iter().any(|impression| is_current(impression, model))
}

/// A finger's impressions after `touch`, which is of `comparer`'s model, has matched them
/// [confidently](is_confident). `None` if they stay as they are.
pub fn renewed(comparer: &Comparer, impressions: &[Template], touch: &Template) -> Option<Vec<Template>> {
    let model = comparer.model();
    let (current, outdated): (Vec<_>, Vec<_>) =
        impressions.iter().cloned().partition(|impression| is_current(impression, model));
    // A photo must not displace a reader's prints, nor one finger a hand.
    let kind = |template: &Template| {
        let source = if template.is_record() { Source::Contact } else { template.source() };
        (source, template.finger_count())
    };
    let is_useful = outdated.iter().any(|impression| kind(impression) == kind(touch))
        && is_current(touch, model)
        && !current.contains(touch);
    if !is_useful || !comparer.is_calibrated() {
        return None;
    }
    let gathered = once(touch).chain(&current).take(MAX_TOUCHES).cloned().collect();
    let gathered = Finger::enrol(comparer, gathered).ok()?.impressions().to_vec();

    let verdict = comparer.rank(touch, once(&current), 1, Threshold::default()).ok()?;
    let verifies_alone = verdict.iter().any(|(_, comparison)| comparison.is_match);
    if verifies_alone && gathered.len() >= outdated.len().clamp(FEWEST_TO_STAND_ALONE, MAX_TOUCHES) {
        return Some(gathered);
    }
    let all = [gathered, outdated].concat();
    (all.iter().filter(|impression| impression.model() == model).count() <= MAX_TOUCHES).then_some(all)
}
