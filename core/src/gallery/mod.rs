//! The gallery file: a [`Store`] in any [`Storage`]. `docs/formats.md` has its layout.

mod audit;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod header;
mod mark;
mod record;
mod snapshot;
mod storage;
mod writer;

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::{Damage, Error, ModelId, Result, Shortlist, Store, Template, WritableStore, finger_entries};
use audit::Audit;
#[cfg(not(target_arch = "wasm32"))]
pub use disk::Disk;
use header::Header;
use snapshot::Snapshot;
pub use storage::Storage;
use writer::Writer;

/// Templates under ids, with the model that made them. Nothing in it is encrypted.
///
/// Any number of threads may search it at once. A change waits for them, and they for it.
pub struct GalleryFile<S> {
    model: ModelId,
    state: RwLock<State<S>>,
}

struct State<S> {
    storage: S,
    /// As it was last read or written.
    header: Header,
    /// Of that header. It is loaded on first use.
    snapshot: Option<Snapshot>,
}

impl<S: Storage> GalleryFile<S> {
    /// Opens the gallery in `storage`. If nothing was ever stored there, starts one that keeps the
    /// `model_file` of `model`.
    pub fn open_or_create(mut storage: S, model: ModelId, model_file: &[u8]) -> Result<Self> {
        if Self::is_absent(&storage)? {
            Header::create(&mut storage, model, model_file)?;
        }
        Self::open(storage)
    }

    /// Whether `storage` is empty, or holds only the start of a gallery whose creation was cut off.
    pub fn is_absent(storage: &S) -> Result<bool> {
        Header::is_unfinished(storage)
    }

    /// Opens the gallery in `storage`. If that has cheap reads, only its header is read.
    pub fn open(storage: S) -> Result<Self> {
        Self::with_header(Header::read(&storage)?, storage)
    }

    /// The same for [`check`](WritableStore::check) and [`repair`](WritableStore::repair), which can
    /// also take a file that has lost its end.
    pub fn open_to_check(storage: S) -> Result<Self> {
        Self::with_header(Header::read_even_if_cut(&storage)?, storage)
    }

    fn with_header(header: Header, storage: S) -> Result<Self> {
        let mut state = State { header, storage, snapshot: None };
        if !state.storage.has_cheap_reads() {
            state.load()?;
        }
        Ok(Self { model: state.header.model, state: RwLock::new(state) })
    }

    /// The number of entries when the file was last looked at.
    pub fn last_count(&self) -> usize {
        self.shared().header.entries
    }

    /// The storage, which holds every change so far.
    pub fn into_storage(self) -> S {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).storage
    }

    fn shared(&self) -> RwLockReadGuard<'_, State<S>> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn exclusive(&self) -> RwLockWriteGuard<'_, State<S>> {
        self.state.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The state as of the latest commit, with its snapshot if that is `needed`.
    fn latest(&self, snapshot_needed: bool) -> Result<RwLockReadGuard<'_, State<S>>> {
        let state = self.shared();
        if state.is_current() && (state.is_loaded() || !snapshot_needed) {
            return Ok(state);
        }
        drop(state);
        let mut state = self.exclusive();
        state.catch_up()?;
        if snapshot_needed {
            state.load()?;
        }
        Ok(RwLockWriteGuard::downgrade(state))
    }

    fn read<T>(&self, work: impl FnOnce(&S, &Header, &Snapshot) -> Result<T>) -> Result<T> {
        let State { storage, header, snapshot } = &*self.latest(true)?;
        work(storage, header, snapshot.as_ref().expect("it was asked for"))
    }

    fn change<T>(&self, work: impl FnOnce(&mut Writer<S>) -> Result<T>) -> Result<T> {
        let state = &mut *self.exclusive();
        state.catch_up()?;
        state.load()?;
        // It is put back only if it still describes the storage, so not after a panic either.
        let mut snapshot = state.snapshot.take().expect("it was just loaded");
        let mut writer =
            Writer { storage: &mut state.storage, header: &mut state.header, snapshot: &mut snapshot };
        writer.recover()?;
        let result = work(&mut writer);
        if !matches!(result, Err(Error::Storage(_) | Error::Replaced | Error::InvalidGallery(_))) {
            state.snapshot = Some(snapshot);
        }
        result
    }
}

impl<S: Storage> State<S> {
    fn is_current(&self) -> bool {
        !self.storage.is_replaced() && self.header.is_current(&self.storage) == Ok(true)
    }

    /// Takes in other writers' commits. Where there can be none, a difference is another program's doing.
    fn catch_up(&mut self) -> Result<()> {
        if !self.storage.is_shared() {
            let header = self.header.reread(&self.storage);
            return match header {
                Err(failure @ Error::Storage(_)) => Err(failure),
                _ if header != Ok(self.header) || self.storage.is_replaced() => Err(Error::Replaced),
                _ => Ok(()),
            };
        }
        if self.storage.is_replaced() {
            self.snapshot = None;
            self.storage.reopen()?;
        }
        let header = self.header.reread(&self.storage)?;
        if header.model != self.header.model {
            return Err(Error::Replaced);
        }
        if header != self.header {
            (self.header, self.snapshot) = (header, None);
        }
        Ok(())
    }

    fn is_loaded(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| !snapshot.should_hold_embeddings())
    }

    fn load(&mut self) -> Result<()> {
        if !self.is_loaded() {
            let signs_only = self.snapshot.take().is_none() && self.storage.has_cheap_reads();
            self.snapshot = Some(Snapshot::load(&self.storage, &self.header, signs_only)?);
        }
        Ok(())
    }
}

impl<S: Storage> Store for GalleryFile<S> {
    fn model_id(&self) -> ModelId {
        self.model
    }

    fn shortlist(&self, probe: &Template, count: usize) -> Result<Shortlist> {
        self.read(|storage, header, snapshot| {
            let nearest = |finger: &Template| snapshot.shortlist(storage, header, finger, count);
            finger_entries::shortlist(probe, nearest, |ids| snapshot.get(storage, header, ids))
        })
    }
}

impl<S: Storage> WritableStore for GalleryFile<S> {
    fn model_file(&self) -> Result<Vec<u8>> {
        let state = self.latest(false)?;
        state.header.read_model(&state.storage)?.map_err(|_| Error::damaged_model(self.model))
    }

    fn count(&self) -> Result<usize> {
        Ok(self.latest(false)?.header.entries)
    }

    fn get(&self, ids: &[&str]) -> Result<HashMap<String, std::result::Result<Template, Damage>>> {
        self.read(|storage, header, snapshot| {
            finger_entries::get(ids, |ids| snapshot.get(storage, header, ids))
        })
    }

    fn add(&self, entries: &[(String, Template)]) -> Result<()> {
        finger_entries::add(entries, |fingers| self.change(|writer| writer.add(fingers)))
    }

    fn remove(&self, ids: &[&str]) -> Result<Vec<String>> {
        finger_entries::remove(ids, |ids| self.change(|writer| writer.remove(ids)))
    }

    fn check(&self) -> Result<Vec<Damage>> {
        let State { storage, header, .. } = &*self.latest(false)?;
        let model = header.read_model(storage)?.err();
        Ok(model.into_iter().chain(Audit::of(storage, header)?.damage(header)).collect())
    }

    fn repair(&self, spare_model: &[u8]) -> Result<()> {
        // Damage may have come since the snapshot was loaded.
        self.exclusive().snapshot = None;
        self.change(|writer| writer.repair(spare_model))
    }
}
