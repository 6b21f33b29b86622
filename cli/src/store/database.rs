//! A gallery in PostgreSQL, where pgvector makes the shortlist.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use postgres::config::{Host, SslMode};
use postgres::{Client, Config, Row};
use ridgeprint::{Model, ModelId, Template};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Access, Store};

const VERSION: i32 = 1;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Database {
    client: Client,
    model: Model,
}

impl Database {
    /// No error repeats `url`, which may hold a password.
    pub fn open(url: &str, access: Access) -> Result<Self> {
        let mut client = connect(url).context("the database could not be reached")?;
        if !matches!(access, Access::Read) {
            // Writers take turns, as they do with a file. The lock ends with the connection.
            client.execute("SELECT pg_advisory_lock(hashtext('ridgeprint ' || current_schema()))", &[])?;
        }
        let exists: bool =
            client.query_one("SELECT to_regclass('ridgeprint_gallery') IS NOT NULL", &[])?.get(0);
        match (exists, access) {
            (true, _) => {}
            (false, Access::Create(model)) => {
                let mut transaction = client.transaction()?;
                let advice = "the gallery's tables could not be made; the server needs pgvector 0.8 or later";
                transaction.batch_execute(include_str!("schema.sql")).context(advice)?;
                let insert = "INSERT INTO ridgeprint_gallery (format_version, model) VALUES ($1, $2)";
                transaction.execute(insert, &[&VERSION, &model.to_bytes()])?;
                transaction.commit()?;
            }
            (false, _) => bail!("this database holds no gallery; `ridgeprint index` starts one"),
        }
        let row = client.query_one("SELECT format_version, model FROM ridgeprint_gallery", &[])?;
        let version: i32 = row.try_get(0)?;
        ensure!(
            version == VERSION,
            "the gallery has format version {version}; upgrade Ridgeprint to read it"
        );
        Ok(Self { model: Model::from_bytes(row.try_get(1)?)?, client })
    }
}

fn connect(url: &str) -> Result<Client> {
    let mut config: Config = url.parse()?;
    config.ssl_mode(ssl_mode(&config));
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    let mut roots = rustls::RootCertStore::empty();
    if config.get_ssl_mode() != SslMode::Disable {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but the other provider takes minutes to build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ClientConfig::builder_with_provider(provider);
    let tls = tls.with_safe_default_protocol_versions()?.with_root_certificates(roots).with_no_client_auth();
    Ok(config.connect(MakeRustlsConnect::new(tls))?)
}

/// PostgreSQL's default falls back to plain text. Here templates leave the machine only over TLS,
/// unless the URL says `sslmode=disable`.
fn ssl_mode(config: &Config) -> SslMode {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    let local =
        config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
    match config.get_ssl_mode() {
        SslMode::Prefer if local => SslMode::Disable,
        SslMode::Prefer => SslMode::Require,
        chosen => chosen,
    }
}

/// pgvector's text form. Every value is whole and small, so a `halfvec` holds it exactly.
fn vector(template: &Template) -> String {
    format!("{:?}", template.quantised_embedding())
}

fn entries<C: FromIterator<(String, Template)>>(rows: Vec<Row>, model: ModelId) -> Result<C> {
    let entry = |row: Row| {
        let id: String = row.try_get(0)?;
        let template = Template::from_bytes(row.try_get(1)?);
        let template = template.and_then(|template| template.check_model(model).map(|()| template));
        let template = template.with_context(|| format!("the entry {id:?}"))?;
        Ok((id, template))
    };
    rows.into_iter().map(entry).collect()
}

impl Store for Database {
    fn model_id(&self) -> ModelId {
        self.model.id()
    }

    fn model(&mut self) -> Result<Model> {
        Ok(self.model.clone())
    }

    fn len(&mut self) -> Result<usize> {
        Ok(self.client.query_one("SELECT count(*) FROM ridgeprint_prints", &[])?.get::<_, i64>(0) as usize)
    }

    fn get(&mut self, ids: &[&str]) -> Result<HashMap<String, Template>> {
        let query = "SELECT id, template FROM ridgeprint_prints WHERE id = ANY($1)";
        entries(self.client.query(query, &[&ids])?, self.model_id())
    }

    fn add(&mut self, entries: &[(String, Template)]) -> Result<()> {
        let columns = entries.iter().map(|(id, template)| (id, vector(template), template.to_bytes()));
        let (ids, vectors, templates): (Vec<_>, Vec<_>, Vec<_>) = columns.collect();
        let insert = "INSERT INTO ridgeprint_prints (id, embedding, template)
            SELECT * FROM unnest($1::text[], $2::text[]::halfvec[], $3::bytea[])";
        self.client.execute(insert, &[&ids, &vectors, &templates])?;
        Ok(())
    }

    fn remove(&mut self, id: &str) -> Result<bool> {
        Ok(self.client.execute("DELETE FROM ridgeprint_prints WHERE id = $1", &[&id])? > 0)
    }

    fn shortlist(&mut self, probe: &Template, count: usize) -> Result<Vec<(String, Template)>> {
        // If the owner has added an HNSW index, its defaults would return too few rows.
        self.client.batch_execute("SET hnsw.ef_search = 400; SET hnsw.iterative_scan = relaxed_order")?;
        let query =
            "SELECT id, template FROM ridgeprint_prints ORDER BY embedding <=> $1::text::halfvec LIMIT $2";
        entries(self.client.query(query, &[&vector(probe), &(count as i64)])?, self.model_id())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls_unless_the_url_says_so() {
        for (url, expected) in [
            ("postgresql://db.example/prints", SslMode::Require),
            ("postgresql://localhost,db.example/prints", SslMode::Require),
            ("postgresql://localhost/prints?hostaddr=192.0.2.1", SslMode::Require),
            ("postgresql://db.example/prints?sslmode=disable", SslMode::Disable),
            ("postgresql://127.0.0.1/prints", SslMode::Disable),
            ("postgresql://localhost/prints?sslmode=require", SslMode::Require),
        ] {
            assert_eq!(ssl_mode(&url.parse().unwrap()), expected, "{url}");
        }
    }
}
