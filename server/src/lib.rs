//! Ridgeprint on a server: a gallery in PostgreSQL, where pgvector makes the shortlist.

mod postgres;

pub use self::postgres::{Address, Connection, Database, PostgresGallery};
