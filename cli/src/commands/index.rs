//! `ridgeprint index` and `ridgeprint remove`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rayon::prelude::*;
use ridgeprint::Model;
use ridgeprint::Template;
use ridgeprint::gallery::check_id;
use ridgeprint_trainer::{files, progress};
use serde::Serialize;

use super::Options;
use super::recogniser::Recogniser;
use crate::store::{self, Access, Store};

/// Prints stored at a time, which is the most work that a killed run loses.
const BATCH: usize = 512;

#[derive(Args)]
pub struct Index {
    /// A gallery file, which is created if need be, or a postgresql:// URL. It is not encrypted
    gallery: PathBuf,
    /// Images, templates, or folders of them. Each is added under its file's stem
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Remove {
    /// A gallery file or a postgresql:// URL
    gallery: PathBuf,
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

#[derive(Default, Serialize)]
struct Tally {
    added: usize,
    /// Prints that were there already, as after a run that was stopped.
    unchanged: usize,
    /// Prints that gave no template.
    skipped: usize,
    /// Prints whose id is another's.
    conflicts: usize,
    /// In the gallery, at the end.
    entries: usize,
}

impl Index {
    pub fn run(self, options: &Options) -> Result<()> {
        let (paths, named) = (files::named_prints(&self.paths, true)?, options.named_model()?);
        let if_new = named.clone().unwrap_or_else(Model::shipped);
        let mut store = store::open(&self.gallery, Access::Create(&if_new))?;
        let recogniser = Recogniser::for_store(&mut *store, named, options)?;

        let (bar, mut tally) = (progress::bar(paths.len() as u64, 0, "prints"), Tally::default());
        for batch in paths.chunks(BATCH) {
            let entry = |path: &PathBuf| {
                let id = files::stem(path);
                files::naming(path, || Ok(check_id(&id)?))?;
                anyhow::Ok((id, recogniser.template(path)?))
            };
            let report = |error: &anyhow::Error| bar.suspend(|| eprintln!("skipped {error:#}"));
            let entries: Vec<_> =
                batch.par_iter().filter_map(|path| entry(path).inspect_err(report).ok()).collect();
            tally.skipped += batch.len() - entries.len();
            bar.suspend(|| add_new(&mut *store, entries, &mut tally))?;
            bar.inc(batch.len() as u64);
        }
        drop(bar);
        tally.entries = store.len()?;
        let Tally { added, unchanged, skipped, conflicts, entries } = tally;
        options.print(&tally, || {
            format!(
                "added {added}, already there {unchanged}, skipped {}; the gallery holds {entries}",
                skipped + conflicts
            )
        })?;
        ensure!(
            conflicts == 0,
            "{conflicts} ids are taken by other prints; rename the files, or `ridgeprint remove` those ids"
        );
        ensure!(skipped < paths.len(), "no print gave a template");
        Ok(())
    }
}

fn add_new(store: &mut dyn Store, mut entries: Vec<(String, Template)>, tally: &mut Tally) -> Result<()> {
    let stored = store.get(&entries.iter().map(|(id, _)| id.as_str()).collect::<Vec<_>>())?;
    for (id, template) in entries.extract_if(.., |(id, _)| stored.contains_key(id)) {
        if stored[&id] == template {
            tally.unchanged += 1;
        } else {
            tally.conflicts += 1;
            eprintln!("skipped {id}: the gallery holds another print under this id");
        }
    }
    tally.added += entries.len();
    store.add(&entries)
}

impl Remove {
    pub fn run(self, options: &Options) -> Result<()> {
        let mut store = store::open(&self.gallery, Access::Change)?;
        let mut absent = Vec::new();
        for id in &self.ids {
            absent.extend((!store.remove(id)?).then_some(id));
        }
        let (removed, entries) = (self.ids.len() - absent.len(), store.len()?);
        let result = serde_json::json!({ "removed": removed, "entries": entries });
        options.print(&result, || format!("removed {removed}; the gallery holds {entries}"))?;
        ensure!(absent.is_empty(), "the gallery has no {absent:?}");
        Ok(())
    }
}
