//! Prints whose fingers are known, from a folder or a manifest.

mod folder;
mod manifest;
mod minutiae;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use ridgeprint::{Dpi, Image};

use crate::files;
pub use minutiae::{LabelFile, minutiae};

/// Skipped files that are named one by one.
const LISTED: usize = 20;

/// The impressions of one finger.
#[derive(Clone, Debug)]
pub struct Finger {
    /// Whose it is. Where the labels do not say, each finger is a person of its own.
    pub person: String,
    /// The first impression comes first.
    pub prints: Vec<PathBuf>,
}

pub struct Dataset {
    source: PathBuf,
    /// What told the fingers apart.
    layout: &'static str,
    pub fingers: Vec<Finger>,
    /// Each file that was left out, and why.
    skipped: Vec<String>,
}

/// Prints on their way into fingers.
#[derive(Default)]
struct Sorting {
    fingers: BTreeMap<String, Finger>,
    skipped: Vec<String>,
}

impl Sorting {
    fn add(&mut self, person: String, finger: String, path: PathBuf) {
        self.fingers.entry(finger).or_insert(Finger { person, prints: Vec::new() }).prints.push(path);
    }

    fn skip(&mut self, path: &Path, why: impl std::fmt::Display) {
        self.skipped.push(format!("{}: {why}", path.display()));
    }
}

impl Dataset {
    /// Reads the labels of a folder or a manifest. Templates count as prints if `with_templates`.
    pub fn read(source: &Path, with_templates: bool) -> Result<Self> {
        let mut sorting = Sorting::default();
        let layout = files::naming(source, || match std::fs::metadata(source)?.is_dir() {
            true => folder::sort(source, with_templates, &mut sorting),
            false => manifest::sort(source, &mut sorting),
        })?;
        let fingers = sorting.fingers.into_values().collect();
        Self { source: source.to_owned(), layout, fingers, skipped: sorting.skipped }.unless_empty()
    }

    /// The same without the prints that `check` refuses.
    pub fn checked(mut self, check: impl Fn(&Path) -> Result<()> + Sync) -> Result<Self> {
        let refusals = self.fingers.par_iter_mut().flat_map_iter(|finger| {
            let mut refusals = Vec::new();
            finger
                .prints
                .retain(|path| check(path).map_err(|error| refusals.push(format!("{error:#}"))).is_ok());
            refusals
        });
        self.skipped.par_extend(refusals);
        self.fingers.retain(|finger| !finger.prints.is_empty());
        self.unless_empty()
    }

    fn unless_empty(self) -> Result<Self> {
        ensure!(
            !self.fingers.is_empty(),
            "{}: no prints were found{}",
            self.source.display(),
            self.omissions()
        );
        Ok(self)
    }

    /// What was found, and what was skipped and why.
    pub fn summary(&self) -> String {
        let prints: usize = self.fingers.iter().map(|finger| finger.prints.len()).sum();
        let people = self.fingers.iter().map(|finger| &finger.person).collect::<BTreeSet<_>>().len();
        let Self { source, layout, fingers, .. } = self;
        let (source, fingers) = (source.display(), fingers.len());
        format!(
            "{source}: {prints} prints of {fingers} fingers of {people} people, {layout}{}",
            self.omissions()
        )
    }

    fn omissions(&self) -> String {
        let listed = self.skipped.iter().take(LISTED).map(|why| format!("\n  skipped {why}"));
        let rest = self.skipped.len().saturating_sub(LISTED);
        listed.chain((rest > 0).then(|| format!("\n  and {rest} more"))).collect()
    }
}

/// Every print of `source` with the number of its finger, each finger's together.
pub fn paths(source: &Path, with_templates: bool) -> Result<Vec<(usize, PathBuf)>> {
    let dataset = Dataset::read(source, with_templates)?;
    if !dataset.skipped.is_empty() {
        eprintln!("{}", dataset.summary());
    }
    let fingers = dataset.fingers.into_iter().enumerate();
    Ok(fingers
        .flat_map(|(number, finger)| finger.prints.into_iter().map(move |path| (number, path)))
        .collect())
}

/// The same, decoded.
pub fn images(source: &Path, dpi: Option<Dpi>) -> Result<Vec<(usize, Image)>> {
    paths(source, false)?
        .into_par_iter()
        .map(|(finger, path)| Ok((finger, files::read_image(&path, dpi)?)))
        .collect()
}
