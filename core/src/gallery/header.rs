//! The start of a gallery file, and where it puts everything else. `docs/formats.md` has the layout.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Storage;
use super::record;
use crate::index::block::{Bits, Column, KEYS, SLOTS};
use crate::{Damage, Error, ModelId, Result};

const MAGIC: &[u8; 4] = b"RPG\0";
/// Within one sector, so that a disk writes all of it or none.
pub const HEADER_BYTES: usize = 52;
const CHECKSUM_AT: usize = HEADER_BYTES - 4;
/// Blocks start on a page.
const PAGE_BYTES: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub struct Header {
    pub model: ModelId,
    /// Zero until the model has been stored.
    pub model_bytes: u32,
    /// Slots ever filled.
    pub slots: usize,
    /// People, each of whom fills one slot or more.
    pub entries: usize,
    /// Commits so far.
    pub generation: u32,
    /// A file of version 1 has none, until it is first changed.
    pub checksums: Option<Checksums>,
    /// Whether the file has lost its end, so that `slots` counts only those that are left.
    pub is_cut: bool,
    /// Whether its records have the short labels of versions 1 and 2.
    pub is_narrow: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Checksums {
    pub model: u32,
    /// The exclusive or of every entry's [`slot_checksum`], so that a commit need not read the others.
    pub index: u32,
}

pub fn slot_checksum(slot: usize, key: u64, signs: &Bits) -> u32 {
    xxh3_64_with_seed(signs, key ^ slot as u64) as u32
}

pub fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::InvalidGallery(cause.to_string())
}

fn cut_short() -> Error {
    invalid("the file is cut short; copy it again")
}

pub fn too_large() -> Error {
    invalid("it has reached the limit of its format; index into a new gallery")
}

impl Header {
    /// Whether `storage` is empty, or holds only the start of a gallery whose creation was cut off.
    pub fn is_unfinished(storage: &impl Storage) -> Result<bool> {
        Ok(storage.size()? == 0 || Self::parse(storage)?.model_bytes == 0)
    }

    pub fn create(storage: &mut impl Storage, model: ModelId, model_file: &[u8]) -> Result<()> {
        let checksums = Some(Checksums { model: crc32fast::hash(model_file), index: 0 });
        let begun = Self {
            model,
            model_bytes: 0,
            slots: 0,
            entries: 0,
            generation: 0,
            checksums,
            is_cut: false,
            is_narrow: false,
        };
        let finished = Self { model_bytes: model_file.len().try_into().map_err(|_| too_large())?, ..begun };
        for (at, bytes) in
            [(0, &begun.to_bytes()?[..]), (HEADER_BYTES, model_file), (0, &finished.to_bytes()?)]
        {
            storage.write(at as u64, bytes)?;
            storage.flush()?;
        }
        Ok(())
    }

    pub fn read(storage: &impl Storage) -> Result<Self> {
        Some(Self::read_even_if_cut(storage)?).filter(|header| !header.is_cut).ok_or_else(cut_short)
    }

    pub fn read_even_if_cut(storage: &impl Storage) -> Result<Self> {
        if storage.size()? == 0 {
            return Err(invalid("nothing has been added to it yet"));
        }
        // A read that overlaps another process's commit may get half of each header.
        let header = Self::parse(storage).or_else(|_| Self::parse(storage))?;
        if header.model_bytes == 0 {
            return Err(invalid("nothing has been added to it yet"));
        }
        let size = storage.size()?;
        if header.end() <= size {
            return Ok(header);
        }
        let records = header.records();
        let (in_blocks, block_bytes) = (size.saturating_sub(header.offset(KEYS, 0)), records.end() as u64);
        let in_last = ((in_blocks % block_bytes) as usize).saturating_sub(records.offset(0)) / records.width;
        let left =
            Self { slots: (in_blocks / block_bytes) as usize * SLOTS + in_last, is_cut: true, ..header };
        if left.end() <= size { Ok(left) } else { Err(cut_short()) }
    }

