//! The gallery file: a [`Store`] in any [`Storage`]. `docs/formats.md` has its layout.

mod audit;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod header;
mod mark;
mod record;
mod snapshot;
mod storage;
mod turn;
mod writer;

use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::{
    Claim, Damage, Edit, Enrolment, Error, ModelId, People, Result, Shortlist, Store, Template, WritableStore,
};
use audit::Audit;
#[cfg(not(target_arch = "wasm32"))]
pub use disk::Disk;
use header::Header;
use snapshot::Snapshot;
pub use storage::Storage;
use turn::Turn;
use writer::Writer;

/// How often a read is made before its result is taken although another process got in its way.
const MOST_READS: usize = 8;

/// People under ids, with the model that made them. Nothing in it is encrypted.
///
/// Any number of threads may search it at once. A change waits for them, and they for it.
pub struct GalleryFile<S> {
    model: ModelId,
    state: RwLock<State<S>>,
    /// Held from before a change reads anything until it is committed.
    writers: Mutex<()>,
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
        Ok(Self { model: state.header.model, state: RwLock::new(state), writers: Mutex::new(()) })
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

    fn read<T>(&self, work: impl Fn(&S, &Header, &Snapshot) -> Result<T>) -> Result<T> {
        let mut reads = 0;
        loop {
            let State { storage, header, snapshot } = &*self.latest(true)?;
            let snapshot = snapshot.as_ref().expect("it was asked for");
            let result = work(storage, header, snapshot);
            reads += 1;
            // A person whom another process is changing would seem to be absent.
            if !snapshot.is_overtaken() || reads == MOST_READS {
                return result;
            }
        }
    }

    /// Holds off other writers, and no search.
    fn turn(&self) -> Result<Turn<'_>> {
        let own = self.writers.lock().unwrap_or_else(PoisonError::into_inner);
        let file = self.latest(false)?.storage.file_to_lock()?;
        Turn::take(own, file)
    }

    fn change<T>(&self, _: &Turn, work: impl FnOnce(&mut Writer<S>) -> Result<T>) -> Result<T> {
        let state = &mut *self.exclusive();
        state.catch_up()?;
        state.notice_crashes()?;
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

    /// Another writer that was killed before its commit leaves the header as it was, and marks that
    /// this one's commit would bring into force.
    fn notice_crashes(&mut self) -> Result<()> {
        if let Some(snapshot) = self.snapshot.as_mut().filter(|_| self.storage.is_shared()) {
            snapshot.end_is_clean = false;
            if !snapshot.has_stored_keys(&self.storage, &self.header)? {
                self.snapshot = None;
            }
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
        self.read(|storage, header, snapshot| snapshot.shortlist(storage, header, probe, count))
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

    fn ids(&self, after: &str, limit: usize) -> Result<Vec<String>> {
        self.read(|storage, header, snapshot| snapshot.ids(storage, header, after, limit))
    }

    fn get(&self, ids: &[&str]) -> Result<People> {
        self.read(|storage, header, snapshot| {
            let mut people = People::new();
            for &id in ids {
                people.extend(snapshot.person(storage, header, id)?.map(|read| (id.into(), read.whole(id))));
            }
            Ok(people)
        })
    }

    fn add(&self, people: &[(String, Enrolment)]) -> Result<()> {
        self.change(&self.turn()?, |writer| writer.replace(&[], people).map(drop))
    }

    /// Every update takes its turn, whatever it claims.
    fn update(&self, id: &str, _: Option<&Claim>, edit: &mut Edit) -> Result<()> {
        let turn = self.turn()?;
        let stored = self.read(|storage, header, snapshot| snapshot.person(storage, header, id))?;
        let edited = edit(stored.and_then(|read| read.readable))?.map(|person| (id.to_owned(), person));
        self.change(&turn, |writer| writer.replace(&[id], edited.as_slice()).map(drop))
    }

    fn remove(&self, ids: &[&str]) -> Result<Vec<String>> {
        self.change(&self.turn()?, |writer| writer.replace(ids, &[]))
    }

    fn check(&self) -> Result<Vec<Damage>> {
        let State { storage, header, .. } = &*self.latest(false)?;
        let model = header.read_model(storage)?.err();
        Ok(model.into_iter().chain(Audit::of(storage, header)?.damage(header)).collect())
    }

    fn repair(&self, spare_model: &[u8]) -> Result<()> {
        // Damage may have come since the snapshot was loaded.
        self.exclusive().snapshot = None;
        self.change(&self.turn()?, |writer| writer.repair(spare_model))
    }
}
