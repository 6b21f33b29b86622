//! Deduplication: one finger under two ids, refused as it is enrolled or found afterwards.

use std::collections::BTreeSet;
use std::num::NonZero;

use serde::Serialize;

use crate::index::{Index, SignColumns};
use crate::matching::likeness;
use crate::{
    Comparer, Damage, Enrolment, Error, Result, Store, Template, Threshold, WritableStore, for_each_page,
    search,
};

/// About how many pairs of rows are compared by their cells. That is all of them among 400 single prints.
const COMPARED_PAIRS: usize = 200_000;
/// However large the store, each row is compared with this many of the rows before it.
const FEWEST_NEIGHBOURS: usize = 2;
/// The prefilter passes this many rows more than are to be compared.
const SPARE_ROWS: usize = 128;

/// Fails if `store` would identify `touch` as anybody but `id`.
pub fn refuse_duplicate(
    store: &(impl Store + ?Sized),
    comparer: &Comparer,
    id: &str,
    touch: &Template,
    threshold: Threshold,
) -> Result<()> {
    let hits = match search(store, comparer, touch, 2, threshold) {
        // A record may join people whom it cannot be compared with.
        Err(Error::NoMinutiae) => Vec::new(),
        found => found?.hits,
    };
    let other = hits.into_iter().find(|hit| hit.comparison.is_match && hit.id != id);
    other.map_or(Ok(()), |hit| Err(Error::DuplicateFinger { id: hit.id }))
}

/// Two people who share a finger.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Duplicate {
    /// In the store's order.
    pub ids: [String; 2],
    /// The score of the second's best touch against the first.
    pub score: f32,
}

/// The outcome of a search for duplicates.
#[derive(Clone, Debug, PartialEq)]
pub struct Duplicates {
    /// The surest first. Ids that all share one finger are linked by pairs, though not always by every pair.
    pub pairs: Vec<Duplicate>,
    /// What the search passed over.
    pub damage: Vec<Damage>,
}

/// The pairs of people in `store` of whom a search would identify one as the other. It uses every core.
pub fn duplicates(
    store: &(impl WritableStore + Sync + ?Sized),
    comparer: &Comparer,
    threshold: Threshold,
) -> Result<Duplicates> {
    let (mut earlier, mut pairs) = (Earlier::default(), Vec::new());
    let (among, cores) = (store.count()?, std::thread::available_parallelism().map_or(1, NonZero::get));
    let damage = for_each_page(store, |page| {
        let starts: Vec<usize> = page.iter().map(|(id, person)| earlier.push(id, person)).collect();
        let rows_each = earlier.index.slots().div_ceil(earlier.ids.len().max(1));
        // Each neighbour of a row brings in a whole person, who meets all of this one's rows.
        let neighbours =
            (COMPARED_PAIRS / among.saturating_mul(rows_each.pow(3)).max(1)).max(FEWEST_NEIGHBOURS);
        let share = |core: usize| -> Result<Vec<Duplicate>> {
            let mut found = Vec::new();
            for ((id, person), &start) in page.iter().zip(&starts).skip(core).step_by(cores) {
                let near = earlier.near(start, person, neighbours);
                for (other_id, other) in store.get(&near)? {
                    let Ok(other) = other else { continue };
                    let each = person
                        .impressions()
                        .map(|touch| other.verify(comparer, touch, threshold.among(among)))
                        .filter(|verdict| *verdict != Err(Error::NoMinutiae));
                    let best = each.collect::<Result<Vec<_>>>()?.into_iter().max_by(likeness);
                    let pair = |score| Duplicate { ids: [other_id, id.clone()], score };
                    found.extend(best.filter(|best| best.is_match).map(|best| best.score).map(pair));
                }
            }
            Ok(found)
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..cores).map(|core| scope.spawn(move || share(core))).collect();
            workers.into_iter().try_for_each(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    .map(|found| pairs.extend(found))
            })
        })
    })?;
    pairs.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.ids.cmp(&b.ids)));
    Ok(Duplicates { pairs, damage })
}

/// The embeddings of the people met so far. Each is held only against those before, so a pair is met once.
#[derive(Default)]
struct Earlier {
    /// A row's key is its person's place in `ids`, counted from 1.
    index: Index,
    signs: SignColumns,
    ids: Vec<String>,
    /// The rows of minutiae records, whose embedding says nothing.
    records: Vec<usize>,
}

impl Earlier {
    /// Returns the slot of the person's first row.
    fn push(&mut self, id: &str, person: &Enrolment) -> usize {
        let start = self.index.slots();
        self.ids.push(id.into());
        for row in person.impressions().flat_map(Template::each_finger) {
            self.records.extend(row.is_record().then_some(self.index.slots()));
            self.signs.push(row.quantised_embedding());
            self.index.set(self.index.slots(), self.ids.len() as u64, row.quantised_embedding());
        }
        start
    }

    /// The owners of the `count` rows before `end` that are nearest to each of the person's. A record is
    /// near to everybody.
    fn near(&self, end: usize, person: &Enrolment, count: usize) -> Vec<&str> {
        let rows = person.impressions().flat_map(Template::each_finger);
        let slots = rows.flat_map(|row| {
            let passed = self.signs.prefilter(end, row.quantised_embedding(), count + SPARE_ROWS);
            self.index.nearest_of(&passed, row.quantised_embedding(), count, |_, _| ()).0
        });
        let all = 0..if person.impressions().any(Template::is_record) { end } else { 0 };
        let records = self.records.iter().copied().take_while(|&slot| slot < end);
        let owners: BTreeSet<u64> =
            slots.chain(all).chain(records).map(|slot| self.index.key(slot)).collect();
        owners.into_iter().map(|key| self.ids[key as usize - 1].as_str()).collect()
    }
}