    /// The header in `storage` now. A file may be cut short only if it was so when it was opened.
    pub fn reread(&self, storage: &impl Storage) -> Result<Self> {
        if self.is_cut { Self::read_even_if_cut(storage) } else { Self::read(storage) }
    }

    /// Whether this is still the header in `storage`.
    pub fn is_current(&self, storage: &impl Storage) -> Result<bool> {
        Ok(self.reread(storage)? == *self)
    }

    fn parse(storage: &impl Storage) -> Result<Self> {
        let mut bytes = [0; HEADER_BYTES];
        storage.read(0, &mut bytes[..storage.size()?.min(HEADER_BYTES as u64) as usize])?;
        if !bytes.starts_with(MAGIC) {
            return Err(invalid("it does not start as a Ridgeprint gallery does"));
        }
        let words: [u32; HEADER_BYTES / 4] =
            std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]));
        let [_, version, _, _, _, _, fields @ .., checksum] = words;
        let (model_bytes, slots, entries, generation, checksums) = match (version, fields) {
            (1, [model_bytes, _, slots, _, entries, _]) => (model_bytes, slots, entries, 0, None),
            (2 | 3, [model_bytes, model, slots, index, entries, generation]) => {
                (model_bytes, slots, entries, generation, Some(Checksums { model, index }))
            }
            _ => {
                return Err(invalid(format_args!(
                    "it has format version {version}; upgrade Ridgeprint to read it"
                )));
            }
        };
        if crc32fast::hash(&bytes[..CHECKSUM_AT]) != checksum || entries > slots {
            return Err(invalid("its header is damaged; restore the file from a backup"));
        }
        let model = ModelId(std::array::from_fn(|index| bytes[8 + index]));
        Ok(Self {
            model,
            model_bytes,
            slots: slots as usize,
            entries: entries as usize,
            generation,
            checksums,
            is_cut: false,
            is_narrow: version < 3,
        })
    }

    pub fn to_bytes(self) -> Result<Vec<u8>> {
        let Checksums { model, index } = self.checksums.expect("a file is upgraded before it is changed");
        let slots = self.slots.try_into().map_err(|_| too_large())?;
        let fields = [self.model_bytes, model, slots, index, self.entries as u32, self.generation];
        let fields = fields.map(u32::to_le_bytes);
        let version: u32 = if self.is_narrow { 2 } else { 3 };
        let mut bytes = [&MAGIC[..], &version.to_le_bytes(), &self.model.0, fields.as_flattened()].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// The model's file, or the damage that its checksum shows.
    pub fn read_model(&self, storage: &impl Storage) -> Result<std::result::Result<Vec<u8>, Damage>> {
        let mut bytes = vec![0; self.model_bytes as usize];
        storage.read(HEADER_BYTES as u64, &mut bytes)?;
        let intact = self.checksums.is_none_or(|checksums| checksums.model == crc32fast::hash(&bytes));
        Ok(if intact { Ok(bytes) } else { Err(Damage::Model) })
    }

    /// The last column of a block.
    pub fn records(&self) -> Column {
        if self.is_narrow { record::NARROW } else { record::WIDE }
    }

    pub fn read_record(&self, storage: &impl Storage, slot: usize) -> Result<Vec<u8>> {
        let mut record = vec![0; self.records().width];
        storage.read(self.offset(self.records(), slot), &mut record)?;
        Ok(record)
    }

    /// Where a slot's bytes in `column` start in the file.
    pub fn offset(&self, column: Column, slot: usize) -> u64 {
        let blocks_at = (HEADER_BYTES as u64 + u64::from(self.model_bytes)).next_multiple_of(PAGE_BYTES);
        blocks_at + (slot / SLOTS) as u64 * self.records().end() as u64 + column.offset(slot) as u64
    }

    /// The length of the file.
    pub fn end(&self) -> u64 {
        match self.slots.checked_sub(1) {
            Some(last) => self.offset(self.records(), last) + self.records().width as u64,
            None => HEADER_BYTES as u64 + u64::from(self.model_bytes),
        }
    }
}
