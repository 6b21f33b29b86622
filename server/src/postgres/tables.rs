//! A gallery's two tables: making them, and reading the model from them. `schema.sql` defines them.

use pgvector::HalfVector;
use postgres::error::SqlState;
use postgres::{Client, GenericClient, Row};
use ridgeprint::Model;
use ridgeprint_core::{Damage, Error, ModelId, Result, Template, check_id, finger_entries};

use super::connection::{Connection, pgvector_schema};
use super::failed;

const VERSION: i32 = 1;
/// The identity of the model in a row's template, in SQL.
const TEMPLATE_MODEL: &str = "substring(template FROM 9 FOR 16)";

/// The tables' names in SQL. They always carry their schema, so the search path decides nothing.
pub struct Tables {
    pub gallery: String,
    pub prints: String,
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

/// The id and the template in the first two columns of `row`.
pub fn entry(row: &Row, model: ModelId) -> Result<(String, std::result::Result<Template, Damage>)> {
    let id: String = row.try_get(0).map_err(failed)?;
    let template = row.try_get(1).ok().and_then(|bytes| Template::from_bytes(bytes).ok());
    let template = template.filter(|template| template.model() == model);
    Ok((id.clone(), template.ok_or(Damage::Entry(Some(id)))))
}

pub fn set_search_path(client: &mut impl GenericClient, path: &str) -> Result<()> {
    client.execute("SELECT set_config('search_path', $1, false)", &[&path]).map(drop).map_err(failed)
}

impl Tables {
    pub fn of(Connection { schema, .. }: &Connection) -> Self {
        Self {
            gallery: format!("{schema}.ridgeprint_gallery"),
            prints: format!("{schema}.ridgeprint_prints"),
        }
    }

    /// Makes the schema if need be, and the tables with their `first` entries, all or nothing.
    pub fn create(
        &self,
        connection: &mut Connection,
        model: &Model,
        first: &[(String, Template)],
    ) -> Result<()> {
        let Connection { client, schema, schema_name } = connection;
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
        transaction.batch_execute(include_str!("schema.sql")).map_err(failed)?;
        let file = model.to_bytes();
        let insert =
            format!("INSERT INTO {} (format_version, model, model_crc32) VALUES ($1, $2, $3)", self.gallery);
        transaction.execute(&insert, &[&VERSION, &file, &checksum(&file)]).map_err(failed)?;
        self.insert(&mut transaction, model.id(), first)?;
        transaction.commit().map_err(failed)
    }

    pub fn insert(
        &self,
        client: &mut impl GenericClient,
        model: ModelId,
        entries: &[(String, Template)],
    ) -> Result<()> {
        finger_entries::add(entries, |fingers| self.insert_rows(client, model, fingers))
    }

    fn insert_rows(
        &self,
        client: &mut impl GenericClient,
        model: ModelId,
        entries: &[(String, Template)],
    ) -> Result<()> {
        for (id, template) in entries {
            check_id(id)?;
            template.check_model(model)?;
        }
        let columns = entries.iter().map(|(id, template)| (id, vector(template), template.to_bytes()));
        let (ids, vectors, templates): (Vec<_>, Vec<_>, Vec<_>) = columns.collect();
        let insert = format!(
            "INSERT INTO {} (id, embedding, template) SELECT * FROM unnest($1::text[], $2::halfvec[], $3::bytea[])
            ON CONFLICT (id) DO NOTHING RETURNING id",
            self.prints
        );
        let mut transaction = client.transaction().map_err(failed)?;
        let rows = transaction.query(&insert, &[&ids, &vectors, &templates]).map_err(failed)?;
        let mut added: std::collections::HashSet<&str> = rows.iter().map(|row| row.get(0)).collect();
        match ids.into_iter().find(|id| !added.remove(id.as_str())) {
            Some(taken) => Err(Error::DuplicateId(taken.clone())),
            None => transaction.commit().map_err(failed),
        }
    }

    pub fn read_model(&self, client: &mut Client) -> Result<StoredModel> {
        let row = client.query_one(&format!("SELECT * FROM {}", self.gallery), &[]).map_err(failed)?;
        let version: i32 = row.try_get("format_version").map_err(failed)?;
        if version != VERSION {
            return Err(Error::InvalidGallery(format!(
                "it has format version {version}; upgrade Ridgeprint to read it"
            )));
        }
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
