//! Slowing down repeated failures. These are the rules; the caller keeps the counts.
//!
//! It must load the counts, call one of these functions and save them in one transaction, before the
//! verdict is shown, so that overlapping calls gain no attempts. They may have changed after an error too.

use serde::{Deserialize, Serialize};

use crate::matching::bonferroni_correction;
use crate::{Error, Hit, Result, Threshold};

const SECOND: f64 = 1000.0;
const FREE_FAILURES: u32 = 5;

/// An exponential back-off, in milliseconds.
struct BackOff {
    first: f64,
    longest: f64,
    forgotten_after: f64,
}

/// For failures to verify a person.
const PERSON: BackOff = BackOff { first: 5.0 * SECOND, longest: 900.0 * SECOND, forgotten_after: KEPT_MS };
/// For failures to identify anybody on a device, where the next in the queue must not be kept long.
const DEVICE: BackOff = BackOff { first: SECOND, longest: 8.0 * SECOND, forgotten_after: 60.0 * SECOND };

/// No count matters for longer than this after its last failure.
pub const KEPT_MS: f64 = 24.0 * 3600.0 * SECOND;

/// The recent failures of one person or one device. Times are in milliseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Failures {
    /// Failures in a row.
    pub count: u32,
    /// When the last of them was.
    pub last_at: f64,
    /// Failed identifications in which this person was the best candidate.
    pub resembled: u32,
    /// When the last of those was.
    pub resembled_at: f64,
}

impl Failures {
    /// Whether there is nothing to keep.
    pub fn is_clear(&self) -> bool {
        self.count == 0 && self.resembled == 0
    }

    /// When the last failure of either kind was.
    pub fn latest(&self) -> f64 {
        self.last_at.max(self.resembled_at)
    }

    fn check(&self, rule: &BackOff, now: f64) -> Result<()> {
        let count = recent(self.count, self.last_at, rule.forgotten_after, now);
        let Some(doublings) = count.checked_sub(FREE_FAILURES) else { return Ok(()) };
        let left = (rule.first * f64::from(1u32 << doublings.min(31))).min(rule.longest)
            - elapsed(self.last_at, now);
        if left > 0.0 { Err(Error::Throttled { retry_after_ms: left.ceil() as u32 }) } else { Ok(()) }
    }

    fn fail(&mut self, rule: &BackOff, now: f64) {
        self.count = recent(self.count, self.last_at, rule.forgotten_after, now).saturating_add(1);
        self.last_at = now;
    }

    fn resemblances(&self, now: f64) -> u32 {
        recent(self.resembled, self.resembled_at, KEPT_MS, now)
    }

    /// The points that identifying this person costs on top of the threshold: a Bonferroni correction
    /// for the attempts beyond the free ones. An impostor's chances then grow only as the logarithm of
    /// their attempts, with no wait that they could inflict on somebody else.
    fn surcharge(&self, now: f64) -> f32 {
        let attempts = self.resemblances(now).saturating_add(1) as usize;
        (bonferroni_correction(attempts) - bonferroni_correction(FREE_FAILURES as usize)).max(0.0)
    }
}

/// Either way, so that correcting a clock that ran ahead does not lock anyone out.
fn elapsed(since: f64, now: f64) -> f64 {
    (now - since).abs()
}

fn recent(count: u32, last_at: f64, forgotten_after: f64, now: f64) -> u32 {
    if elapsed(last_at, now) < forgotten_after { count } else { 0 }
}

/// Counts a verification of `person`, with any of their fingers. It fails if they must wait.
pub fn verify(person: &mut Failures, is_match: bool, now: f64) -> Result<()> {
    person.check(&PERSON, now)?;
    if is_match {
        *person = Failures::default();
    } else {
        person.fail(&PERSON, now);
    }
    Ok(())
}

/// Counts an identification on `device`, and returns the `hits` that may be shown. `people` has the
/// counts of each hit, and `needed` allows for the size of the store. It fails if the device must
/// wait, or the best candidate.
pub fn identify(
    device: &mut Failures,
    people: &mut [Failures],
    mut hits: Vec<Hit>,
    needed: Threshold,
    now: f64,
) -> Result<Vec<Hit>> {
    device.check(&DEVICE, now)?;
    for (Hit { comparison, .. }, person) in hits.iter_mut().zip(&*people) {
        comparison.is_match &= comparison.score >= needed.score() + person.surcharge(now);
    }
    let (Some(best), Some(person)) = (hits.first(), people.first_mut()) else { return Ok(Vec::new()) };
    person.check(&PERSON, now).inspect_err(|_| device.fail(&DEVICE, now))?;
    if best.comparison.is_match {
        (*device, *person) = Default::default();
    } else {
        device.fail(&DEVICE, now);
        (person.resembled, person.resembled_at) = (person.resemblances(now).saturating_add(1), now);
    }
    let is_free = |(hit, person): (Hit, &Failures)| person.check(&PERSON, now).is_ok().then_some(hit);
    Ok(hits.into_iter().zip(&*people).filter_map(is_free).collect())
}
