//! The bytes of a `.rpt` file. `docs/formats.md` has the layout.

use super::cells::FULL_RELIABILITY;
use super::{Cell, EMBEDDING_LEN, GRID_SIDE, MAX_CELLS, Packed, Placement, Position, Source, Template};
use crate::{Error, ModelId, Result};

/// The size of a template, for each of its fingers.
pub const TEMPLATE_BYTES: usize = 4096;

const MAGIC: &[u8; 4] = b"RPT\0";
/// Each source has a version, because a reader of version 1 would score them all as contact prints.
const VERSIONS: [(u16, Source); 3] = [(1, Source::Contact), (2, Source::Photo), (3, Source::Record)];
const MODEL_AT: usize = 8;
const COUNTS_AT: usize = 24;
const PLACEMENT_AT: usize = 28;
/// A finger's position in its hand, and how many more fingers follow it.
const HAND_AT: usize = 40;
/// The number of impressions that have minutiae, and then how many each has.
const MINUTIAE_COUNTS_AT: usize = 43;
const EMBEDDING_AT: usize = 60;
pub(super) const MOST_IMPRESSIONS: usize = EMBEDDING_AT - MINUTIAE_COUNTS_AT - 1;
const CELLS_AT: usize = EMBEDDING_AT + EMBEDDING_LEN;
pub(super) const CELL_BYTES: usize = 10;
pub(super) const MINUTIA_BYTES: usize = 4;
const CHECKSUM_AT: usize = CELLS_AT + MAX_CELLS * CELL_BYTES;
const _: () = assert!(CHECKSUM_AT + 4 == TEMPLATE_BYTES && GRID_SIDE == 1 << 5 && FULL_RELIABILITY < 1 << 6);

