//! A gallery in PostgreSQL.

mod address;
mod claims;
mod connection;
mod database;
mod mirror;
mod password;
mod rows;
mod scan;
mod tables;
mod tls;

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use postgres::{Client, Transaction};
use ridgeprint::Model;
use ridgeprint_core::{
    Claim, Damage, Edit, Enrolment, Error, Finger, ModelId, People, PeopleIndex, Result, Shortlist, Store,
    Template, WritableStore,
};

pub use address::Address;
pub use connection::Connection;
pub use database::Database;
#[cfg(feature = "service")]
pub(crate) use database::SESSIONS;
use mirror::Mirror;
use scan::Census;
use tables::{StoredModel, Tables, checksum};

/// Up to this many people are counted for each search. Among more, the few whom the index has yet to
/// find gone raise the threshold by next to nothing.
const MOST_COUNTED: usize = 10_000;

/// People under ids in one schema's tables, with the model that made them. Nothing is encrypted.
///
/// Any number of threads and processes may use it at once.
pub struct PostgresGallery {
    database: Database,
    tables: Tables,
    model_id: ModelId,
    model: Mutex<StoredModel>,
    mirror: Mirror,
    /// The session that holds [`Connection::lock`], if one does.
    _lock: Mutex<Option<Connection>>,
}

/// The driver's own message leaves its causes out.
fn causes(error: &postgres::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

pub(crate) fn failed(error: postgres::Error) -> Error {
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
        let tables = Tables::of(&connection);
        let model = tables.read_model(&mut connection.client)?;
        Ok(Self {
            database: Database::of(&mut connection)?,
            tables,
            model_id: model.id,
            model: Mutex::new(model),
            mirror: Mirror::default(),
            _lock: Mutex::new(connection.is_locked.then_some(connection)),
        })
    }

    /// Starts a gallery for `model` with its `first` people. On any failure, nothing is made.
    pub fn create(mut connection: Connection, model: &Model, first: &[(String, Enrolment)]) -> Result<Self> {
        Tables::of(&connection).create(&mut connection, model, first)?;
        Self::open(connection)
    }

    /// Its database, for what is kept beside it.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// Migrates the first release's tables, which only their owner can do.
    pub fn upgrade(&self) -> Result<()> {
        if self.tables.has_people() {
            return Ok(());
        }
        self.tables.upgrade(&mut *self.database.writer()?)?;
        self.add_checksum()
    }

    /// Loads an index into memory, or brings it up to date, for a program that goes on searching. If the
    /// database restarts, searches scan the table until this is called again.
    pub fn keep_index(&self) -> Result<()> {
        self.upgrade()?;
        if self.mirror.catch_up(&[]) {
            Ok(())
        } else {
            self.mirror.load(self.database.connect()?, &self.tables)
        }
    }

    /// Erases from that index the people whom other programs have removed.
    pub fn sweep_index(&self) -> Result<()> {
        self.mirror.sweep(&mut *self.database.client()?, &self.tables)
    }

    /// The ids of the `count` people nearest to each finger of `probe`, and how many people there are.
    fn nearest(&self, client: &mut Client, probe: &Template, count: usize) -> Result<(Vec<String>, usize)> {
        let fingers = probe.fingers();
        let indexed = |index: &PeopleIndex| {
            (fingers.iter().flat_map(|finger| index.nearest(finger, count)).collect(), index.ids().len())
        };
        let found = self.mirror.index().as_ref().map(indexed);
        match found {
            Some((ids, people)) if people > MOST_COUNTED => Ok((ids, people)),
            Some((ids, _)) => Ok((ids, Census::take(client, &self.tables)?.people)),
            None => {
                let census = Census::take(client, &self.tables)?;
                let each = fingers.iter().map(|finger| census.nearest(client, &self.tables, finger, count));
                Ok((each.collect::<Result<Vec<_>>>()?.concat(), census.people))
            }
        }
    }

    fn model(&self) -> MutexGuard<'_, StoredModel> {
        self.model.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first release stored no checksum of the model.
    fn add_checksum(&self) -> Result<()> {
        if let StoredModel { file: Ok(file), checksum: stated @ None, .. } = &mut *self.model() {
            self.tables.add_checksum(&mut *self.database.writer()?, file)?;
            *stated = Some(checksum(file));
        }
        Ok(())
    }

    /// Runs `work` in a transaction that has the people with these `ids` to itself.
    fn change<T>(
        &self,
        client: &mut Client,
        ids: &[&str],
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let mut transaction = client.transaction().map_err(failed)?;
        // PostgreSQL has room for only so many locks, so ids share 1,024. They are taken in order.
        let lock = "SELECT pg_advisory_xact_lock('ridgeprint_prints'::regclass::oid::integer, key)
            FROM (SELECT DISTINCT hashtext(id) & 1023 FROM unnest($1::text[]) AS id ORDER BY 1) AS keys (key)";
        transaction.execute(lock, &[&rows::storable(ids)]).map_err(failed)?;
        let result = work(&mut transaction)?;
        transaction.commit().map_err(failed)?;
        Ok(result)
    }

    fn delete(&self, transaction: &mut Transaction, ids: &[&str]) -> Result<HashSet<String>> {
        let delete = format!("DELETE FROM {} WHERE id = ANY($1) RETURNING id", self.tables.prints);
        let rows = transaction.query(&delete, &[&rows::storable(ids)]).map_err(failed)?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }

    fn rewrite(&self, client: &mut Client, id: &str, edit: &mut Edit) -> Result<()> {
        self.change(client, &[id], |transaction| {
            let stored = rows::read(transaction, &self.tables, self.model_id, &[id])?.remove(id);
            // Rows that an `add` has committed since must stay, and fail the insertion.
            let gone = stored.as_ref().map(|_| id);
            let edited = edit(stored.and_then(|read| read.readable))?.map(|person| (id.to_owned(), person));
            self.delete(transaction, gone.as_slice())?;
            rows::insert(transaction, &self.tables, self.model_id, edited.as_slice())
        })
    }
}

