//! Finding the prints in folders.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ridgeprint::minutiae::is_record;
use walkdir::{DirEntry, WalkDir};

/// Of images, and of containers of them.
const IMAGE_EXTENSIONS: [&str; 28] = [
    "an2", "an2k", "bmp", "dib", "ebts", "eft", "fir", "gif", "j2c", "j2k", "jfif", "jp2", "jpe", "jpeg",
    "jpf", "jpg", "jpx", "nist", "pam", "pbm", "pgm", "png", "pnm", "ppm", "tif", "tiff", "webp", "wsq",
];

/// Files that hold pictures, and that a folder's prints do not include.
const OTHER_IMAGE_EXTENSIONS: [&str; 20] = [
    "arw", "avif", "cr2", "cr3", "dcm", "dng", "exr", "heic", "heif", "ico", "jpl", "jxl", "nef", "pcx",
    "pdf", "psd", "qoi", "raw", "svg", "tga",
];

/// Why a file among [`Listing::unread`] gives no template.
pub const UNREAD: &str = "its extension is not that of an image that can be read; save it as a PNG or a JPEG";

/// Files in order of their paths.
#[derive(Default)]
pub struct Listing {
    pub prints: Vec<PathBuf>,
    /// Images of other formats, which the user must be told of.
    pub unread: Vec<PathBuf>,
}

/// The images under `folder` that are not hidden, and its templates and minutiae records if
/// `with_templates`. A record that has the stem of another print is that print's labels, and is left out.
pub fn prints_under(folder: &Path, with_templates: bool) -> Result<Listing> {
    let visible =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let (mut listing, mut records) = (Listing::default(), Vec::new());
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(visible) {
        let entry = entry?;
        let extension = entry.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if entry.file_type().is_dir() {
            continue;
        } else if IMAGE_EXTENSIONS.contains(&&*extension) || with_templates && extension == "rpt" {
            listing.prints.push(entry.into_path());
        } else if OTHER_IMAGE_EXTENSIONS.contains(&&*extension) {
            listing.unread.push(entry.into_path());
        } else if with_templates && starts_as_a_record(&entry) {
            records.push(entry.into_path());
        }
    }
    let taken: HashSet<PathBuf> =
        listing.prints.iter().flat_map(|path| [path.clone(), path.with_extension("")]).collect();
    listing.prints.extend(records.into_iter().filter(|path| !taken.contains(&path.with_extension(""))));
    listing.prints.sort();
    listing.unread.sort();
    Ok(listing)
}

/// Vendors name records `.iso`, `.ist`, `.ansi`, `.fmr`, `.dat`, `.bin` and more, so the content decides.
fn starts_as_a_record(entry: &DirEntry) -> bool {
    let mut start = [0; 4];
    entry.file_type().is_file()
        && File::open(entry.path()).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && is_record(&start)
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
