//! The index that a service keeps in memory: a cache of the embeddings, searched as a file's are.
//! pgvector's HNSW graph lost 7% of the mates among only 100,000 prints, and its exact scan is slow.
//!
//! Each row names the transaction that wrote it, so one query before each search brings in whatever any
//! program has committed since the last. A deleted row leaves no trace, so its person stays here until
//! a search or a sweep finds them gone. They are never a candidate, since templates come from the table.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use pgvector::HalfVector;
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, Row, Statement};
use ridgeprint_core::{PeopleIndex, Result};

use super::failed;
use super::tables::Tables;

/// Every row of the people named in `$2`, and of those with a row that the snapshot `$1` could not see.
/// A table that was restored from another server may name transactions that are yet to come here.
const CHANGES: &str = "
    SELECT id, embedding, pg_current_snapshot()::text FROM ridgeprint_prints WHERE id = ANY($2 || ARRAY(
        SELECT id FROM ridgeprint_prints
        WHERE written >= pg_snapshot_xmax($1::text::pg_snapshot) AND written < pg_snapshot_xmax(pg_current_snapshot())
        UNION
        SELECT id FROM ridgeprint_prints WHERE written = ANY(ARRAY(SELECT pg_snapshot_xip($1::text::pg_snapshot)))
    ))";

#[derive(Default)]
pub struct Mirror {
    /// `None` unless `index` is loaded. It is held while `index` changes.
    follower: Mutex<Option<Follower>>,
    index: RwLock<Option<PeopleIndex>>,
}

/// Snapshots can be compared only within a session: a server that has crashed may use a number again.
struct Follower {
    client: Client,
    changes: Statement,
    /// All that this can see is in the index.
    snapshot: String,
}

fn push(index: &mut PeopleIndex, row: &Row) {
    if let Ok(embedding) = row.try_get::<_, HalfVector>(1) {
        index.push(row.get(0), &embedding.as_slice().iter().map(|value| value.to_f32()).collect::<Vec<_>>());
    }
}

impl Mirror {
    fn follower(&self) -> MutexGuard<'_, Option<Follower>> {
        self.follower.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` inside if it is not loaded.
    pub fn index(&self) -> RwLockReadGuard<'_, Option<PeopleIndex>> {
        self.index.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn index_mut(&self) -> RwLockWriteGuard<'_, Option<PeopleIndex>> {
        self.index.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads every embedding, and keeps `client` to follow the changes with.
    pub fn load(&self, mut client: Client, tables: &Tables) -> Result<()> {
        let mut index = PeopleIndex::default();
        let mut read = || {
            let snapshot = client.query_one("SELECT pg_current_snapshot()::text", &[])?.get(0);
            let mut rows =
                client.query_raw(&format!("SELECT id, embedding FROM {}", tables.prints), [0; 0])?;
            while let Some(row) = rows.next()? {
                push(&mut index, &row);
            }
            drop(rows);
            // A plan that was made while the table was small would go on scanning it.
            client.batch_execute("SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan")?;
            Ok((client.prepare(CHANGES)?, snapshot))
        };
        let (changes, snapshot) = read().map_err(failed)?;
        let mut follower = self.follower();
        (*follower, *self.index_mut()) = (Some(Follower { client, changes, snapshot }), Some(index));
        Ok(())
    }

    /// Takes in every commit so far, and looks again at the people in `doubtful`. It returns whether the
    /// index is loaded; if its session has failed, it no longer is.
    pub fn catch_up(&self, doubtful: &[&str]) -> bool {
        let mut follower = self.follower();
        let Some(Follower { client, changes, snapshot }) = &mut *follower else { return false };
        let Ok(rows) = client.query(&*changes, &[snapshot, &doubtful]) else {
            (*follower, *self.index_mut()) = (None, None);
            return false;
        };
        if let Some(row) = rows.first() {
            *snapshot = row.get(2);
        }
        // Most calls find nothing, and must not wait for the searches under way.
        if (!rows.is_empty() || !doubtful.is_empty())
            && let Some(index) = &mut *self.index_mut()
        {
            doubtful.iter().copied().chain(rows.iter().map(|row| row.get(0))).for_each(|id| index.remove(id));
            rows.iter().for_each(|row| push(index, row));
        }
        true
    }

    /// Erases the people whom other programs have removed.
    pub fn sweep(&self, client: &mut Client, tables: &Tables) -> Result<()> {
        let (hasher, query) = (RandomState::new(), format!("SELECT id FROM {}", tables.prints));
        let rows = client.query_raw(&query, [0; 0]).map_err(failed)?;
        let there: HashSet<u64> =
            rows.map(|row| Ok(hasher.hash_one(row.get::<_, &str>(0)))).collect().map_err(failed)?;
        let is_gone = |id: &&str| !there.contains(&hasher.hash_one(id));
        let gone: Vec<String> =
            self.index().iter().flat_map(PeopleIndex::ids).filter(is_gone).map(str::to_owned).collect();
        self.catch_up(&gone.iter().map(String::as_str).collect::<Vec<_>>());
        Ok(())
    }
}
