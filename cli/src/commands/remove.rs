//! `ridgeprint remove`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::Options;
use crate::store::{Access, Place};

#[derive(Args)]
pub struct Remove {
    /// A gallery file or a postgresql:// URL
    gallery: PathBuf,
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

impl Remove {
    pub fn run(self, options: &Options) -> Result<()> {
        let store = Place::parse(&self.gallery)?.open(Access::Change)?;
        let ids: Vec<&str> = self.ids.iter().map(String::as_str).collect();
        let gone: HashSet<String> = store.remove(&ids)?.into_iter().collect();
        let (removed, entries) = (gone.len(), store.count()?);
        let result = serde_json::json!({ "removed": removed, "entries": entries });
        options.print(&result, || format!("removed {removed}; the gallery holds {entries}"))?;
        let absent: Vec<&str> = ids.into_iter().filter(|&id| !gone.contains(id)).collect();
        ensure!(absent.is_empty(), "the gallery has no {absent:?}");
        Ok(())
    }
}
