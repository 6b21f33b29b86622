//! A session with the server, and the one schema that its gallery is in.

use postgres::{Client, GenericClient};
use ridgeprint_core::{Error, Result};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Address, causes, failed, password, tls};

/// The first schema that the search path names. PostgreSQL would pass over one that is missing or
/// has no gallery, and so merge two galleries. Only its default, `$user`, is passed over here.
const SCHEMA: &str = r#"
    SELECT name, quote_ident(name) FROM (
        SELECT coalesce(replace(part[1], '""', '"'), lower(part[2])) AS given, place
        FROM regexp_matches(current_setting('search_path'), '"((?:[^"]|"")*)"|([^,\s]+)', 'g')
            WITH ORDINALITY AS parts (part, place)
    ) AS path,
    LATERAL (SELECT (CASE given WHEN '$user' THEN current_user::text ELSE given END)::name::text) AS resolved (name),
    LATERAL (SELECT to_regclass('ridgeprint_gallery')) AS visible (gallery)
    WHERE given <> '' AND (given <> '$user' OR name = coalesce(
        (SELECT nspname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE pg_class.oid = gallery),
        current_schema()
    ))
    ORDER BY place LIMIT 1"#;

const PGVECTOR: &str = "
    SELECT extnamespace::regnamespace::text, extversion FROM pg_extension WHERE extname = 'vector'";

/// A connection to a database that may or may not hold a gallery yet.
pub struct Connection {
    pub(super) client: Client,
    pub(super) schema_name: String,
    /// The same, quoted for SQL.
    pub(super) schema: String,
    pub(super) address: Address,
    pub(super) is_locked: bool,
}

impl Connection {
    /// Connects to the server.
    pub fn open(address: &Address) -> Result<Self> {
        let (mut config, (ssl_mode, tls)) = (address.config()?, tls::configure(address)?);
        if let Some(password) =
            config.get_password().is_none().then(|| password::from_file(address)).flatten()
        {
            config.password(password);
        }
        let mut client = config.ssl_mode(ssl_mode).connect(MakeRustlsConnect::new(tls)).map_err(|error| {
            let cause = causes(&error);
            let advice = if cause.contains("UnknownIssuer") {
                "; name its authority's certificate in sslrootcert"
            } else {
                ""
            };
            Error::Database(format!("the database could not be reached: {cause}{advice}"))
        })?;
        let row = client.query_opt(SCHEMA, &[]).map_err(failed)?;
        let row =
            row.ok_or_else(|| Error::Database("the search_path names no schema for a gallery".into()))?;
        Ok(Self {
            client,
            schema_name: row.get(0),
            schema: row.get(1),
            address: address.clone(),
            is_locked: false,
        })
    }

    /// Keeps other commands from writing until this connection ends. If one is at work, this calls `waiting`
    /// and blocks until it is done.
    pub fn lock(&mut self, waiting: impl FnOnce()) -> Result<()> {
        let key = format!("ridgeprint {}", self.schema_name);
        let row = self.client.query_one("SELECT pg_try_advisory_lock(hashtext($1))", &[&key]);
        if !row.map_err(failed)?.get::<_, bool>(0) {
            waiting();
            self.client.execute("SELECT pg_advisory_lock(hashtext($1))", &[&key]).map_err(failed)?;
        }
        self.is_locked = true;
        Ok(())
    }

    /// Whether the schema holds a gallery.
    pub fn has_gallery(&mut self) -> Result<bool> {
        let query = "SELECT FROM pg_tables WHERE schemaname = $1::text AND tablename = 'ridgeprint_gallery'";
        Ok(self.client.query_opt(query, &[&self.schema_name]).map_err(failed)?.is_some())
    }
}

/// The quoted name of the schema that holds pgvector, which is installed if need be. A database has
/// it once, so it goes where every gallery's owner can reach it.
pub fn pgvector_schema(client: &mut impl GenericClient) -> Result<String> {
    if client.query_opt(PGVECTOR, &[]).map_err(failed)?.is_none() {
        let has_public =
            client.query_opt("SELECT FROM pg_namespace WHERE nspname = 'public'", &[]).map_err(failed)?;
        let place = has_public.map_or("", |_| "SCHEMA public");
        let install = format!(
            "SELECT pg_advisory_xact_lock(hashtext('ridgeprint: pgvector')); CREATE EXTENSION IF NOT EXISTS vector {place}"
        );
        client.batch_execute(&install).map_err(|error| {
            Error::Database(format!("pgvector could not be added to the database: {}", causes(&error)))
        })?;
    }
    let row = client.query_one(PGVECTOR, &[]).map_err(failed)?;
    let version: &str = row.get(1);
    if version.split('.').map(|part| part.parse().unwrap_or(0)).lt([0, 8]) {
        return Err(Error::Database(format!("the database has pgvector {version}, and needs 0.8 or later")));
    }
    Ok(row.get(0))
}
