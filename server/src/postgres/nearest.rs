//! The shortlist in SQL: an exact scan of a small gallery, and an HNSW graph of a large one's signs.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use postgres::Client;
use ridgeprint_core::{Result, Template, rows};

use super::failed;
use super::tables::{Tables, vector};

/// Up to this many rows, an exact scan is about as quick as the graph.
const MOST_SCANNED: usize = 20_000;
/// The rows that the graph gives, for the cosine to choose from.
const CANDIDATES: usize = 400;
const SIGNS: &str = "binary_quantize(embedding)::bit(512)";

/// Counting reads every row. Past [`MOST_SCANNED`], a count is kept for this long for each of them,
/// in which no writer can add enough people to move the threshold much.
const COUNT_KEPT_PER_ROW: Duration = Duration::from_micros(20);

#[derive(Clone, Copy)]
pub struct Census {
    pub people: usize,
    rows: usize,
    has_graph: bool,
}

/// The latest census of a large gallery, and when it must be taken again.
#[derive(Default)]
pub struct KeptCensus(Mutex<Option<(Census, Instant)>>);

impl Census {
    pub fn take(client: &mut Client, tables: &Tables) -> Result<Self> {
        let query = format!(
            "SELECT count(*) FILTER (WHERE number = 0), count(*), EXISTS (
                SELECT FROM pg_index WHERE indexrelid = to_regclass($1) AND indisvalid
            ) FROM {}",
            tables.rows()
        );
        let row = client.query_one(&query, &[&tables.graph]).map_err(failed)?;
        let count = |column| row.get::<_, i64>(column) as usize;
        Ok(Self { people: count(0), rows: count(1), has_graph: row.get(2) })
    }

    /// The ids of the `count` people nearest to `finger`, the nearest first.
    pub fn nearest(
        self,
        client: &mut Client,
        tables: &Tables,
        finger: &Template,
        count: usize,
    ) -> Result<Vec<String>> {
        let (prints, wanted) = (&tables.prints, rows::to_fetch(count, self.rows, self.people).min(self.rows));
        let candidates = if self.has_graph && self.rows > MOST_SCANNED {
            let limit = CANDIDATES.max(wanted);
            format!(
                "(SELECT id, embedding FROM {prints}
                ORDER BY {SIGNS} <~> binary_quantize($1::halfvec) LIMIT {limit}) AS candidates"
            )
        } else {
            prints.clone()
        };
        let query = format!("SELECT id FROM {candidates} ORDER BY embedding <=> $1::halfvec LIMIT {wanted}");
        let (rows, mut seen) = (client.query(&query, &[&vector(finger)]).map_err(failed)?, HashSet::new());
        let ids = rows.iter().map(|row| row.get::<_, &str>(0));
        Ok(ids.filter(|&id| seen.insert(id)).take(count).map(str::to_owned).collect())
    }
}

impl KeptCensus {
    pub fn get(&self, client: &mut Client, tables: &Tables) -> Result<Census> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let until = |census: Census| Instant::now() + COUNT_KEPT_PER_ROW.mul_f64(census.rows as f64);
        if let Some((census, expiry)) = &mut *kept() {
            if Instant::now() < *expiry {
                return Ok(*census);
            }
            // One search counts again, and the others go on meanwhile.
            *expiry = until(*census);
        }
        let census = Census::take(client, tables)?;
        *kept() = (census.rows > MOST_SCANNED).then(|| (census, until(census)));
        Ok(census)
    }
}

/// Builds the graph, unless it is there or another session is building it. Writers go on meanwhile.
pub fn build_graph(client: &mut Client, Tables { prints, graph, .. }: &Tables) -> Result<()> {
    let needed = "SELECT pg_try_advisory_lock(hashtext($1))
        AND NOT EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass($1) AND indisvalid)";
    let mut build = || {
        if client.query_one(needed, &[graph])?.get(0) {
            // A build that was cut off leaves an index that is never used.
            client.batch_execute(&format!("DROP INDEX CONCURRENTLY IF EXISTS {graph}"))?;
            // The build is many times slower once the graph outgrows this. It takes only what it needs.
            client.batch_execute(
                "SET maintenance_work_mem = '2GB'; SET max_parallel_maintenance_workers = 0",
            )?;
            client.batch_execute(&format!(
                "CREATE INDEX CONCURRENTLY ridgeprint_prints_signs ON {prints} USING hnsw (({SIGNS}) bit_hamming_ops)"
            ))?;
        }
        Ok(())
    };
    let built = build();
    _ = client.batch_execute("RESET maintenance_work_mem; SELECT pg_advisory_unlock_all()");
    built.map_err(failed)
}
