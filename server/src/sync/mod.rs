//! Hosting for vaults that sync. A collection is a numbered list of commits, each with its records.
//! All of them are encrypted, and it is the devices that check them: `docs/sync.md` has the protocol.

mod endpoints;
mod folder;
mod tables;
mod wire;

use std::sync::Arc;

use ridgeprint_core::Result;
use utoipa_axum::router::OpenApiRouter;

use crate::service::Backend;
use wire::{Address, Collection, Upload};

/// The most commits in one reply.
const PAGE_COMMITS: u32 = 500;
/// A reply of records ends with the one that takes it past this many bytes.
const PAGE_BYTES: usize = 4 << 20;

/// Where collections are kept.
trait Collections: Send + Sync {
    /// Up to [`PAGE_COMMITS`] commits in a row, starting with number `from`.
    fn commits(&self, collection: &Collection, from: u32) -> Result<Vec<Vec<u8>>>;

    /// Stores `upload` durably and erases the records that it names, if `number` is the next one.
    fn append(&self, collection: &Collection, number: u32, upload: &Upload) -> Result<bool>;

    /// The first of `wanted`, up to [`PAGE_BYTES`]. One that is not there is empty.
    fn records(&self, collection: &Collection, wanted: &[Address]) -> Result<Vec<Vec<u8>>>;
}

/// The endpoints under `/v1/sync`, which keep their data beside the gallery's.
pub fn routes(backend: &Backend) -> Result<OpenApiRouter> {
    Ok(endpoints::router(match backend {
        Backend::File(gallery) => Arc::new(folder::Folder::beside(gallery)?),
        Backend::Database(database) => Arc::new(tables::Tables::of(database.clone())),
    }))
}
