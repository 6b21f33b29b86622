//! Where a gallery's bytes are kept.

use std::fs::File;
use std::io::{ErrorKind, Result};

/// A file, or anything that acts as one. Reads and writes move every byte, or fail.
pub trait Storage {
    /// The length in bytes.
    fn size(&self) -> Result<u64>;
    /// Fills `into` from offset `at`.
    fn read(&self, at: u64, into: &mut [u8]) -> Result<()>;
    /// Writes from offset `at`, which may lie past the end.
    fn write(&mut self, at: u64, bytes: &[u8]) -> Result<()>;
    /// Drops all that lies past `size` bytes.
    fn truncate(&mut self, size: u64) -> Result<()>;
    /// Returns once all that was written would survive a crash.
    fn flush(&mut self) -> Result<()>;

    /// Whether a search can afford thousands of small reads. Otherwise a gallery loads all
    /// its embeddings as it opens.
    fn has_cheap_reads(&self) -> bool {
        false
    }

    /// Whether another writer may commit changes while this is open.
    fn is_shared(&self) -> bool {
        false
    }

    /// The file to lock for each change, if this is [shared](Self::is_shared) and can be written.
    fn file_to_lock(&self) -> Result<Option<File>> {
        Ok(None)
    }

    /// Whether its name now leads to another file, or to none.
    fn is_replaced(&self) -> bool {
        false
    }

    /// Moves on to the file that replaced a [shared](Self::is_shared) one.
    fn reopen(&mut self) -> Result<()> {
        Ok(())
    }
}

/// A gallery in memory, whose bytes are those of the file.
impl Storage for Vec<u8> {
    fn size(&self) -> Result<u64> {
        Ok(self.len() as u64)
    }

    fn read(&self, at: u64, into: &mut [u8]) -> Result<()> {
        into.copy_from_slice(
            self.get(at as usize..at as usize + into.len()).ok_or(ErrorKind::UnexpectedEof)?,
        );
        Ok(())
    }

    fn write(&mut self, at: u64, bytes: &[u8]) -> Result<()> {
        let range = at as usize..at as usize + bytes.len();
        self.resize(self.len().max(range.end), 0);
        self[range].copy_from_slice(bytes);
        Ok(())
    }

    fn truncate(&mut self, size: u64) -> Result<()> {
        Vec::truncate(self, size as usize);
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn has_cheap_reads(&self) -> bool {
        true
    }
}
