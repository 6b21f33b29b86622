//! Finding the prints in folders.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

const IMAGE_EXTENSIONS: [&str; 10] =
    ["png", "jpg", "jpeg", "bmp", "tif", "tiff", "webp", "pgm", "pnm", "wsq"];

/// Files that hold pictures, and that a folder's prints do not include.
const OTHER_IMAGE_EXTENSIONS: [&str; 36] = [
    "an2", "arw", "avif", "cr2", "cr3", "dcm", "dib", "dng", "eft", "exr", "fir", "gif", "heic", "heif",
    "ico", "j2c", "j2k", "jfif", "jp2", "jpe", "jpf", "jpl", "jpx", "jxl", "nef", "nist", "pam", "pbm",
    "pcx", "pdf", "ppm", "psd", "qoi", "raw", "svg", "tga",
];

/// Why a file among [`Listing::unread`] gives no template.
pub const UNREAD: &str =
    "its extension is not that of a PNG, JPEG, BMP, TIFF, WebP, PGM or WSQ image; save it as one";

/// Files in order of their paths.
#[derive(Default)]
pub struct Listing {
    pub prints: Vec<PathBuf>,
    /// Images of other formats, which the user must be told of.
    pub unread: Vec<PathBuf>,
}

/// The images under `folder` that are not hidden, and its templates if `with_templates`.
pub fn prints_under(folder: &Path, with_templates: bool) -> Result<Listing> {
    let visible =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let mut listing = Listing::default();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(visible) {
        let entry = entry?;
        let extension = entry.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if entry.file_type().is_dir() {
            continue;
        } else if IMAGE_EXTENSIONS.contains(&&*extension) || with_templates && extension == "rpt" {
            listing.prints.push(entry.into_path());
        } else if OTHER_IMAGE_EXTENSIONS.contains(&&*extension) {
            listing.unread.push(entry.into_path());
        }
    }
    listing.prints.sort();
    listing.unread.sort();
    Ok(listing)
}

/// `paths`, each folder among them replaced by the prints under it. They will be stored under their
/// stems, so no two may share one.
pub fn named_prints(paths: &[PathBuf], with_templates: bool) -> Result<Listing> {
    let mut listing = Listing::default();
    for path in paths {
        if path.is_dir() {
            let Listing { prints, unread } = prints_under(path, with_templates)?;
            listing.prints.extend(prints);
            listing.unread.extend(unread);
        } else {
            listing.prints.push(path.clone());
        }
    }
    ensure!(listing.prints.len() + listing.unread.len() > 0, "no prints were found");
    check_stems(&listing.prints)?;
    Ok(listing)
}

/// A file's name without its extension.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Refuses two inputs with one stem. Many file systems ignore case, so this does too.
fn check_stems(paths: &[PathBuf]) -> Result<()> {
    let mut stems = HashMap::new();
    for path in paths {
        if let Some(other) = stems.insert(stem(path).to_lowercase(), path) {
            bail!(
                "{} and {} have one stem, and would be stored under one name; rename one",
                other.display(),
                path.display()
            );
        }
    }
    Ok(())
}
