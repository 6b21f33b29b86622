//! People as rows of `ridgeprint_prints`: reading, writing and checking them.

use std::collections::{HashMap, HashSet};

use pgvector::HalfVector;
use postgres::GenericClient;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::ToSql;
use ridgeprint_core::rows::{self, Read, Row};
use ridgeprint_core::{Damage, Enrolment, Error, ModelId, Result, Template};

use super::failed;
use super::tables::{Tables, vector};

/// A row's embedding may be scaled and rounded, but must point this nearly as its template's does.
const LEAST_AGREEMENT: f32 = 0.999;

/// PostgreSQL's text cannot hold a NUL, so no such id is there.
pub fn storable<'a>(ids: &[&'a str]) -> Vec<&'a str> {
    ids.iter().copied().filter(|id| !id.contains('\0')).collect()
}

fn template(row: &postgres::Row, model: ModelId) -> Option<Template> {
    Template::from_bytes(row.try_get("template").ok()?).ok().filter(|template| template.model() == model)
}

/// What can be read of those of `ids` that are there.
pub fn read(
    client: &mut impl GenericClient,
    tables: &Tables,
    model: ModelId,
    ids: &[&str],
) -> Result<HashMap<String, Read>> {
    let query = format!(
        "SELECT id, finger, impression, template FROM {} WHERE id = ANY($1) ORDER BY id, number",
        tables.rows()
    );
    let stored = client.query(&query, &[&storable(ids)]).map_err(failed)?;
    let row = |row: &postgres::Row| {
        let impression = row.get::<_, i16>(2).try_into().ok()?;
        Some(Row { finger: row.get(1), impression, template: template(row, model)? })
    };
    let people = stored.chunk_by(|a, b| a.get::<_, &str>(0) == b.get::<_, &str>(0));
    Ok(people.map(|rows| (rows[0].get(0), Read::of(rows.iter().map(row)))).collect())
}

/// Fails if any id is taken, and must then be rolled back.
pub fn insert(
    transaction: &mut impl GenericClient,
    tables: &Tables,
    model: ModelId,
    people: &[(String, Enrolment)],
) -> Result<()> {
    let mut new = Vec::new();
    for (id, person) in people {
        if storable(&[id]).is_empty() {
            return Err(Error::UnstorableId("PostgreSQL's text has no NUL character"));
        }
        new.extend(
            rows::of(id, person, model)?.into_iter().zip(0i16..).map(|(row, number)| (id, number, row)),
        );
    }
    let columns = new.iter().map(|(id, number, Row { finger, impression, template })| {
        (*id, vector(template), template.to_bytes(), finger, i16::from(*impression), *number)
    });
    let (ids, vectors, templates, fingers, impressions, numbers): (
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
    ) = columns.collect();
    let values: [&(dyn ToSql + Sync); 6] = [&ids, &vectors, &templates, &fingers, &impressions, &numbers];
    let names = if tables.has_people() {
        "id, embedding, template, finger, impression, number"
    } else {
        "id, embedding, template"
    };
    let insert = format!(
        "INSERT INTO {} ({names}) SELECT {names}
        FROM unnest($1::text[], $2::halfvec[], $3::bytea[], $4::text[], $5::smallint[], $6::smallint[])
            AS new (id, embedding, template, finger, impression, number)
        ON CONFLICT DO NOTHING RETURNING id",
        tables.prints
    );
    let (added, mut counts) =
        (transaction.query(&insert, &values).map_err(failed)?, HashMap::<&str, isize>::new());
    ids.iter().for_each(|id| *counts.entry(id).or_default() += 1);
    added.iter().for_each(|row| *counts.entry(row.get(0)).or_default() -= 1);
    ids.iter().find(|id| counts[id.as_str()] != 0).map_or(Ok(()), |&id| Err(Error::DuplicateId(id.clone())))
}

/// What is wrong with each damaged person.
pub fn damage(client: &mut impl GenericClient, tables: &Tables, model: ModelId) -> Result<Vec<Damage>> {
    let query = format!("SELECT id, template, embedding FROM {}", tables.rows());
    let (mut rows, mut damage) = (client.query_raw(&query, [0; 0]).map_err(failed)?, Vec::new());
    while let Some(row) = rows.next().map_err(failed)? {
        match template(&row, model) {
            Some(template) if row.try_get(2).is_ok_and(|stored| agrees(&stored, &template)) => {}
            Some(_) => damage.push(Damage::Index(row.get(0))),
            None => damage.push(Damage::Entry(Some(row.get(0)))),
        }
    }
    let mut named = HashSet::new();
    damage.retain(|damage| named.insert(damage.clone()));
    Ok(damage)
}

fn agrees(stored: &HalfVector, template: &Template) -> bool {
    let values = stored.as_slice().iter().map(|value| value.to_f32());
    let dot: f32 = values.clone().zip(template.embedding()).map(|(a, b)| a * b).sum();
    dot > LEAST_AGREEMENT * values.map(|value| value * value).sum::<f32>().sqrt()
}
