//! What is kept of a person, and the rules for accepting it.

use crate::{Comparer, Error, Result, Template, Threshold};

/// The most impressions of one finger.
pub(crate) const MAX_TOUCHES: usize = 10;
/// Real readers often give 10 to 30, and such prints still match.
const MIN_QUALITY: u8 = 10;
/// One impostor in 100. At the usual 40, a tenth of genuine pairs would be turned away.
const LINKING_SCORE: f32 = 20.0;

/// One or more impressions of one finger.
#[derive(Clone, Debug, PartialEq)]
pub struct Finger {
    impressions: Vec<Template>,
}

impl Finger {
    /// Accepts 1 to 10 `touches` if each is good enough, and if they are linked, directly or
    /// through one another: touches of a finger's two sides may share no skin. Repeats are dropped,
    /// because each stored impression lowers the scores.
    pub fn enrol(comparer: &Comparer, touches: Vec<Template>) -> Result<Self> {
        let Self { impressions: touches } = Self::stored(touches)?;
        for (touch, template) in touches.iter().enumerate() {
            template.check_model(comparer.model())?;
            if template.quality() < MIN_QUALITY {
                return Err(Error::PoorQuality { touch, quality: template.quality(), needed: MIN_QUALITY });
            }
        }
        if let Some(touch) = odd_one_out(&linked_groups(comparer, &touches)?) {
            return Err(Error::DifferentFingers { touch });
        }
        let mut impressions = Vec::new();
        for touch in touches {
            if !impressions.contains(&touch) {
                impressions.push(touch);
            }
        }
        Ok(Self { impressions })
    }

    /// A finger as a store holds it. The rules were applied when it was enrolled.
    pub fn stored(impressions: Vec<Template>) -> Result<Self> {
        match impressions.len() {
            1..=MAX_TOUCHES => Ok(Self { impressions }),
            given => Err(Error::TouchCount { given, most: MAX_TOUCHES }),
        }
    }

    /// Its templates.
    pub fn impressions(&self) -> &[Template] {
        &self.impressions
    }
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

/// A person's fingers. A probe is scored by [its best impression](Comparer::rank) among them all.
#[derive(Clone, Debug, PartialEq)]
pub struct Enrolment {
    fingers: Vec<Finger>,
}

impl Enrolment {
    /// The same person with one more finger.
    pub fn with(mut self, finger: Finger) -> Self {
        self.fingers.push(finger);
        self
    }

    /// The fingers, in the order of their enrolment. There is at least one.
    pub fn fingers(&self) -> &[Finger] {
        &self.fingers
    }

    /// Every impression of every finger.
    pub fn impressions(&self) -> impl Iterator<Item = &Template> {
        self.fingers.iter().flat_map(Finger::impressions)
    }
}

impl From<Finger> for Enrolment {
    fn from(finger: Finger) -> Self {
        Self { fingers: vec![finger] }
    }
}

/// One impression of one finger, as a gallery holds it.
impl From<Template> for Enrolment {
    fn from(template: Template) -> Self {
        Finger { impressions: vec![template] }.into()
    }
}
