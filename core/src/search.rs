//! Identification: one print against a whole store.

use serde::Serialize;

use crate::enrolment::likeness;
use crate::{Comparer, Comparison, Damage, Enrolment, Result, Shortlist, Store, Template, Threshold};

/// Entries ranked by their cells, however few are asked for.
const FEWEST_RANKED: usize = 50;
/// If none of those is a match, a store of up to this many entries is ranked whole.
const MOST_RANKED_WHOLE: usize = 2048;
/// A larger store then has this many ranked, which takes about as long as scanning a million.
const WIDENED: usize = 256;

/// An entry that a search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// The name it was added under.
    pub id: String,
    /// How it compares with the probe. `is_match` allows for the number of entries searched.
    #[serde(flatten)]
    pub comparison: Comparison,
}

/// The outcome of a search.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Found {
    /// The best first.
    pub hits: Vec<Hit>,
    /// How many entries were searched.
    pub among: usize,
    /// What the search passed over.
    pub damage: Vec<Damage>,
}

/// How many entries to rank by their cells in order to find the `top` best.
pub(crate) fn shortlist_len(top: usize) -> usize {
    top.saturating_mul(2).max(FEWEST_RANKED)
}

/// How many of a store's `entries` to rank if the first shortlist holds no match. A poor or partial
/// print's embedding can lie far from its mate's.
pub(crate) fn widened_len(top: usize, entries: usize) -> usize {
    shortlist_len(top).max(if entries <= MOST_RANKED_WHOLE { entries } else { WIDENED })
}

/// The `top` entries of `store` that are most like `probe`. The store shortlists by embedding, and
/// `comparer`, which must be of the store's model, ranks those few by their cells. It tries a longer
/// shortlist before it reports no match.
pub fn search(
    store: &(impl Store + ?Sized),
    comparer: &Comparer,
    probe: &Template,
    top: usize,
    threshold: Threshold,
) -> Result<Found> {
    probe.check_model(store.model_id())?;
    let ranking = |count| -> Result<Found> {
        let shortlist = store.shortlist(probe, count)?;
        let hits = shortlist.rank(comparer, probe, top, threshold)?;
        Ok(Found { hits, among: shortlist.among, damage: shortlist.damage })
    };
    let found = ranking(shortlist_len(top))?;
    let widened = widened_len(top, found.among);
    let is_settled = widened == shortlist_len(top) || found.hits.iter().any(|hit| hit.comparison.is_match);
    if is_settled { Ok(found) } else { ranking(widened) }
}

impl Shortlist {
    /// Its `top` best entries by their cells, the best first.
    pub fn rank(
        &self,
        comparer: &Comparer,
        probe: &Template,
        top: usize,
        threshold: Threshold,
    ) -> Result<Vec<Hit>> {
        probe.check_model(comparer.model())?;
        let hit = |(id, person): &(String, Enrolment)| {
            let comparison = person.verify(comparer, probe, threshold.among(self.among))?;
            Ok(Hit { id: id.clone(), comparison })
        };
        let mut hits = self.entries.iter().map(hit).collect::<Result<Vec<_>>>()?;
        hits.sort_by(|a, b| likeness(&b.comparison, &a.comparison));
        hits.truncate(top);
        Ok(hits)
    }
}
