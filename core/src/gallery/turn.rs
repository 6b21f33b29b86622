//! The right to change a gallery, which one thread of one process has at a time.

use std::fs::{File, TryLockError};
use std::sync::MutexGuard;
use std::time::Duration;

use crate::{Error, Result};

const PAUSE: Duration = Duration::from_millis(10);
/// A service must answer, although an `index` may keep the file for an hour.
const MOST_PAUSES: usize = 500;

pub struct Turn<'a> {
    file: Option<File>,
    _threads: MutexGuard<'a, ()>,
}

impl<'a> Turn<'a> {
    /// Adds the lock on any `file` to that on this process's `threads`.
    pub fn take(threads: MutexGuard<'a, ()>, file: Option<File>) -> Result<Self> {
        for _ in 0..MOST_PAUSES {
            match file.as_ref().map_or(Ok(()), File::try_lock) {
                Ok(()) => return Ok(Self { file, _threads: threads }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(Error::Storage("another process is changing or checking it, so try again".into()))
    }
}

/// Closing this handle would not release the lock, which its storage's handle shares.
impl Drop for Turn<'_> {
    fn drop(&mut self) {
        _ = self.file.as_ref().map(File::unlock);
    }
}
