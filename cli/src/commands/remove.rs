//! `ridgeprint remove`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use ridgeprint_core::{Error, WritableStore, remove_finger};

use super::Options;
use crate::store::{Access, Place};

#[derive(Args)]
pub struct Remove {
    /// A gallery file or a postgresql:// URL
    gallery: PathBuf,
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Erase only the finger of this name. A person goes with their last finger
    #[arg(long, value_name = "NAME")]
    finger: Option<String>,
}

impl Remove {
    pub fn run(self, options: &Options) -> Result<()> {
        let store = Place::parse(&self.gallery)?.open(Access::Change)?;
        let ids: Vec<&str> = self.ids.iter().map(String::as_str).collect();
        let gone: HashSet<String> = match &self.finger {
            Some(name) => remove_fingers(&*store, &ids, name)?,
            None => store.remove(&ids)?,
        }
        .into_iter()
        .collect();
        let (removed, entries) = (gone.len(), store.count()?);
        let result = serde_json::json!({ "removed": removed, "entries": entries });
        options.print(&result, || format!("removed {removed}; the gallery holds {entries}"))?;
        let absent: Vec<&str> = ids.into_iter().filter(|&id| !gone.contains(id)).collect();
        let lacking = self.finger.map(|name| format!(" with a finger named {name:?}")).unwrap_or_default();
        ensure!(absent.is_empty(), "the gallery has no {absent:?}{lacking}");
        Ok(())
    }
}

/// Returns the ids that had such a finger.
fn remove_fingers(store: &dyn WritableStore, ids: &[&str], name: &str) -> Result<Vec<String>> {
    let mut gone = Vec::new();
    for &id in ids {
        match remove_finger(store, id, name) {
            Err(Error::UnknownId(_) | Error::UnknownFinger(_)) => {}
            result => gone.push(result.map(|_| id.to_owned())?),
        }
    }
    Ok(gone)
}