impl Template {
    /// Whether `bytes` claim to be a template, as opposed to an image.
    pub fn is_template(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// The model that made the template which `bytes` start with, if they do.
    pub fn model_of(bytes: &[u8]) -> Option<ModelId> {
        let first = bytes.get(..TEMPLATE_BYTES).filter(|first| Self::is_template(first))?;
        Some(ModelId(*first[MODEL_AT..].first_chunk()?))
    }

    /// The template as [`TEMPLATE_BYTES`] bytes for each finger.
    pub fn to_bytes(&self) -> Vec<u8> {
        let following = (0..self.finger_count() as u8).rev();
        self.each_finger()
            .zip(following)
            .map(|(finger, following)| finger.block(following))
            .collect::<Vec<_>>()
            .concat()
    }

    fn block(&self, following: u8) -> Vec<u8> {
        let [best, second] = self.views.each_ref().map(|cells| (cells.len() as u16).to_le_bytes());
        let (version, _) = VERSIONS[self.source as usize];
        let mut bytes =
            [&MAGIC[..], &version.to_le_bytes(), &[self.quality, 0], &self.model.0, &best, &second].concat();
        bytes.extend(self.placement.into_iter().flat_map(Placement::to_bytes));
        bytes.resize(HAND_AT, 0);
        bytes.extend([self.position.shown, self.position.rank, following, self.minutiae.len() as u8]);
        bytes.extend(self.minutiae.iter().map(|impression| impression.len() as u8));
        bytes.resize(EMBEDDING_AT, 0);
        bytes.extend(self.embedding.map(i8::cast_unsigned));
        for cell in self.views.iter().flatten() {
            let place = u16::from(cell.reliability) << 10 | u16::from(cell.row) << 5 | u16::from(cell.column);
            bytes.extend(place.to_le_bytes());
            bytes.extend(cell.bits.to_le_bytes());
        }
        bytes.extend(self.minutiae.iter().flatten().flat_map(|minutia| minutia.0.to_le_bytes()));
        bytes.resize(CHECKSUM_AT, 0);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads templates that lie end to end.
    #[doc(hidden)]
    pub fn all_from_bytes(mut bytes: &[u8]) -> Result<Vec<Self>> {
        let next = || bytes.split_off(..stated_len(bytes).min(bytes.len())).filter(|next| !next.is_empty());
        std::iter::from_fn(next).map(Self::from_bytes).collect()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (first, rest) = bytes.split_at(TEMPLATE_BYTES.min(bytes.len()));
        let first = Self::from_block(first)?;
        if bytes.len() != stated_len(bytes) {
            return Err(invalid(&format!("it has {} bytes instead of {}", bytes.len(), stated_len(bytes))));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        let fingers = [Ok(first)].into_iter().chain(rest.chunks(TEMPLATE_BYTES).map(Self::from_block));
        let hand = Self::joined(fingers.collect::<Result<_>>()?).filter(|hand| hand.to_bytes() == bytes);
        hand.ok_or_else(|| invalid("its fingers are not those of one hand"))
    }

    fn from_block(bytes: &[u8]) -> Result<Self> {
        let (Some(&[v0, v1, quality, _]), true) = (bytes.get(4..8), Self::is_template(bytes)) else {
            return Err(invalid("it does not start as a Ridgeprint template does"));
        };
        let version = u16::from_le_bytes([v0, v1]);
        let Some(&(_, source)) = VERSIONS.iter().find(|(known, _)| *known == version) else {
            return Err(invalid(&format!("it has format version {version}; upgrade Ridgeprint to read it")));
        };
        if bytes.len() != TEMPLATE_BYTES {
            return Err(invalid(&format!("it has {} bytes instead of {TEMPLATE_BYTES}", bytes.len())));
        }
        let (body, checksum) = bytes.split_at(CHECKSUM_AT);
        if crc32fast::hash(body).to_le_bytes() != checksum {
            return Err(invalid("it is damaged, for its checksum is wrong"));
        }
        let [best, second] = [0, 2]
            .map(|at| usize::from(u16::from_le_bytes([body[COUNTS_AT + at], body[COUNTS_AT + at + 1]])));
        let (records, _) = body[CELLS_AT..].as_chunks::<CELL_BYTES>();
        let mut cells = records.iter().map(read_cell);
        let views: [Vec<Cell>; 2] = [best, second].map(|count| cells.by_ref().take(count).collect());
        let embedding = std::array::from_fn(|index| body[EMBEDDING_AT + index].cast_signed());
        // A cell stored twice would count twice in a comparison.
        let in_order =
            views.iter().all(|cells| cells.is_sorted_by(|a, b| (a.row, a.column) < (b.row, b.column)));
        let position = Position { shown: body[HAND_AT], rank: body[HAND_AT + 1] };
        if (best == 0 && second > 0)
            || !position.is_valid()
            || best + second > MAX_CELLS
            || quality > 100
            || !in_order
            || embedding == [0; EMBEDDING_LEN]
        {
            return Err(invalid("it does not describe a print"));
        }
        let minutiae =
            read_minutiae(body, best + second).ok_or_else(|| invalid("it does not describe a print"))?;
        let model = ModelId(std::array::from_fn(|index| body[MODEL_AT + index]));
        let placement = Placement::from_bytes(std::array::from_fn(|index| body[PLACEMENT_AT + index]));
        Ok(Self {
            model,
            embedding,
            views,
            minutiae,
            quality,
            source,
            placement,
            position,
            others: Vec::new(),
        })
    }
}

fn invalid(cause: &str) -> Error {
    Error::InvalidTemplate(cause.to_owned())
}

/// The length that the template at the start of `bytes` claims.
fn stated_len(bytes: &[u8]) -> usize {
    TEMPLATE_BYTES * (1 + usize::from(bytes.get(HAND_AT + 2).copied().unwrap_or(0)))
}

/// The minutiae that follow so many `cells`. `None` if they do not fit.
fn read_minutiae(body: &[u8], cells: usize) -> Option<Vec<Vec<Packed>>> {
    let (&impressions, counts) = body[MINUTIAE_COUNTS_AT..EMBEDDING_AT].split_first()?;
    let (mut words, _) = body[CELLS_AT + cells * CELL_BYTES..].as_chunks::<MINUTIA_BYTES>();
    let impression = |&count: &u8| {
        let words = words.split_off(..count.into())?;
        Some(words.iter().map(|&word| Packed(u32::from_le_bytes(word))).collect())
    };
    counts.get(..impressions.into())?.iter().map(impression).collect()
}

fn read_cell(&[low, high, bits @ ..]: &[u8; CELL_BYTES]) -> Cell {
    let place = u16::from_le_bytes([low, high]);
    Cell {
        column: (place & 31) as u8,
        row: (place >> 5 & 31) as u8,
        reliability: (place >> 10) as u8,
        bits: u64::from_le_bytes(bits),
    }
}
