//! Searching a vault. Only the page can decrypt its entries, and only asynchronously, so a search
//! takes two steps: [`VaultIndex`] names the entries to decrypt, and [`Decrypted`] ranks them.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use crate::enrolment::MAX_FINGERS;
use crate::index::Index;
use crate::matching::{bonferroni_correction, likeness};
use crate::search::{EVERY_ENTRY, shortlist_len, widened_len};
use crate::template::{Embedding, RECORD_EMBEDDING};
use crate::{
    Comparer, Comparison, Damage, Error, Hit, Result, Template, Threshold, check_finger_name, renewal,
};

/// Refuses `names` that one person's fingers cannot have.
pub fn check_fingers(names: &[String]) -> Result<()> {
    names.iter().try_for_each(|name| check_finger_name(name))?;
    if names.len() <= MAX_FINGERS { Ok(()) } else { Err(Error::FingerCount { most: MAX_FINGERS }) }
}

/// The embeddings of one model's entries, each entry under a serial number.
#[derive(Default)]
pub struct VaultIndex {
    index: Index,
    slots: HashMap<u32, Vec<usize>>,
    vacant: Vec<usize>,
    /// The entries that hold a minutiae record.
    records: BTreeSet<u32>,
}

impl VaultIndex {
    /// Puts in an entry, with an embedding for each finger of each of its impressions.
    pub fn insert(&mut self, serial: u32, embeddings: &[Embedding]) {
        self.remove(serial);
        let slots = embeddings.iter().map(|embedding| {
            let slot = self.vacant.pop().unwrap_or(self.index.slots());
            // A key of zero would mark the slot as vacant.
            self.index.set(slot, u64::from(serial) + 1, embedding);
            slot
        });
        self.slots.insert(serial, slots.collect());
        self.records.extend(embeddings.contains(&RECORD_EMBEDDING).then_some(serial));
    }

    /// Erases an entry's embeddings.
    pub fn remove(&mut self, serial: u32) {
        self.records.remove(&serial);
        for slot in self.slots.remove(&serial).unwrap_or_default() {
            self.index.clear(slot);
            self.vacant.push(slot);
        }
    }

    /// The entries that a search for the `top` best will rank, the nearest first: at once, or
    /// `widened` after those held no match.
    pub fn to_decrypt(&self, probe: &Template, top: usize, widened: bool) -> Vec<u32> {
        let count = if widened { widened_len(top, self.slots.len()) } else { shortlist_len(top) };
        let count = if probe.is_record() { EVERY_ENTRY } else { count };
        let records = self.records.iter().copied().filter(|_| widened);
        distinct(probe.each_finger().flat_map(|finger| self.nearest(finger, count)).chain(records)).collect()
    }

    fn nearest(&self, finger: &Template, count: usize) -> Vec<u32> {
        // An entry's impressions tend to come together, and must not crowd the other entries out.
        let impressions_each = (self.index.slots() - self.vacant.len()).div_ceil(self.slots.len().max(1));
        let slots = self.index.nearest(finger.quantised_embedding(), count.saturating_mul(impressions_each));
        distinct(slots.iter().map(|&slot| (self.index.key(slot) - 1) as u32)).take(count).collect()
    }
}

fn distinct(serials: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    let mut seen = HashSet::new();
    serials.filter(move |&serial| seen.insert(serial))
}

/// A person that a vault's search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VaultHit {
    /// The verdict.
    #[serde(flatten)]
    pub hit: Hit,
    /// The place of the finger that is most like the probe.
    pub finger: usize,
    /// Whether the probe may [renew](crate::renewal) that finger.
    pub confident: bool,
}

/// The people that the page has decrypted for one search or verification.
#[derive(Default)]
pub struct Decrypted {
    /// Under each id, each finger's impressions. They may be of several models.
    people: Vec<(String, Vec<Vec<Template>>)>,
    /// The entries that decrypted to something other than templates.
    pub damage: Vec<Damage>,
}

impl Decrypted {
    /// Puts in a person, each of whose `fingers` has its templates end to end.
    pub fn push(&mut self, id: String, fingers: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        match fingers.into_iter().map(|bytes| Template::all_from_bytes(bytes.as_ref())).collect() {
            Ok(fingers) => self.people.push((id, fingers)),
            Err(_) => self.damage.push(Damage::Entry(Some(id))),
        }
    }

    /// The `top` people by their templates of `comparer`'s model, in a vault of `among`. The scores
    /// are those of [`Enrolment::verify`](crate::Enrolment::verify), except that templates of other
    /// models count as chances for an impostor too: the page tries each model in turn.
    pub fn rank(
        &self,
        comparer: &Comparer,
        probe: &Template,
        among: usize,
        top: usize,
        threshold: Threshold,
    ) -> Result<Vec<VaultHit>> {
        let mut hits = Vec::new();
        for (id, fingers) in &self.people {
            let Some((finger, best)) = best_finger(comparer, probe, fingers)? else { continue };
            let comparison = Comparison { is_match: best.score >= threshold.among(among).score(), ..best };
            let confident = renewal::is_confident(best.score, threshold, among);
            hits.push(VaultHit { hit: Hit { id: id.clone(), comparison }, finger, confident });
        }
        hits.sort_by(|a, b| likeness(&b.hit.comparison, &a.hit.comparison));
        hits.truncate(top);
        Ok(hits)
    }

    /// Whether [`rank`](Self::rank) passes over a finger, because of it and `probe` one is a minutiae
    /// record and the other holds no minutiae. To say that nobody matches, everybody must have been tried.
    pub fn passes_over(&self, probe: &Template) -> bool {
        self.people.iter().flat_map(|(_, fingers)| fingers).any(|finger| {
            let mut own = finger.iter().filter(|impression| impression.model() == probe.model()).peekable();
            own.peek().is_some() && !own.any(|impression| probe.is_comparable_with(impression))
        })
    }
}

fn best_finger(
    comparer: &Comparer,
    probe: &Template,
    fingers: &[Vec<Template>],
) -> Result<Option<(usize, Comparison)>> {
    let is_own = |impression: &&Template| {
        impression.model() == comparer.model() && probe.is_comparable_with(impression)
    };
    let ranked =
        comparer.rank(probe, fingers.iter().map(|all| all.iter().filter(is_own)), 1, Threshold::default())?;
    let corrected = ranked.into_iter().map(|(place, best)| {
        let all = &fingers[place];
        let others =
            bonferroni_correction(all.len()) - bonferroni_correction(all.iter().filter(is_own).count());
        (place, Comparison { score: best.score - others, ..best })
    });
    let best = corrected.rev().max_by(|(_, a), (_, b)| likeness(a, b));
    Ok(best.map(|(place, best)| {
        (place, Comparison { score: (best.score - bonferroni_correction(fingers.len())).max(0.0), ..best })
    }))
}
