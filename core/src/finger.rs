//! One finger of a person, and the rules for accepting its touches.

use crate::template::Source;
use crate::{Comparer, Error, ModelId, Result, Template, Threshold};

/// The most impressions of one finger.
pub(crate) const MAX_TOUCHES: usize = 10;
/// The longest name, in bytes of UTF-8.
pub(crate) const MAX_NAME_BYTES: usize = 64;
/// Below this a touch adds little but a Bonferroni correction.
const LEAST_QUALITY: u8 = 10;
/// What the qualities of a finger's touches must add up to. Enrolments below it reject their owners several
/// times as often as those above, as `bench/enrolment.ts` measures.
const LEAST_TOTAL_QUALITY: u32 = 50;
/// The same for the first model, whose qualities run lower. Photos and records, for which it has not been
/// measured, are given this too.
const LENIENT_TOTAL_QUALITY: u32 = 30;
/// One impostor in 100. At the usual 40, touches that share little skin would be turned away.
const LINKING_SCORE: f32 = 20.0;

/// One or more impressions of one finger, or of one hand, under a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Finger {
    name: String,
    impressions: Vec<Template>,
}

impl Finger {
    /// The name of a finger that was given none.
    pub const DEFAULT_NAME: &str = "default";

    /// Accepts 1 to 10 `touches` if they are good enough, each and together, and if they are linked,
    /// directly or through one another: touches of a finger's two sides may share no skin. Repeats are
    /// dropped, because each stored impression lowers the scores.
    pub fn enrol(comparer: &Comparer, touches: Vec<Template>) -> Result<Self> {
        let Self { name, impressions: touches } = Self::stored(touches)?;
        for (touch, template) in touches.iter().enumerate() {
            template.check_model(comparer.model())?;
            if template.quality() < LEAST_QUALITY {
                return Err(Error::PoorQuality { touch, quality: template.quality(), needed: LEAST_QUALITY });
            }
        }
        let mut impressions = Vec::new();
        for touch in &touches {
            if !impressions.contains(touch) {
                impressions.push(touch.clone());
            }
        }
        let total =
            impressions.iter().flat_map(Template::each_finger).map(|one| u32::from(one.quality())).sum();
        let is_strict = comparer.model() != ModelId::FIRST
            && touches.iter().all(|touch| touch.source() == Source::Contact);
        let needed = if is_strict { LEAST_TOTAL_QUALITY } else { LENIENT_TOTAL_QUALITY };
        if total < needed {
            let touch = (0..touches.len()).min_by_key(|&touch| touches[touch].quality()).unwrap_or(0);
            return Err(Error::PoorEnrolment { touch, total, needed });
        }
        if let Some(touch) = odd_one_out(&linked_groups(comparer, &touches)?) {
            return Err(Error::DifferentFingers { touch });
        }
        Ok(Self { name, impressions })
    }

    /// A finger as a store holds it. The rules were applied when it was enrolled.
    pub fn stored(impressions: Vec<Template>) -> Result<Self> {
        Self::check_touch_count(impressions.len())?;
        Ok(Self { name: Self::DEFAULT_NAME.into(), impressions })
    }

    /// Refuses a number of touches that cannot be enrolled, before any of them is extracted.
    pub fn check_touch_count(given: usize) -> Result<()> {
        match given {
            1..=MAX_TOUCHES => Ok(()),
            _ => Err(Error::TouchCount { given, most: MAX_TOUCHES }),
        }
    }

    /// The same under another name, such as `right-index`.
    pub fn named(self, name: &str) -> Result<Self> {
        check_finger_name(name)?;
        Ok(Self { name: name.into(), ..self })
    }

    /// What tells it from its owner's other fingers.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its templates.
    pub fn impressions(&self) -> &[Template] {
        &self.impressions
    }
}

impl From<Template> for Finger {
    fn from(template: Template) -> Self {
        Self { name: Self::DEFAULT_NAME.into(), impressions: vec![template] }
    }
}

/// Refuses a name that a finger cannot have.
pub fn check_finger_name(name: &str) -> Result<()> {
    let is_valid = (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control);
    if is_valid { Ok(()) } else { Err(Error::InvalidFingerName { most: MAX_NAME_BYTES }) }
}

/// For each touch, a label of its connected component among the pairs that reach [`LINKING_SCORE`].
fn linked_groups(comparer: &Comparer, touches: &[Template]) -> Result<Vec<usize>> {
    let threshold = Threshold::new(LINKING_SCORE)?;
    let mut groups: Vec<usize> = (0..touches.len()).collect();
    for later in 0..touches.len() {
        for earlier in 0..later {
            let (from, to) = (groups[later], groups[earlier]);
            if from != to && comparer.compare(&touches[earlier], &touches[later], threshold)?.is_match {
                groups.iter_mut().filter(|group| **group == from).for_each(|group| *group = to);
            }
        }
    }
    Ok(groups)
}

/// The touch to capture again, if there are several groups: the latest of those in the smallest.
fn odd_one_out(groups: &[usize]) -> Option<usize> {
    let group_len = |touch: &usize| groups.iter().filter(|&&group| group == groups[*touch]).count();
    (0..groups.len()).rev().min_by_key(group_len).filter(|touch| group_len(touch) < groups.len())
}
