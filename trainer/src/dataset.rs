//! A folder of prints, labelled by their names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use ridgeprint::{Dpi, Image};
use walkdir::WalkDir;

use crate::files;

const IMAGE_EXTENSIONS: [&str; 10] =
    ["png", "jpg", "jpeg", "bmp", "tif", "tiff", "webp", "pgm", "pnm", "wsq"];

/// The impressions of one finger.
#[derive(Clone, Debug)]
pub struct Finger {
    /// Whose it is. Where the names do not say, each finger is a person of its own.
    pub person: PathBuf,
    pub prints: Vec<PathBuf>,
}

/// The fingers under `folder`, from files named `[person_]finger_impression`. Labels mean nothing
/// from one subfolder to another. Templates count as prints if `with_templates`.
pub fn fingers(folder: &Path, with_templates: bool) -> Result<Vec<Finger>> {
    let mut fingers = BTreeMap::<PathBuf, Finger>::new();
    let mut seen = BTreeMap::new();
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible)
    {
        let path = entry?.into_path();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if !(IMAGE_EXTENSIONS.contains(&&*extension) || with_templates && extension == "rpt") || path.is_dir()
        {
            continue;
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let Some((finger, _)) = stem.rsplit_once('_') else {
            bail!(
                "{}: cannot tell which finger this is; name it [person_]finger_impression, as in 101_3.png",
                path.display()
            );
        };
        if let Some(twin) = seen.insert(path.with_file_name(&stem), path.clone()) {
            bail!("{} and {} name the same impression; keep one of them", twin.display(), path.display());
        }
        let person = path.with_file_name(finger.rsplit_once('_').map_or(finger, |(person, _)| person));
        fingers
            .entry(path.with_file_name(finger))
            .or_insert(Finger { person, prints: Vec::new() })
            .prints
            .push(path);
    }
    ensure!(!fingers.is_empty(), "{}: no prints were found in this folder", folder.display());
    Ok(fingers.into_values().collect())
}

/// Every print under `folder` with the number of its finger, each finger's together.
pub fn paths(folder: &Path, with_templates: bool) -> Result<Vec<(usize, PathBuf)>> {
    let fingers = fingers(folder, with_templates)?.into_iter().enumerate();
    Ok(fingers
        .flat_map(|(number, finger)| finger.prints.into_iter().map(move |path| (number, path)))
        .collect())
}

/// The same, decoded.
pub fn images(folder: &Path, dpi: Option<Dpi>) -> Result<Vec<(usize, Image)>> {
    paths(folder, false)?
        .into_par_iter()
        .map(|(finger, path)| Ok((finger, files::read_image(&path, dpi)?)))
        .collect()
}
