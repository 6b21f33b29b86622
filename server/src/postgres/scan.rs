//! The shortlist by pgvector's scan of every row, for a program that searches only a few times.

use std::collections::HashSet;

use postgres::Client;
use ridgeprint_core::{Result, Template, rows};

use super::failed;
use super::tables::{Tables, vector};

#[derive(Clone, Copy)]
pub struct Census {
    pub people: usize,
    rows: usize,
}

impl Census {
    pub fn take(client: &mut Client, tables: &Tables) -> Result<Self> {
        let query = format!("SELECT count(*) FILTER (WHERE number = 0), count(*) FROM {}", tables.rows());
        let row = client.query_one(&query, &[]).map_err(failed)?;
        let [people, rows] = [0, 1].map(|column| row.get::<_, i64>(column) as usize);
        Ok(Self { people, rows })
    }

    /// The ids of the `count` people nearest to `finger`, the nearest first.
    pub fn nearest(
        self,
        client: &mut Client,
        tables: &Tables,
        finger: &Template,
        count: usize,
    ) -> Result<Vec<String>> {
        let wanted = rows::to_fetch(count, self.rows, self.people).min(self.rows);
        let query =
            format!("SELECT id FROM {} ORDER BY embedding <=> $1::halfvec LIMIT {wanted}", tables.prints);
        let (rows, mut seen) = (client.query(&query, &[&vector(finger)]).map_err(failed)?, HashSet::new());
        let ids = rows.iter().map(|row| row.get::<_, &str>(0));
        Ok(ids.filter(|&id| seen.insert(id)).take(count).map(str::to_owned).collect())
    }
}
