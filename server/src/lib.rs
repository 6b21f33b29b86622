//! Ridgeprint on a server: a gallery in PostgreSQL, where pgvector makes the shortlist, and the HTTP service.

mod postgres;
#[cfg(feature = "service")]
pub mod service;
#[cfg(feature = "service")]
mod sync;

pub use self::postgres::{Address, Connection, Database, PostgresGallery};
