//! Where a gallery's bytes are kept.

use std::io::{ErrorKind, Result};

/// A file, or anything that acts as one. Reads and writes move every byte, or fail.
pub trait Storage {
    /// The length in bytes.
    fn size(&self) -> Result<u64>;
    /// Fills `into` from offset `at`.
    fn read(&self, at: u64, into: &mut [u8]) -> Result<()>;
    /// Writes from offset `at`, which may lie past the end.
    fn write(&mut self, at: u64, bytes: &[u8]) -> Result<()>;
    /// Returns once all that was written would survive a crash.
    fn flush(&mut self) -> Result<()>;
    /// All that has been flushed, if it can be read without a copy. Otherwise a gallery keeps its
    /// embeddings in memory.
    fn in_place(&self) -> Option<&[u8]> {
        None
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

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn in_place(&self) -> Option<&[u8]> {
        Some(self)
    }
}
