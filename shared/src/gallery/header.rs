//! The start of a gallery file, and where it puts everything else. `docs/formats.md` has the layout.

use super::block::{BLOCK_BYTES, SLOTS};
use super::record::RECORD_BYTES;
use super::{Storage, invalid};
use crate::{Model, ModelId, Result};

const MAGIC: &[u8; 4] = b"RPG\0";
const VERSION: u32 = 1;
/// Within one sector, so that a disk writes all of it or none.
const HEADER_BYTES: usize = 52;
const CHECKSUM_AT: usize = HEADER_BYTES - 4;
/// Blocks start on a page.
const PAGE_BYTES: u64 = 4096;
const BLOCK_AND_RECORDS: u64 = (BLOCK_BYTES + SLOTS * RECORD_BYTES) as u64;

#[derive(Clone, Copy)]
pub struct Header {
    pub model: ModelId,
    /// Zero until the model has been stored.
    pub model_bytes: u64,
    /// Slots ever filled.
    pub slots: usize,
    /// Those of them that were not removed.
    pub entries: usize,
}

impl Header {
    /// Whether `storage` is empty, or holds only the start of a gallery whose creation was cut off.
    pub fn is_unfinished(storage: &impl Storage) -> Result<bool> {
        Ok(storage.size()? == 0 || Self::parse(storage)?.model_bytes == 0)
    }

    pub fn create(storage: &mut impl Storage, model: &Model) -> Result<()> {
        let (begun, bytes) =
            (Self { model: model.id(), model_bytes: 0, slots: 0, entries: 0 }, model.to_bytes());
        begun.write(storage)?;
        storage.write(HEADER_BYTES as u64, &bytes)?;
        storage.flush()?;
        Self { model_bytes: bytes.len() as u64, ..begun }.write(storage)
    }

    pub fn read(storage: &impl Storage) -> Result<Self> {
        if Self::is_unfinished(storage)? {
            return Err(invalid("nothing has been added to it yet"));
        }
        let (header, size) = (Self::parse(storage)?, storage.size()?);
        // These bounds also keep the arithmetic below from overflowing.
        let plausible = header.model_bytes < size && header.slots as u64 <= size / RECORD_BYTES as u64;
        if !plausible || header.end() > size {
            return Err(invalid("the file is cut short; copy it again"));
        }
        Ok(header)
    }

    fn parse(storage: &impl Storage) -> Result<Self> {
        let mut bytes = [0; HEADER_BYTES];
        storage.read(0, &mut bytes[..storage.size()?.min(HEADER_BYTES as u64) as usize])?;
        if !bytes.starts_with(MAGIC) {
            return Err(invalid("it does not start as a Ridgeprint gallery does"));
        }
        let version = u32::from_le_bytes(bytes.as_chunks().0[1]);
        if version != VERSION {
            return Err(invalid(format_args!(
                "it has format version {version}; upgrade Ridgeprint to read it"
            )));
        }
        let [model_bytes, slots, entries] =
            [3, 4, 5].map(|word| u64::from_le_bytes(bytes.as_chunks().0[word]));
        if crc32fast::hash(&bytes[..CHECKSUM_AT]).to_le_bytes() != bytes[CHECKSUM_AT..] || entries > slots {
            return Err(invalid("its header is damaged; restore the file from a backup"));
        }
        let slots = usize::try_from(slots).map_err(|_| invalid("it is too large for this machine"))?;
        let model = ModelId(std::array::from_fn(|index| bytes[8 + index]));
        Ok(Self { model, model_bytes, slots, entries: entries as usize })
    }

    pub fn write(&self, storage: &mut impl Storage) -> Result<()> {
        let counts = [self.model_bytes, self.slots as u64, self.entries as u64].map(u64::to_le_bytes);
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &self.model.0, counts.as_flattened()].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        storage.write(0, &bytes)?;
        Ok(storage.flush()?)
    }

    pub fn read_model(&self, storage: &impl Storage) -> Result<Model> {
        let mut bytes = vec![0; self.model_bytes as usize];
        storage.read(HEADER_BYTES as u64, &mut bytes)?;
        let model = Model::from_bytes(&bytes).ok().filter(|model| model.id() == self.model);
        model.ok_or_else(|| {
            invalid(format_args!("its copy of model {} is damaged; supply that model", self.model))
        })
    }

    pub fn block_at(&self, block: usize) -> u64 {
        (HEADER_BYTES as u64 + self.model_bytes).next_multiple_of(PAGE_BYTES)
            + block as u64 * BLOCK_AND_RECORDS
    }

    pub fn record_at(&self, slot: usize) -> u64 {
        self.block_at(slot / SLOTS) + (BLOCK_BYTES + slot % SLOTS * RECORD_BYTES) as u64
    }

    fn end(&self) -> u64 {
        match self.slots.checked_sub(1) {
            Some(last) => self.record_at(last) + RECORD_BYTES as u64,
            None => HEADER_BYTES as u64 + self.model_bytes,
        }
    }
}
