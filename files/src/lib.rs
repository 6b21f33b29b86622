//! The files that the command and the trainer read and write, with errors that name them, and their
//! messages on the terminal.

#![allow(missing_docs, reason = "the command and the trainer are this crate's only users")]

mod listing;
pub mod progress;
pub mod table;
mod writing;

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use ridgeprint::image::MAX_FILE_BYTES;
use ridgeprint::{Dpi, Image, Model};

pub use listing::{Listing, UNREAD, named_prints, prints_under, stem};
#[cfg(unix)]
pub use writing::finish_writes_before_signals;
pub use writing::{write, write_array};

/// Takes the place of the standard macro in a crate that imports it with `#[macro_use]`. That one
/// panics if standard error is closed, as under `2>&1 | head`; work must not stop for a lost message.
#[macro_export]
macro_rules! eprintln {
    ($($message:tt)*) => {{
        _ = ::std::io::Write::write_fmt(&mut ::std::io::stderr(), format_args!("{}\n", format_args!($($message)*)));
    }};
}

/// The bytes of an image or a template. Reading stops just past the limit that decoding enforces.
pub fn read_print(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes an image, with `dpi` in place of the file's own if it is given.
pub fn decode(bytes: &[u8], dpi: Option<Dpi>) -> ridgeprint::Result<Image> {
    let image = Image::decode(bytes)?;
    Ok(match dpi {
        Some(dpi) => image.with_dpi(dpi),
        None => image,
    })
}

pub fn read_image(path: &Path, dpi: Option<Dpi>) -> Result<Image> {
    naming(path, || Ok(decode(&read_print(path)?, dpi)?))
}

pub fn read_model(path: &Path) -> Result<Model> {
    naming(path, || Ok(Model::from_bytes(&fs::read(path)?)?))
}

pub fn create_folder(path: &Path) -> Result<()> {
    naming(path, || Ok(fs::create_dir_all(path)?))
}

/// Runs `work`, and puts `path` before any error.
pub fn naming<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().with_context(|| path.display().to_string())
}
