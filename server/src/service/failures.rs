//! Where the throttle's counts are kept: in memory beside a file, and in a table that all copies share.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use postgres::Transaction;
use postgres::types::Type;
use ridgeprint_core::Result;
use ridgeprint_core::throttle::{Failures, KEPT_MS};

use super::Backend;
use crate::postgres::{Database, failed};

/// The throttle changes the counts of at most a device and its best candidate, which come first.
const CHANGED: usize = 2;

/// A person or a device, as the key of its counts.
pub struct Subject(String);

impl Subject {
    pub fn person(id: &str) -> Self {
        Self(format!("person {id}"))
    }

    pub fn device(name: impl std::fmt::Display) -> Self {
        Self(format!("device {name}").replace('\0', " "))
    }
}

/// Milliseconds since 1970.
pub fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as f64
}

pub enum FailureCounts {
    Memory(Mutex<HashMap<String, Failures>>),
    Table(Database),
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl FailureCounts {
    pub fn beside(backend: &Backend) -> Self {
        match backend {
            Backend::File(_) => Self::Memory(Mutex::default()),
            Backend::Database(database) => Self::Table(database.clone()),
        }
    }

    /// Gives `rule` the counts of `subjects`, and keeps what it makes of them, even if it fails.
    pub fn change<T>(
        &self,
        subjects: &[Subject],
        rule: impl FnOnce(&mut [Failures]) -> Result<T>,
    ) -> Result<T> {
        let keys: Vec<&str> = subjects.iter().map(|subject| subject.0.as_str()).collect();
        let apply = |stored: &HashMap<String, Failures>| {
            let before: Vec<_> =
                keys.iter().map(|&key| stored.get(key).copied().unwrap_or_default()).collect();
            let mut after = before.clone();
            let outcome = rule(&mut after);
            let changed =
                (0..keys.len()).filter(|&at| after[at] != before[at]).map(|at| (keys[at], after[at]));
            (outcome, changed.collect::<Vec<_>>())
        };
        match self {
            Self::Memory(stored) => {
                let mut stored = locked(stored);
                let (outcome, changed) = apply(&stored);
                for (key, counts) in changed {
                    _ = if counts.is_clear() {
                        stored.remove(key)
                    } else {
                        stored.insert(key.into(), counts)
                    };
                }
                outcome
            }
            Self::Table(database) => {
                let mut client = database.client()?;
                let mut transaction = client.transaction().map_err(failed)?;
                let (outcome, changed) = apply(&load(&mut transaction, &keys).map_err(failed)?);
                save(&mut transaction, &changed).and_then(|()| transaction.commit()).map_err(failed)?;
                outcome
            }
        }
    }

    /// Clears a person who was enrolled again or removed. If that fails, their counts end within a day.
    pub fn forget(&self, id: &str) {
        _ = self.change(&[Subject::person(id)], |counts| {
            counts.fill(Failures::default());
            Ok(())
        });
    }

    pub fn forget_old(&self) -> Result<()> {
        let oldest = now() - KEPT_MS;
        match self {
            Self::Memory(stored) => locked(stored).retain(|_, counts| counts.latest() > oldest),
            Self::Table(database) => {
                let delete = "DELETE FROM ridgeprint_failures WHERE greatest(last_at, resembled_at) < $1";
                database.client()?.execute(delete, &[&oldest]).map_err(failed)?;
            }
        }
        Ok(())
    }
}

/// Holds the subjects that may change until the transaction ends. They may have no row to lock yet.
fn load(
    transaction: &mut Transaction,
    keys: &[&str],
) -> std::result::Result<HashMap<String, Failures>, postgres::Error> {
    let lock =
        "SELECT pg_advisory_xact_lock('ridgeprint_failures'::regclass::oid::integer, hashtext(subject))
        FROM unnest($1) AS subject";
    transaction.query_typed(lock, &[(&&keys[..keys.len().min(CHANGED)], Type::TEXT_ARRAY)])?;
    let query = "SELECT subject, count, last_at, resembled, resembled_at FROM ridgeprint_failures WHERE subject = ANY($1)";
    let entry = |row: &postgres::Row| {
        let [count, resembled] = [1, 3].map(|column| row.get::<_, i64>(column) as u32);
        (row.get(0), Failures { count, last_at: row.get(2), resembled, resembled_at: row.get(4) })
    };
    Ok(transaction.query_typed(query, &[(&keys, Type::TEXT_ARRAY)])?.iter().map(entry).collect())
}

fn save(
    transaction: &mut Transaction,
    changed: &[(&str, Failures)],
) -> std::result::Result<(), postgres::Error> {
    for (key, counts) in changed {
        transaction.execute("DELETE FROM ridgeprint_failures WHERE subject = $1", &[key])?;
        if !counts.is_clear() {
            let [count, resembled] = [counts.count, counts.resembled].map(i64::from);
            let insert = "INSERT INTO ridgeprint_failures VALUES ($1, $2, $3, $4, $5)";
            transaction.execute(insert, &[key, &count, &counts.last_at, &resembled, &counts.resembled_at])?;
        }
    }
    Ok(())
}
