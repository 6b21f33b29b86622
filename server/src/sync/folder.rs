//! Collections in a folder: one folder for each, in which each commit is a file, as it was uploaded.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use axum::body::Bytes;
use ridgeprint_core::Result;

use super::wire::{Address, Collection, Upload};
use super::{Collections, PAGE_BYTES, PAGE_COMMITS};

pub struct Folder(PathBuf);

impl Folder {
    /// The one named as `gallery` is, with `.sync` added. It is made by the first commit.
    pub fn beside(gallery: &Path) -> Result<Self> {
        let root = std::path::absolute(gallery)?.with_added_extension("sync");
        // The last run may have been killed between a commit and its erasures.
        for entry in if_found(fs::read_dir(&root))?.into_iter().flatten() {
            let path = entry?.path();
            if path.is_dir() {
                let log = Log(path);
                let _turn = log.lock()?;
                log.last_number()?.map_or(Ok(()), |last| log.finish_erasing(last))?;
            }
        }
        Ok(Self(root))
    }

    fn log(&self, collection: &Collection) -> Log {
        Log(self.0.join(collection.name()))
    }
}

impl Collections for Folder {
    fn commits(&self, collection: &Collection, from: u32) -> Result<Vec<Vec<u8>>> {
        let log = self.log(collection);
        let numbers = from..from.saturating_add(PAGE_COMMITS);
        Ok(numbers.map_while(|number| log.commit(number).transpose()).collect::<io::Result<_>>()?)
    }

    fn append(&self, collection: &Collection, number: u32, upload: &Upload) -> Result<bool> {
        let (log, before) = (self.log(collection), number.checked_sub(1));
        match before {
            None => log.create()?,
            Some(before) if !log.path(before).try_exists()? => return Ok(false),
            Some(_) => {}
        }
        let _turn = log.lock()?;
        if log.path(number).try_exists()? {
            return Ok(false);
        }
        before.map_or(Ok(()), |before| log.finish_erasing(before))?;
        log.write(number, upload)?;
        log.erase(&upload.replaced)?;
        Ok(true)
    }

    fn records(&self, collection: &Collection, wanted: &[Address]) -> Result<Vec<Vec<u8>>> {
        let (log, mut records, mut bytes) = (self.log(collection), Vec::new(), 0);
        for run in wanted.chunk_by(|a, b| a.commit == b.commit) {
            let stored = log.read(run[0].commit)?.map(|upload| upload.records).unwrap_or_default();
            for address in run {
                let record = stored.get(address.place as usize).cloned().unwrap_or_default();
                bytes += record.len();
                records.push(record.into());
                if bytes > PAGE_BYTES {
                    return Ok(records);
                }
            }
        }
        Ok(records)
    }
}

/// One collection's folder. A file is replaced in one step, so only writers take turns.
struct Log(PathBuf);

impl Log {
    fn path(&self, number: u32) -> PathBuf {
        self.0.join(number.to_string())
    }

    fn create(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)?;
        self.0.ancestors().skip(1).take(2).try_for_each(flush_folder)
    }

    fn lock(&self) -> io::Result<File> {
        let file = File::create(self.0.join("lock"))?;
        file.lock()?;
        Ok(file)
    }

    fn last_number(&self) -> io::Result<Option<u32>> {
        fs::read_dir(&self.0)?.try_fold(None, |last, entry| {
            Ok(last.max(entry?.file_name().to_str().and_then(|name| name.parse().ok())))
        })
    }

    /// The file's first frame, or what is left of it. Devices tell damage from a commit.
    fn commit(&self, number: u32) -> io::Result<Option<Vec<u8>>> {
        let Some(mut file) = if_found(File::open(self.path(number)))? else { return Ok(None) };
        let (mut len, mut commit) = ([0; 4], Vec::new());
        if file.metadata()?.len() >= 4 {
            file.read_exact(&mut len)?;
        }
        file.take(u32::from_le_bytes(len).into()).read_to_end(&mut commit)?;
        Ok(Some(commit))
    }

    /// `None` if it is absent or damaged.
    fn read(&self, number: u32) -> io::Result<Option<Upload>> {
        Ok(if_found(fs::read(self.path(number)))?.and_then(|bytes| Upload::parse(bytes.into())))
    }

    fn write(&self, number: u32, upload: &Upload) -> io::Result<()> {
        let draft = self.0.join("draft");
        let mut file = File::create(&draft)?;
        file.write_all(&upload.to_bytes())?;
        file.sync_data()?;
        fs::rename(draft, self.path(number))?;
        flush_folder(&self.0)
    }

    fn finish_erasing(&self, number: u32) -> io::Result<()> {
        self.read(number)?.map_or(Ok(()), |upload| self.erase(&upload.replaced))
    }

    fn erase(&self, addresses: &[Address]) -> io::Result<()> {
        let mut addresses = addresses.to_vec();
        addresses.sort_unstable();
        for run in addresses.chunk_by(|a, b| a.commit == b.commit) {
            let Some(mut upload) = self.read(run[0].commit)? else { continue };
            let take = |address: &Address| upload.records.get_mut(address.place as usize).map(std::mem::take);
            if run.iter().filter_map(take).filter(|record: &Bytes| !record.is_empty()).count() > 0 {
                self.write(run[0].commit, &upload)?;
            }
        }
        Ok(())
    }
}

fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Makes the names in a folder durable. Windows cannot open one, and journals its names itself.
fn flush_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}
