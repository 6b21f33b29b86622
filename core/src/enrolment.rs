//! What is kept of a person: up to ten named fingers.

use crate::matching::bonferroni_correction;
use crate::{Comparer, Comparison, Error, Finger, ModelId, Result, Template, Threshold, renewal};

/// The most fingers, or hands, of one person.
pub(crate) const MAX_FINGERS: usize = 10;

/// A person's fingers, each under a name of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Enrolment {
    fingers: Vec<Finger>,
}

impl Enrolment {
    /// A person with 1 to 10 `fingers`, no two of one name.
    pub fn of(fingers: Vec<Finger>) -> Result<Self> {
        let mut fingers = fingers.into_iter();
        let first = Self::from(fingers.next().ok_or(Error::FingerCount { most: MAX_FINGERS })?);
        fingers.try_fold(first, |person, finger| match person.finger(finger.name()) {
            Some(_) => Err(Error::FingerTaken(finger.name().into())),
            None => person.with(finger),
        })
    }

    /// What to enrol of some `prints`, each with the fingers that it holds. A print of several fingers,
    /// such as a ten-print card, is taken as it is. Otherwise they are the touches of one finger, which
    /// must pass [the rules](Finger::enrol), and is called `name` or else what the first print calls it.
    pub fn enrol(comparer: &Comparer, mut prints: Vec<Self>, name: Option<&str>) -> Result<Self> {
        if prints.iter().any(|print| print.fingers.len() > 1) {
            let is_alone = prints.len() == 1 && name.is_none();
            return prints.pop().filter(|_| is_alone).ok_or(Error::CardNotAlone);
        }
        let finger = Finger::enrol(comparer, prints.iter().flat_map(Self::impressions).cloned().collect())?;
        Ok(finger.named(name.unwrap_or(prints[0].fingers[0].name()))?.into())
    }

    /// The same person with `finger`, in place of any of that name.
    pub fn with(mut self, finger: Finger) -> Result<Self> {
        match self.fingers.iter().position(|own| own.name() == finger.name()) {
            Some(place) => self.fingers[place] = finger,
            None if self.fingers.len() < MAX_FINGERS => self.fingers.push(finger),
            None => return Err(Error::FingerCount { most: MAX_FINGERS }),
        }
        Ok(self)
    }

    /// The same person without the finger of this `name`. `None` if that was their last.
    pub fn without(mut self, name: &str) -> Result<Option<Self>> {
        self.finger(name).ok_or_else(|| Error::UnknownFinger(name.into()))?;
        self.fingers.retain(|finger| finger.name() != name);
        Ok((!self.fingers.is_empty()).then_some(self))
    }

    /// The fingers, in the order of their enrolment. There is at least one.
    pub fn fingers(&self) -> &[Finger] {
        &self.fingers
    }

    /// The finger of this `name`.
    pub fn finger(&self, name: &str) -> Option<&Finger> {
        self.fingers.iter().find(|finger| finger.name() == name)
    }

    /// Every impression of every finger.
    pub fn impressions(&self) -> impl Iterator<Item = &Template> {
        self.fingers.iter().flat_map(Finger::impressions)
    }

    /// Whether any impression is not yet a full template of `model`.
    #[doc(hidden)]
    pub fn is_renewable(&self, model: ModelId) -> bool {
        self.impressions().any(|stored| renewal::is_due(std::slice::from_ref(stored), model))
    }

    /// Decides whether `probe` is any of these fingers. Each is [scored by its best
    /// impression](Comparer::rank), and the best of them takes a Bonferroni correction for their number.
    pub fn verify(&self, comparer: &Comparer, probe: &Template, threshold: Threshold) -> Result<Comparison> {
        Ok(self.best_finger(comparer, probe, threshold)?.1)
    }

    /// The finger that is most like `probe`, and the person's verdict.
    pub(crate) fn best_finger(
        &self,
        comparer: &Comparer,
        probe: &Template,
        threshold: Threshold,
    ) -> Result<(&Finger, Comparison)> {
        let (place, best) =
            comparer.rank(probe, self.fingers.iter().map(Finger::impressions), 1, threshold)?[0];
        let score = (best.score - bonferroni_correction(self.fingers.len())).max(0.0);
        Ok((&self.fingers[place], Comparison { is_match: score >= threshold.score(), score, ..best }))
    }
}

impl From<Finger> for Enrolment {
    fn from(finger: Finger) -> Self {
        Self { fingers: vec![finger] }
    }
}

/// One impression of one finger with the default name.
impl From<Template> for Enrolment {
    fn from(template: Template) -> Self {
        Finger::from(template).into()
    }
}
