//! Reading and writing the command's files, with errors that name them.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use ridgeprint::image::MAX_FILE_BYTES;
use ridgeprint::{Dpi, Image, Model};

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

/// Replaces the file in one step, so that a crash leaves the old content or the new. Only its
/// owner can read it, since it may hold biometric data.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    naming(path, || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new("")))?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    })
}

/// Runs `work`, and puts `path` before any error.
pub fn naming<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().with_context(|| path.display().to_string())
}
