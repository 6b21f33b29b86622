//! `ridgeprint index`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rayon::prelude::*;
use ridgeprint::{Enrolment, Model};
use ridgeprint_core::{WritableStore, check_id};
use ridgeprint_files::{self as files, Listing, progress};
use serde::Serialize;

use super::Options;
use super::recogniser::{Recogniser, model_of};
use crate::store::{Access, Gallery, Place};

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
        let place = Place::parse(&self.gallery)?;
        let Listing { prints: paths, unread } = files::named_prints(&self.paths, true)?;
        let mut store = place.open_if_present(Access::Change)?;
        let recogniser = match &store {
            Some(store) => Recogniser::for_store(&**store, options)?,
            None => {
                Recogniser::of(options.model_for(paths.iter().find_map(|path| model_of(path)))?, options)?
            }
        };
        unread.iter().for_each(|path| eprintln!("skipped {}: {}", path.display(), files::UNREAD));
        let mut tally = Tally { skipped: unread.len(), ..Tally::default() };

        let bar = progress::bar(paths.len() as u64, 0, "prints");
        for batch in paths.chunks(BATCH) {
            let entry = |path: &PathBuf| {
                let id = files::stem(path);
                files::naming(path, || Ok(check_id(&id)?))?;
                anyhow::Ok((id, recogniser.person(path)?))
            };
            let report = |error: &anyhow::Error| bar.suspend(|| eprintln!("skipped {error:#}"));
            let entries: Vec<_> =
                batch.par_iter().filter_map(|path| entry(path).inspect_err(report).ok()).collect();
            tally.skipped += batch.len() - entries.len();
            bar.suspend(|| store_batch(&place, &mut store, &recogniser.model, entries, &mut tally))?;
            bar.inc(batch.len() as u64);
        }
        drop(bar);
        tally.entries = store.map_or(Ok(0), |store| store.count())?;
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
        ensure!(skipped < paths.len() + unread.len(), "no print gave a template");
        Ok(())
    }
}

/// A gallery is started only with its first entries, so that a run that fails leaves none.
fn store_batch(
    place: &Place,
    store: &mut Option<Gallery>,
    model: &Model,
    entries: Vec<(String, Enrolment)>,
    tally: &mut Tally,
) -> Result<()> {
    match store {
        Some(store) => add_new(&**store, entries, tally),
        None if entries.is_empty() => Ok(()),
        None => {
            *store = place.create(model, &entries)?;
            if store.is_some() {
                tally.added += entries.len();
                return Ok(());
            }
            add_new(&**store.insert(place.open(Access::Change)?), entries, tally)
        }
    }
}

fn add_new(
    store: &dyn WritableStore,
    mut entries: Vec<(String, Enrolment)>,
    tally: &mut Tally,
) -> Result<()> {
    let stored = store.get(&entries.iter().map(|(id, _)| id.as_str()).collect::<Vec<_>>())?;
    for (id, person) in entries.extract_if(.., |(id, _)| stored.contains_key(id)) {
        if stored[&id].as_ref() == Ok(&person) {
            tally.unchanged += 1;
            continue;
        }
        tally.conflicts += 1;
        match &stored[&id] {
            Ok(_) => eprintln!("skipped {id}: the gallery holds another print under this id"),
            Err(damage) => eprintln!("skipped {id}: {damage}; remove it, and add it again"),
        }
    }
    tally.added += entries.len();
    Ok(store.add(&entries)?)
}
