//! Where enrolments are kept: a gallery file, PostgreSQL, or a vault.

use std::collections::HashMap;

use crate::{Comparer, Damage, Enrolment, Error, ModelId, Result, Template, Threshold};

/// People by their ids, each with their fingers or with what is wrong.
pub type People = HashMap<String, std::result::Result<Enrolment, Damage>>;

/// From what can be read of a person to what is to be stored. `None` is nobody.
pub type Edit<'a> = dyn FnMut(Option<Enrolment>) -> Result<Option<Enrolment>> + 'a;

/// Fingers that are being enrolled. Updates whose claims conflict take turns, so that the later one
/// finds the earlier one's finger when it looks for a duplicate.
pub struct Claim<'a> {
    /// The new fingers.
    pub fingers: &'a Enrolment,
    /// Of the store's model.
    pub comparer: &'a Comparer,
    /// At which two touches are of one finger.
    pub threshold: Threshold,
}

impl Claim<'_> {
    /// Whether any of another claim's `touches` is of these fingers.
    pub fn conflicts_with(&self, touches: &[Template]) -> bool {
        let is_match = |touch| self.fingers.verify(self.comparer, touch, self.threshold);
        touches.iter().any(|touch| is_match(touch).is_ok_and(|verdict| verdict.is_match))
    }
}

/// The entries that a store offers for ranking.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shortlist {
    /// Each under its id, the nearest first.
    pub entries: Vec<(String, Enrolment)>,
    /// How many entries they were drawn from.
    pub among: usize,
    /// What was passed over on the way.
    pub damage: Vec<Damage>,
}

/// What a [search](crate::search()) needs of a store. Each call sees what any writer committed before it.
pub trait Store {
    /// The identity of the model that made the entries.
    fn model_id(&self) -> ModelId;

    /// About the `count` entries whose embeddings are nearest to the probe's.
    fn shortlist(&self, probe: &Template, count: usize) -> Result<Shortlist>;

    /// The entries that hold a minutiae record. They share one embedding, so they lead its shortlist.
    #[doc(hidden)]
    fn records(&self) -> Result<Shortlist> {
        let (probe, mut count) = (Template::any_record(self.model_id()), 4);
        loop {
            let mut nearest = self.shortlist(&probe, count)?;
            let listed = nearest.entries.len();
            nearest.entries.retain(|(_, entry)| entry.impressions().any(Template::is_record));
            if nearest.entries.len() < listed
                || count >= nearest.among.saturating_mul(16)
                || listed >= nearest.among
            {
                return Ok(nearest);
            }
            count *= 16;
        }
    }
}

/// A store whose entries are read and written in Rust. A vault is not one, because only the page
/// has its key.
pub trait WritableStore: Store {
    /// The file of the model that made the entries, with its score scale.
    fn model_file(&self) -> Result<Vec<u8>>;

    /// The number of people.
    fn count(&self) -> Result<usize>;

    /// The first `limit` ids that come `after` this one, in an order of the store's own.
    fn ids(&self, after: &str, limit: usize) -> Result<Vec<String>>;

    /// Those of `ids` that are there.
    fn get(&self, ids: &[&str]) -> Result<People>;

    /// Adds all of `people` or, on any failure, none. They are durable when this returns.
    fn add(&self, people: &[(String, Enrolment)]) -> Result<()>;

    /// Changes one person durably, in one step. `edit` may search the store, and may not change it.
    fn update(&self, id: &str, claim: Option<&Claim>, edit: &mut Edit) -> Result<()>;

    /// Erases all of `ids` that are there or none of them, and returns those that were.
    fn remove(&self, ids: &[&str]) -> Result<Vec<String>>;

    /// Reads everything, and lists what is damaged.
    fn check(&self) -> Result<Vec<Damage>>;

    /// Rebuilds what can be rebuilt, and drops the entries that cannot be read. A damaged model is
    /// replaced by `spare_model`, if that is the very file that was stored.
    fn repair(&self, spare_model: &[u8]) -> Result<()>;
}

/// The longest id, in bytes of UTF-8.
pub(crate) const MAX_ID_BYTES: usize = 255;

/// Refuses an id that a store cannot hold.
pub fn check_id(id: &str) -> Result<()> {
    if (1..=MAX_ID_BYTES).contains(&id.len()) { Ok(()) } else { Err(Error::InvalidId(id.len())) }
}