/// Whether the first release's tables can hold this person.
fn is_one_print(person: &Enrolment) -> bool {
    person.impressions().map(Template::finger_count).sum::<usize>() == 1
        && person.finger(Finger::DEFAULT_NAME).is_some()
}

impl Store for PostgresGallery {
    fn model_id(&self) -> ModelId {
        self.model_id
    }

    fn shortlist(&self, probe: &Template, count: usize) -> Result<Shortlist> {
        let client = &mut *self.database.client()?;
        self.mirror.catch_up(&[]);
        loop {
            let (ids, among) = self.nearest(client, probe, count)?;
            let asked: Vec<&str> = ids.iter().map(String::as_str).collect();
            let mut people = rows::read(client, &self.tables, self.model_id, &asked)?;
            // Those who have been removed must not take the places of others.
            let gone: Vec<&str> = asked.into_iter().filter(|&id| !people.contains_key(id)).collect();
            if !gone.is_empty() && self.mirror.index().is_some() {
                self.mirror.catch_up(&gone);
            } else {
                let mut shortlist = Shortlist { among, ..Shortlist::default() };
                ids.iter()
                    .filter_map(|id| people.remove_entry(id))
                    .for_each(|(id, read)| shortlist.push(id, read));
                return Ok(shortlist);
            }
        }
    }
}

impl WritableStore for PostgresGallery {
    fn model_file(&self) -> Result<Vec<u8>> {
        self.model().file.clone().map_err(|_| Error::damaged_model(self.model_id))
    }

    fn count(&self) -> Result<usize> {
        Ok(Census::take(&mut *self.database.client()?, &self.tables)?.people)
    }

    fn ids(&self, after: &str, limit: usize) -> Result<Vec<String>> {
        let query =
            format!("SELECT DISTINCT id FROM {} WHERE id > $1 ORDER BY id LIMIT $2", self.tables.prints);
        let (after, limit) = (after.split('\0').next(), i64::try_from(limit).unwrap_or(i64::MAX));
        let rows = self.database.client()?.query(&query, &[&after, &limit]).map_err(failed)?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }

    fn get(&self, ids: &[&str]) -> Result<People> {
        let people = rows::read(&mut *self.database.client()?, &self.tables, self.model_id, ids)?;
        Ok(people.into_iter().map(|(id, read)| (id.clone(), read.whole(&id))).collect())
    }

    fn add(&self, people: &[(String, Enrolment)]) -> Result<()> {
        self.add_checksum()?;
        if !people.iter().all(|(_, person)| is_one_print(person)) {
            self.upgrade()?;
        }
        // The primary key keeps this apart from other changes, with no lock to hold them up.
        self.change(&mut *self.database.writer()?, &[], |transaction| {
            rows::insert(transaction, &self.tables, self.model_id, people)
        })
    }

    fn update(&self, id: &str, claim: Option<&Claim>, edit: &mut Edit) -> Result<()> {
        self.upgrade()?;
        let client = &mut *self.database.writer()?;
        match claim {
            Some(claim) => claims::holding(client, claim, |client| self.rewrite(client, id, edit)),
            None => self.rewrite(client, id, edit),
        }
    }

    fn remove(&self, ids: &[&str]) -> Result<Vec<String>> {
        self.add_checksum()?;
        let gone =
            self.change(&mut *self.database.writer()?, ids, |transaction| self.delete(transaction, ids))?;
        self.mirror.catch_up(&rows::storable(ids));
        Ok(gone.into_iter().collect())
    }

    fn check(&self) -> Result<Vec<Damage>> {
        let client = &mut *self.database.client()?;
        let model = self.tables.read_model(client)?.file.err();
        Ok(model.into_iter().chain(rows::damage(client, &self.tables, self.model_id)?).collect())
    }

    fn repair(&self, spare_model: &[u8]) -> Result<()> {
        self.add_checksum()?;
        let client = &mut *self.database.writer()?;
        for damage in rows::damage(client, &self.tables, self.model_id)? {
            damage.id().map_or(Ok(()), |id| self.rewrite(client, id, &mut Ok))?;
        }
        let mut model = self.model();
        if model.file.is_err() && model.checksum == Some(checksum(spare_model)) {
            let update = format!("UPDATE {} SET model = $1", self.tables.gallery);
            client.execute(&update, &[&spare_model]).map_err(failed)?;
            model.file = Ok(spare_model.to_vec());
        }
        Ok(())
    }
}
