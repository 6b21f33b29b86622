//! A gallery's tables: making and migrating them, and reading the model from them.

use std::sync::atomic::{AtomicBool, Ordering};

use pgvector::HalfVector;
use postgres::error::SqlState;
use postgres::{Client, GenericClient};
use ridgeprint::Model;
use ridgeprint_core::{Damage, Enrolment, Error, ModelId, Result, Template};

use super::connection::{Connection, pgvector_schema};
use super::{failed, rows};

const VERSION: i32 = 2;
/// The identity of the model in a row's template, in SQL.
const TEMPLATE_MODEL: &str = "substring(template FROM 9 FOR 16)";

/// The tables' names in SQL. They always carry their schema, so the search path decides nothing.
pub struct Tables {
    pub gallery: String,
    pub prints: String,
    has_people: AtomicBool,
}

/// The gallery's copy of its model.
pub struct StoredModel {
    pub id: ModelId,
    pub file: std::result::Result<Vec<u8>, Damage>,
    /// The first release stored none.
    pub checksum: Option<i64>,
}

pub fn checksum(file: &[u8]) -> i64 {
    crc32fast::hash(file).into()
}

/// Every value is whole and small, so a `halfvec` holds it exactly.
pub fn vector(template: &Template) -> HalfVector {
    HalfVector::from_f32_slice(&template.quantised_embedding().map(f32::from))
}

pub fn set_search_path(client: &mut impl GenericClient, path: &str) -> Result<()> {
    client.execute("SELECT set_config('search_path', $1, false)", &[&path]).map(drop).map_err(failed)
}

impl Tables {
    pub fn of(Connection { schema, .. }: &Connection) -> Self {
        Self {
            gallery: format!("{schema}.ridgeprint_gallery"),
            prints: format!("{schema}.ridgeprint_prints"),
            has_people: true.into(),
        }
    }

    /// Whether they are past version 1, in which an id has one row.
    pub fn has_people(&self) -> bool {
        self.has_people.load(Ordering::Relaxed)
    }

    /// The prints with today's columns, to select from.
    pub fn rows(&self) -> String {
        if self.has_people() {
            return self.prints.clone();
        }
        let added = "'default'::text AS finger, 0::smallint AS impression, 0::smallint AS number";
        format!("(SELECT id, embedding, template, {added} FROM {}) AS prints", self.prints)
    }

    /// Makes the schema if need be, and the tables with their `first` entries, all or nothing.
    pub fn create(
        &self,
        connection: &mut Connection,
        model: &Model,
        first: &[(String, Enrolment)],
    ) -> Result<()> {
        let Connection { client, schema, schema_name, .. } = connection;
        let mut transaction = client.transaction().map_err(failed)?;
        let exists =
            transaction.query_opt("SELECT FROM pg_namespace WHERE nspname = $1::text", &[schema_name]);
        if exists.map_err(failed)?.is_none() {
            transaction.batch_execute(&format!("CREATE SCHEMA {schema}")).map_err(failed)?;
        }
        let path = format!("{schema}, {}", pgvector_schema(&mut transaction)?);
        set_search_path(&mut transaction, &path)?;
        // PostgreSQL leaves a schema that the user may not use out of the path.
        let current = transaction.query_one("SELECT current_schema()::text", &[]).map_err(failed)?;
        if current.get::<_, Option<&str>>(0) != Some(schema_name) {
            return Err(Error::Database(format!("permission denied for schema {schema}")));
        }
        transaction
            .batch_execute(concat!(include_str!("version-1.sql"), include_str!("version-2.sql")))
            .map_err(failed)?;
        let file = model.to_bytes();
        let insert =
            format!("INSERT INTO {} (format_version, model, model_crc32) VALUES ($1, $2, $3)", self.gallery);
        transaction.execute(&insert, &[&VERSION, &file, &checksum(&file)]).map_err(failed)?;
        rows::insert(&mut transaction, self, model.id(), first)?;
        transaction.commit().map_err(failed)
    }

    /// Brings version 1 up to date, in one transaction. Another session may just have done so.
    pub fn upgrade(&self, client: &mut Client) -> Result<()> {
        let mut upgrade = || {
            let (mut transaction, gallery) = (client.transaction()?, &self.gallery);
            transaction.batch_execute(&format!("LOCK TABLE {gallery}"))?;
            if transaction.query_one(&format!("SELECT format_version = 1 FROM {gallery}"), &[])?.get(0) {
                transaction.batch_execute(include_str!("version-2.sql"))?;
            }
            transaction.commit()
        };
        upgrade().map_err(|error| match error.code() {
            Some(&SqlState::INSUFFICIENT_PRIVILEGE) => Error::Database(
                "the tables are from 0.1.0, and only their owner can migrate them; do this once as that user"
                    .into(),
            ),
            _ => failed(error),
        })?;
        self.has_people.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub fn read_model(&self, client: &mut Client) -> Result<StoredModel> {
        let row = client.query_one(&format!("SELECT * FROM {}", self.gallery), &[]).map_err(failed)?;
        let version: i32 = row.try_get("format_version").map_err(failed)?;
        if !(1..=VERSION).contains(&version) {
            return Err(Error::InvalidGallery(format!(
                "it has format version {version}; upgrade Ridgeprint to read it"
            )));
        }
        self.has_people.store(version > 1, Ordering::Relaxed);
        let file: Vec<u8> = row.try_get("model").map_err(failed)?;
        let stated: Option<i64> = row.try_get("model_crc32").ok();
        if stated == Some(checksum(&file)) {
            return Ok(StoredModel { id: Model::from_bytes(&file)?.id(), file: Ok(file), checksum: stated });
        }
        // Damaged weights give another identity, under which every entry would seem damaged instead.
        let claimed = Model::from_bytes(&file).ok().map(|model| model.id());
        let id = self.model_of_entries(client, claimed)?.or(claimed);
        let id = id.ok_or_else(|| Error::InvalidGallery(Damage::Model.to_string()))?;
        let is_intact = stated.is_none() && claimed == Some(id);
        Ok(StoredModel { id, file: if is_intact { Ok(file) } else { Err(Damage::Model) }, checksum: stated })
    }

    /// `claimed` if it made any entry, and otherwise the model that made most of them.
    fn model_of_entries(&self, client: &mut Client, claimed: Option<ModelId>) -> Result<Option<ModelId>> {
        let query = format!(
            "SELECT coalesce(
                (SELECT $1::bytea FROM {0} WHERE {TEMPLATE_MODEL} = $1::bytea LIMIT 1),
                (SELECT mode() WITHIN GROUP (ORDER BY {TEMPLATE_MODEL}) FROM {0})
            )",
            self.prints
        );
        let row = client.query_one(&query, &[&claimed.map(|id| id.0.to_vec())]).map_err(failed)?;
        Ok(row.get::<_, Option<&[u8]>>(0).and_then(|id| id.try_into().ok()).map(ModelId))
    }

    /// Gives the first release's tables the checksum of their model's `file`. Only their owner can,
    /// and others go on without.
    pub fn add_checksum(&self, client: &mut Client, file: &[u8]) -> Result<()> {
        let (table, checksum) = (&self.gallery, checksum(file));
        let upgrade = format!(
            "ALTER TABLE {table} ADD COLUMN IF NOT EXISTS model_crc32 bigint;
            UPDATE {table} SET model_crc32 = {checksum} WHERE model_crc32 IS NULL"
        );
        match client.batch_execute(&upgrade) {
            Err(error) if error.code() == Some(&SqlState::INSUFFICIENT_PRIVILEGE) => Ok(()),
            result => result.map_err(failed),
        }
    }
}
