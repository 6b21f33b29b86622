//! A gallery in PostgreSQL.

mod address;
mod connection;
mod password;
mod tables;
mod tls;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pgvector::HalfVector;
use postgres::Client;
use postgres::fallible_iterator::FallibleIterator;
use ridgeprint::Model;
use ridgeprint_core::{
    Damage, Error, ModelId, Result, Shortlist, Store, Template, WritableStore, finger_entries,
};

pub use address::Address;
pub use connection::Connection;
use tables::{StoredModel, Tables, checksum, entry, set_search_path, vector};

/// A row's embedding may be scaled and rounded, but must point this nearly as its template's does.
const LEAST_AGREEMENT: f32 = 0.999;

/// Templates under ids in one schema's tables, with the model that made them. Nothing is encrypted.
pub struct PostgresGallery {
    tables: Tables,
    model: ModelId,
    session: Mutex<Session>,
}

struct Session {
    client: Client,
    model: StoredModel,
    /// Whether the tables have a checksum, or adding one has been tried.
    is_upgraded: bool,
}

/// The driver's own message leaves its causes out.
fn causes(error: &postgres::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn failed(error: postgres::Error) -> Error {
    Error::Database(causes(&error))
}

impl PostgresGallery {
    /// Opens the gallery in the connection's schema.
    pub fn open(mut connection: Connection) -> Result<Self> {
        if !connection.has_gallery()? {
            let schema = &connection.schema;
            return Err(Error::Database(format!(
                "the schema {schema} of this database holds no gallery; `ridgeprint index` starts one"
            )));
        }
        let (tables, mut client) = (Tables::of(&connection), connection.client);
        let model = tables.read_model(&mut client)?;
        let pgvector = connection::pgvector_schema(&mut client)?;
        set_search_path(&mut client, &format!("{}, {pgvector}", connection.schema))?;
        // If the owner has added an HNSW index, its defaults would return too few rows.
        client
            .batch_execute("SET hnsw.ef_search = 400; SET hnsw.iterative_scan = relaxed_order")
            .map_err(failed)?;
        let session = Session { client, is_upgraded: model.checksum.is_some(), model };
        Ok(Self { tables, model: session.model.id, session: Mutex::new(session) })
    }

    /// Starts a gallery for `model` with its `first` entries. On any failure, nothing is made.
    pub fn create(mut connection: Connection, model: &Model, first: &[(String, Template)]) -> Result<Self> {
        Tables::of(&connection).create(&mut connection, model, first)?;
        Self::open(connection)
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The session, with the first release's tables upgraded.
    fn session_for_writing(&self) -> Result<MutexGuard<'_, Session>> {
        let mut guard = self.session();
        let session = &mut *guard;
        if let (false, Ok(file)) = (session.is_upgraded, &session.model.file) {
            self.tables.add_checksum(&mut session.client, file)?;
            session.is_upgraded = true;
        }
        Ok(guard)
    }

    fn nearest(&self, probe: &Template, count: usize) -> Result<Shortlist> {
        let query = format!(
            "SELECT id, template FROM {} ORDER BY embedding <=> $1::halfvec LIMIT $2",
            self.tables.prints
        );
        let limit = i64::try_from(count).unwrap_or(i64::MAX);
        let rows = self.session().client.query(&query, &[&vector(probe), &limit]).map_err(failed)?;
        let mut shortlist = Shortlist { among: self.count()?, ..Shortlist::default() };
        for row in &rows {
            match entry(row, self.model)? {
                (id, Ok(template)) => shortlist.entries.push((id, template.into())),
                (_, Err(damage)) => shortlist.damage.push(damage),
            }
        }
        Ok(shortlist)
    }

    fn rows(&self, ids: &[&str]) -> Result<finger_entries::Stored> {
        let query = format!("SELECT id, template FROM {} WHERE id = ANY($1)", self.tables.prints);
        let rows = self.session().client.query(&query, &[&ids]).map_err(failed)?;
        rows.iter().map(|row| entry(row, self.model)).collect()
    }

    /// Each damaged row, with its template if only its embedding is wrong.
    fn damaged_rows(&self, client: &mut Client) -> Result<Vec<(Damage, Option<Template>)>> {
        let query = format!("SELECT id, template, embedding FROM {}", self.tables.prints);
        let (mut rows, mut damaged) = (client.query_raw(&query, [0; 0]).map_err(failed)?, Vec::new());
        while let Some(row) = rows.next().map_err(failed)? {
            match entry(&row, self.model)? {
                (_, Ok(template)) if row.try_get(2).is_ok_and(|stored| agrees(&stored, &template)) => {}
                (id, Ok(template)) => damaged.push((Damage::Index(id), Some(template))),
                (_, Err(damage)) => damaged.push((damage, None)),
            }
        }
        Ok(damaged)
    }
}

fn agrees(stored: &HalfVector, template: &Template) -> bool {
    let values = stored.as_slice().iter().map(|value| value.to_f32());
    let dot: f32 = values.clone().zip(template.embedding()).map(|(a, b)| a * b).sum();
    dot > LEAST_AGREEMENT * values.map(|value| value * value).sum::<f32>().sqrt()
}

impl Store for PostgresGallery {
    fn model_id(&self) -> ModelId {
        self.model
    }

    fn shortlist(&self, probe: &Template, count: usize) -> Result<Shortlist> {
        finger_entries::shortlist(probe, |finger| self.nearest(finger, count), |ids| self.rows(ids))
    }
}

impl WritableStore for PostgresGallery {
    fn model_file(&self) -> Result<Vec<u8>> {
        self.session().model.file.clone().map_err(|_| Error::damaged_model(self.model))
    }

    fn count(&self) -> Result<usize> {
        let row =
            self.session().client.query_one(&format!("SELECT count(*) FROM {}", self.tables.prints), &[]);
        Ok(row.map_err(failed)?.get::<_, i64>(0) as usize)
    }

    fn get(&self, ids: &[&str]) -> Result<HashMap<String, std::result::Result<Template, Damage>>> {
        finger_entries::get(ids, |ids| self.rows(ids))
    }

    fn add(&self, entries: &[(String, Template)]) -> Result<()> {
        self.tables.insert(&mut self.session_for_writing()?.client, self.model, entries)
    }

    fn remove(&self, ids: &[&str]) -> Result<Vec<String>> {
        let delete = format!("DELETE FROM {} WHERE id = ANY($1) RETURNING id", self.tables.prints);
        finger_entries::remove(ids, |ids| {
            let rows = self.session_for_writing()?.client.query(&delete, &[&ids]).map_err(failed)?;
            Ok(rows.iter().map(|row| row.get(0)).collect())
        })
    }

    fn check(&self) -> Result<Vec<Damage>> {
        let client = &mut self.session().client;
        let model = self.tables.read_model(client)?.file.err();
        Ok(model
            .into_iter()
            .chain(self.damaged_rows(client)?.into_iter().map(|(damage, _)| damage))
            .collect())
    }

    fn repair(&self, spare_model: &[u8]) -> Result<()> {
        let Session { client, model, .. } = &mut *self.session_for_writing()?;
        let Tables { gallery, prints } = &self.tables;
        let (reindex, delete) = (
            format!("UPDATE {prints} SET embedding = $2 WHERE id = $1"),
            format!("DELETE FROM {prints} WHERE id = $1"),
        );
        for (damage, template) in self.damaged_rows(client)? {
            match template {
                Some(template) => client.execute(&reindex, &[&damage.id(), &vector(&template)]),
                None => client.execute(&delete, &[&damage.id()]),
            }
            .map_err(failed)?;
        }
        if model.file.is_err() && model.checksum == Some(checksum(spare_model)) {
            client.execute(&format!("UPDATE {gallery} SET model = $1"), &[&spare_model]).map_err(failed)?;
            model.file = Ok(spare_model.to_vec());
        }
        Ok(())
    }
}
