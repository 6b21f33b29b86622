//! Identification: one print against a whole store.

use std::collections::HashSet;

use serde::Serialize;

use crate::matching::likeness;
use crate::{Comparer, Comparison, Damage, Enrolment, Error, Result, Shortlist, Store, Template, Threshold};

/// Entries ranked by their cells, however few are asked for.
const FEWEST_RANKED: usize = 50;
/// If none of those is a match, a store of up to this many entries is ranked whole.
const MOST_RANKED_WHOLE: usize = 2048;
/// A larger store then has this many ranked, which takes about as long as scanning a million.
const WIDENED: usize = 256;
/// In such a store, a candidate this near to a match is at the default threshold the mate 99 times in 100,
/// so no better one is looked for.
const CLEAR_MARGIN: f32 = 20.0;
/// The length of a shortlist that leaves nobody out.
pub(crate) const EVERY_ENTRY: usize = i32::MAX as usize;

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
///
/// Minutiae records have no embedding to be shortlisted by. The longer shortlist has them all, and
/// a probe that is one is compared with every entry.
pub fn search(
    store: &(impl Store + ?Sized),
    comparer: &Comparer,
    probe: &Template,
    top: usize,
    threshold: Threshold,
) -> Result<Found> {
    probe.check_model(store.model_id())?;
    let ranking = |shortlist: Shortlist| -> Result<Found> {
        let hits = shortlist.rank(comparer, probe, top, threshold)?;
        Ok(Found { hits, among: shortlist.among, damage: shortlist.damage })
    };
    if probe.is_record() {
        return ranking(store.shortlist(probe, EVERY_ENTRY)?);
    }
    let first = store.shortlist(probe, shortlist_len(top))?;
    let mut listed: HashSet<String> = first.entries.iter().map(|(id, _)| id.clone()).collect();
    let found = ranking(first)?;
    let needed = threshold.among(found.among).score();
    let is_clear =
        |score| found.among > MOST_RANKED_WHOLE && score >= (needed - CLEAR_MARGIN).max(threshold.score());
    let is_settled = |hit: &Hit| hit.comparison.is_match || is_clear(hit.comparison.score);
    if found.among <= shortlist_len(top) || found.hits.iter().any(is_settled) {
        return Ok(found);
    }
    let mut widened = store.shortlist(probe, widened_len(top, found.among))?;
    if widened.entries.len() < widened.among {
        widened.entries.extend(store.records()?.entries);
    }
    widened.entries.retain(|(id, _)| listed.insert(id.clone()));
    let mut all = ranking(widened)?;
    all.hits.splice(..0, found.hits);
    all.hits.sort_by(|a, b| likeness(&b.comparison, &a.comparison));
    all.hits.truncate(top);
    Ok(all)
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
        let compared = self.entries.iter().map(hit).filter(|hit| *hit != Err(Error::NoMinutiae));
        let mut hits = compared.collect::<Result<Vec<_>>>()?;
        // To say that nobody matches, everybody must have been tried.
        if hits.len() < self.entries.len() && !hits.iter().any(|hit| hit.comparison.is_match) {
            return Err(Error::NoMinutiae);
        }
        hits.sort_by(|a, b| likeness(&b.comparison, &a.comparison));
        hits.truncate(top);
        Ok(hits)
    }
}
