//! A gallery's file on a disk. It is read and never mapped, because a mapped file that another
//! program truncates ends the process.

use std::fs::{File, OpenOptions};
use std::io::{Result, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{GalleryFile, Storage};
use crate::{Enrolment, ModelId, WritableStore};

/// A file that one process may write while any number read it.
pub struct Disk {
    handle: Handle,
    path: PathBuf,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Reading,
    /// It keeps other writers out while it makes a change.
    Sharing,
    /// It keeps them out until it is closed.
    Locked,
}

impl Disk {
    /// Opens a file to search it. It never waits, and sees each change once that is committed.
    pub fn reading(path: &Path) -> Result<Self> {
        Self::open(path, File::options().read(true), Mode::Reading)
    }

    /// Opens a file for a long while, as a service does. It sees other writers' changes, and holds
    /// them off only during its own.
    pub fn sharing(path: &Path) -> Result<Self> {
        Self::open(path, File::options().read(true).write(true), Mode::Sharing)
    }

    /// Opens a file to check it, and holds off writers. If one has it, this calls `waiting` and
    /// blocks until that one is done.
    pub fn checking(path: &Path, waiting: impl FnOnce()) -> Result<Self> {
        let try_lock = |file: &File| file.try_lock_shared().is_ok();
        Self::locked(path, File::options().read(true), try_lock, File::lock_shared, waiting)
    }

    /// Opens a file to change it, or creates one that only its owner can read. If another writer
    /// has it, this calls `waiting` and blocks until that one is done.
    pub fn writing(path: &Path, waiting: impl FnOnce()) -> Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.read(true).write(true).create(true).truncate(false);
        Self::locked(path, &options, |file| file.try_lock().is_ok(), File::lock, waiting)
    }

    fn locked(
        path: &Path,
        options: &OpenOptions,
        try_lock: fn(&File) -> bool,
        lock: fn(&File) -> Result<()>,
        waiting: impl FnOnce(),
    ) -> Result<Self> {
        let mut waiting = Some(waiting);
        loop {
            let disk = Self::open(path, options, Mode::Locked)?;
            if try_lock(disk.file()) {
                return Ok(disk);
            }
            waiting.take().into_iter().for_each(|waiting| waiting());
            lock(disk.file())?;
            // The file may have been replaced during the wait.
            if !disk.is_replaced() {
                return Ok(disk);
            }
        }
    }

    fn open(path: &Path, options: &OpenOptions, mode: Mode) -> Result<Self> {
        Ok(Self { handle: Handle::from_file(options.open(path)?)?, path: std::path::absolute(path)?, mode })
    }

    fn file(&self) -> &File {
        self.handle.as_file()
    }
}

impl GalleryFile<Disk> {
    /// Starts a gallery at `path` with its `first` entries, and deletes the file if that fails.
    /// `None` if there is a gallery there already.
    pub fn create_on_disk(
        path: &Path,
        model: ModelId,
        model_file: &[u8],
        first: &[(String, Enrolment)],
        waiting: impl FnOnce(),
    ) -> crate::Result<Option<Self>> {
        let disk = Disk::writing(path, waiting)?;
        if !Self::is_absent(&disk)? {
            return Ok(None);
        }
        // This keeps the lock, so that no waiting writer adds to a file that is about to go.
        let held =
            Disk { handle: Handle::from_file(disk.file().try_clone()?)?, path: disk.path.clone(), ..disk };
        let created =
            Self::open_or_create(disk, model, model_file).and_then(|new| new.add(first).map(|()| new));
        if created.as_ref().is_err_and(|error| *error != crate::Error::Replaced) && !held.is_replaced() {
            _ = std::fs::remove_file(path);
        }
        // Flushing a file does not flush its name.
        #[cfg(unix)]
        if let Some(Ok(folder)) = held.path.parent().map(File::open) {
            _ = folder.sync_all();
        }
        created.map(Some)
    }
}

impl Storage for Disk {
    fn size(&self) -> Result<u64> {
        Ok(self.file().metadata()?.len())
    }

    #[cfg(unix)]
    fn read(&self, at: u64, into: &mut [u8]) -> Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(self.file(), into, at)
    }

    #[cfg(windows)]
    fn read(&self, at: u64, into: &mut [u8]) -> Result<()> {
        let read = std::os::windows::fs::FileExt::seek_read(self.file(), into, at)?;
        if read == into.len() { Ok(()) } else { Err(std::io::ErrorKind::UnexpectedEof.into()) }
    }

    fn write(&mut self, at: u64, bytes: &[u8]) -> Result<()> {
        self.file().seek(SeekFrom::Start(at))?;
        self.file().write_all(bytes)
    }

    fn truncate(&mut self, size: u64) -> Result<()> {
        self.file().set_len(size)
    }

    fn flush(&mut self) -> Result<()> {
        self.file().sync_data()
    }

    fn has_cheap_reads(&self) -> bool {
        true
    }

    fn is_shared(&self) -> bool {
        self.mode != Mode::Locked
    }

    fn file_to_lock(&self) -> Result<Option<File>> {
        (self.mode == Mode::Sharing).then(|| self.file().try_clone()).transpose()
    }

    fn is_replaced(&self) -> bool {
        !Handle::from_path(&self.path).is_ok_and(|named| named == self.handle)
    }

    fn reopen(&mut self) -> Result<()> {
        *self =
            if self.mode == Mode::Sharing { Self::sharing(&self.path) } else { Self::reading(&self.path) }?;
        Ok(())
    }
}
