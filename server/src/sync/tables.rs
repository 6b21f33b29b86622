//! Collections in PostgreSQL, where the primary key lets one of any number of servers add the next commit.

use ridgeprint_core::Result;

use super::wire::{Address, Collection, Upload};
use super::{Collections, PAGE_BYTES, PAGE_COMMITS};
use crate::postgres::{Database, failed};

pub struct Tables {
    database: Database,
    commits: String,
    records: String,
}

impl Tables {
    /// Those of the gallery's schema, which `version-2.sql` defines.
    pub fn of(database: Database) -> Self {
        let [commits, records] =
            ["commits", "records"].map(|table| format!("{}.ridgeprint_sync_{table}", database.schema()));
        Self { database, commits, records }
    }
}

fn columns(addresses: &[Address]) -> (Vec<i64>, Vec<i64>) {
    addresses.iter().map(|address| (i64::from(address.commit), i64::from(address.place))).unzip()
}

impl Collections for Tables {
    fn commits(&self, collection: &Collection, from: u32) -> Result<Vec<Vec<u8>>> {
        let query = format!(
            "SELECT sealed FROM {} WHERE collection = $1 AND number >= $2 AND number < $2 + {PAGE_COMMITS}
            ORDER BY number",
            self.commits
        );
        let rows = self.database.client()?.query(&query, &[&collection.name(), &i64::from(from)]);
        Ok(rows.map_err(failed)?.iter().map(|row| row.get(0)).collect())
    }

    fn append(&self, collection: &Collection, number: u32, upload: &Upload) -> Result<bool> {
        let Self { commits, records, database } = self;
        // One statement is one transaction, and its other parts do nothing unless the commit goes in.
        let append = format!(
            "WITH appended AS (
                INSERT INTO {commits} SELECT $1::text, $2::bigint, $3::bytea
                WHERE $2 = 0 OR EXISTS (SELECT FROM {commits} WHERE collection = $1 AND number = $2 - 1)
                ON CONFLICT DO NOTHING RETURNING number
            ), added AS (
                INSERT INTO {records} SELECT $1, number, place - 1, sealed
                FROM appended, unnest($4::bytea[]) WITH ORDINALITY AS given (sealed, place)
            ), erased AS (
                DELETE FROM {records} WHERE collection = $1 AND EXISTS (SELECT FROM appended)
                AND (number, place) IN (SELECT * FROM unnest($5::bigint[], $6::bigint[]))
            )
            SELECT FROM appended"
        );
        let added: Vec<&[u8]> = upload.records.iter().map(|record| &record[..]).collect();
        let (numbers, places) = columns(&upload.replaced);
        let appended = database.client()?.query_opt(
            &append,
            &[&collection.name(), &i64::from(number), &&upload.commit[..], &added, &numbers, &places],
        );
        Ok(appended.map_err(failed)?.is_some())
    }

    fn records(&self, collection: &Collection, wanted: &[Address]) -> Result<Vec<Vec<u8>>> {
        let query = format!(
            "SELECT coalesce(sealed, '') FROM (
                SELECT turn, sealed, sum(length(sealed)) OVER earlier AS bytes_before
                FROM unnest($2::bigint[], $3::bigint[]) WITH ORDINALITY AS wanted (number, place, turn)
                LEFT JOIN {} stored
                    ON (collection, stored.number, stored.place) = ($1, wanted.number, wanted.place)
                WINDOW earlier AS (ORDER BY turn ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
            ) AS found
            WHERE coalesce(bytes_before, 0) <= {PAGE_BYTES} ORDER BY turn",
            self.records
        );
        let (numbers, places) = columns(wanted);
        let rows = self.database.client()?.query(&query, &[&collection.name(), &numbers, &places]);
        Ok(rows.map_err(failed)?.iter().map(|row| row.get(0)).collect())
    }
}
