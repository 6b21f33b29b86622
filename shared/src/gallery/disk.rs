//! A gallery's file, mapped into memory.

use std::fs::File;
use std::io::{ErrorKind, Result, Seek, SeekFrom, Write};
use std::path::Path;

use memmap2::Mmap;

use super::Storage;

/// A file that one process may write while any number read it.
pub struct Disk {
    file: File,
    map: Mmap,
    /// The header as it was before the file was mapped. Read later, it might count slots that
    /// another process has since added past the map's end.
    start: Vec<u8>,
}

/// Enough to hold the header.
const START_BYTES: usize = 512;

impl Disk {
    /// Opens a file to search it. Entries that are added later are not seen.
    pub fn reading(path: &Path) -> Result<Self> {
        Self::mapped(File::open(path)?)
    }

    /// Opens a file to change it, or creates one that only its owner can read. If another writer
    /// has it, this calls `waiting` and blocks until that one is done.
    pub fn writing(path: &Path, waiting: impl FnOnce()) -> Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).write(true).create(true).truncate(false).open(path)?;
        if file.try_lock().is_err() {
            waiting();
            file.lock()?;
        }
        Self::mapped(file)
    }

    fn mapped(file: File) -> Result<Self> {
        // SAFETY: a gallery's file never shrinks. A writer changes a filled slot only to erase it,
        // and what is read from a slot is checked before it is believed.
        let map = || unsafe { Mmap::map(&file) };
        let start = map()?.iter().take(START_BYTES).copied().collect();
        Ok(Self { map: map()?, start, file })
    }
}

impl Storage for Disk {
    fn size(&self) -> Result<u64> {
        Ok(self.map.len() as u64)
    }

    fn read(&self, at: u64, into: &mut [u8]) -> Result<()> {
        let range = at as usize..at as usize + into.len();
        into.copy_from_slice(
            self.start.get(range.clone()).or(self.map.get(range)).ok_or(ErrorKind::UnexpectedEof)?,
        );
        Ok(())
    }

    /// Not through the map, where a full disk would end the process instead of giving an error.
    fn write(&mut self, at: u64, bytes: &[u8]) -> Result<()> {
        self.file.seek(SeekFrom::Start(at))?;
        self.file.write_all(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        self.file.sync_data()?;
        *self = Self::mapped(self.file.try_clone()?)?;
        Ok(())
    }

    fn in_place(&self) -> Option<&[u8]> {
        Some(&self.map)
    }
}
