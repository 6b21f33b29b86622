//! Pools of sessions in one gallery's schema. A session that the server has dropped is replaced.

use std::ops::DerefMut;
use std::time::Duration;

use postgres::Client;
use r2d2::{ManageConnection, NopErrorHandler, Pool};
use ridgeprint_core::{Error, Result};

use super::connection::{Connection, pgvector_schema};
use super::tables::set_search_path;
use super::{Address, failed};

/// The most sessions of each pool.
pub(crate) const SESSIONS: usize = 8;
/// How long a call waits for a session, as it does while the server restarts.
const PATIENCE: Duration = Duration::from_secs(5);

/// If the owner has added an HNSW index, its defaults would return too few rows. What is acknowledged
/// must be on disk.
const SETTINGS: &str = "
    SET hnsw.ef_search = 400; SET hnsw.iterative_scan = relaxed_order; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// The database of a gallery. Its clones share their sessions, and its calls block.
#[derive(Clone)]
pub struct Database {
    readers: Pool<Sessions>,
    /// Apart from the others, because an enrolment searches while it holds one of these.
    writers: Pool<Sessions>,
    sessions: Sessions,
    schema: String,
}

#[derive(Clone)]
struct Sessions {
    address: Address,
    search_path: String,
}

impl ManageConnection for Sessions {
    type Connection = Client;
    type Error = Error;

    fn connect(&self) -> Result<Client> {
        let mut client = Connection::open(&self.address)?.client;
        set_search_path(&mut client, &self.search_path)?;
        client.batch_execute(SETTINGS).map_err(failed)?;
        Ok(client)
    }

    fn is_valid(&self, client: &mut Client) -> Result<()> {
        client.is_valid(PATIENCE).map_err(failed)
    }

    fn has_broken(&self, client: &mut Client) -> bool {
        client.is_closed()
    }
}

impl Database {
    pub(super) fn of(Connection { client, address, schema, .. }: &mut Connection) -> Result<Self> {
        let search_path = format!("{schema}, {}", pgvector_schema(client)?);
        let sessions = Sessions { address: address.clone(), search_path };
        let pool = || {
            Pool::builder()
                .max_size(SESSIONS as u32)
                .min_idle(Some(0))
                .connection_timeout(PATIENCE)
                .error_handler(Box::new(NopErrorHandler))
                .build_unchecked(sessions.clone())
        };
        Ok(Self { readers: pool(), writers: pool(), sessions, schema: schema.clone() })
    }

    /// A session, which goes back to the pool when it is dropped.
    pub fn client(&self) -> Result<impl DerefMut<Target = Client> + use<>> {
        self.readers.get().map_err(unavailable)
    }

    pub(super) fn writer(&self) -> Result<impl DerefMut<Target = Client> + use<>> {
        self.writers.get().map_err(unavailable)
    }

    /// A session outside the pools.
    pub(super) fn connect(&self) -> Result<Client> {
        self.sessions.connect()
    }

    /// The gallery's schema, quoted for SQL.
    pub fn schema(&self) -> &str {
        &self.schema
    }
}

fn unavailable(error: r2d2::Error) -> Error {
    Error::Database(error.to_string())
}
