//! What is kept of a print: an embedding for search, and cells for a decision.

mod capture;
mod cells;
mod format;
mod hand;
mod minutiae;

use crate::{Error, ModelId, Result};
pub use capture::{Placement, Source};
pub(crate) use cells::most_reliable;
pub use cells::{CELL_STRIDE, Cell, DESCRIPTOR_LEN, GRID_SIDE, MAX_CELLS, cells_on_finger};
pub use format::TEMPLATE_BYTES;
pub use hand::HAND_FINGERS;
pub(crate) use hand::Position;
use minutiae::Packed;
pub(crate) use minutiae::RECORD_EMBEDDING;

/// The length of an embedding.
pub const EMBEDDING_LEN: usize = 512;

/// An embedding as it is stored, scaled so that its largest value is ±127.
pub type Embedding = [i8; EMBEDDING_LEN];

/// The cells that the second pose hypothesis may take from the first.
const SECOND_POSE_CELLS: usize = 140;
/// The summed reliability of the cells of a large, clear print.
const AMPLE_RELIABILITY: f32 = 150.0;

/// A print, reduced to what is needed to compare it. It is biometric data: store it as such.
///
/// That of a hand or a slap holds up to four [fingers](Self::fingers). Its embedding and its quality are
/// those of the clearest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    model: ModelId,
    /// Scaled so that the largest value is ±127; never all zero.
    embedding: [i8; EMBEDDING_LEN],
    /// The cells under the likeliest pose, and under a second hypothesis if there was one. At most
    /// [`MAX_CELLS`] in all, each list row by row.
    views: [Vec<Cell>; 2],
    /// See [`minutiae`](Self::minutiae). They share the cells' room.
    minutiae: Vec<Vec<Packed>>,
    quality: u8,
    source: Source,
    placement: Option<Placement>,
    position: Position,
    /// A hand's other fingers, none clearer than this one. They have no others of their own.
    others: Vec<Self>,
}

impl Template {
    /// `None` if the embedding has no direction.
    #[doc(hidden)]
    pub fn new(model: ModelId, embedding: &[f32], [best, second]: [&[Cell]; 2]) -> Option<Self> {
        let second = most_reliable(second, SECOND_POSE_CELLS.max(MAX_CELLS.saturating_sub(best.len())));
        let views = [most_reliable(best, MAX_CELLS - second.len()), second];
        let usable: f32 = best.iter().map(Cell::reliability).sum();
        let quality = (100.0 * usable / AMPLE_RELIABILITY).round().min(100.0) as u8;
        Some(Self { views, quality, ..Self::bare(model, quantised(embedding)?) })
    }

    fn bare(model: ModelId, embedding: Embedding) -> Self {
        Self {
            model,
            embedding,
            views: Default::default(),
            minutiae: Vec::new(),
            quality: 0,
            source: Source::Contact,
            placement: None,
            position: Position::default(),
            others: Vec::new(),
        }
    }

    /// The same, knowing how it was captured.
    #[doc(hidden)]
    pub fn captured(self, source: Source, placement: Option<Placement>) -> Self {
        Self { source, placement, ..self }
    }

    /// How the finger was captured.
    #[doc(hidden)]
    pub fn source(&self) -> Source {
        self.source
    }

    pub(crate) fn placement(&self) -> Option<Placement> {
        self.placement
    }

    /// A template that is its embedding alone.
    #[doc(hidden)]
    pub fn without_cells(model: ModelId, embedding: &[f32], quality: u8) -> Option<Self> {
        Some(Self { quality, ..Self::new(model, embedding, [&[], &[]])? })
    }

    /// The model that made this template, and the only one that can compare it.
    pub fn model(&self) -> ModelId {
        self.model
    }

    /// Refuses this template unless `model` made it.
    pub fn check_model(&self, model: ModelId) -> Result<()> {
        if self.model == model { Ok(()) } else { Err(Error::ModelMismatch { template: self.model, model }) }
    }

    /// The embedding as it is stored, scaled so that its largest value is ±127.
    pub fn quantised_embedding(&self) -> &[i8; EMBEDDING_LEN] {
        &self.embedding
    }

    /// The embedding, of unit length.
    pub fn embedding(&self) -> [f32; EMBEDDING_LEN] {
        let length = (self.dot(self) as f32).sqrt();
        self.embedding.map(|value| f32::from(value) / length)
    }

    /// The cells on the finger, under each of its one or two poses. Their places are the mask.
    #[doc(hidden)]
    pub fn views(&self) -> impl Iterator<Item = &[Cell]> + Clone {
        self.views.iter().map(Vec::as_slice).filter(|cells| !cells.is_empty())
    }

    /// How much of the print another impression could be expected to confirm, from 0 to 100.
    pub fn quality(&self) -> u8 {
        self.quality
    }

    /// The cosine of two embeddings. It means nothing unless one model made both, and is 0 for a record.
    pub fn cosine(&self, other: &Self) -> f32 {
        if self.is_record() || other.is_record() {
            return 0.0;
        }
        let lengths = (f64::from(self.dot(self)) * f64::from(other.dot(other))).sqrt();
        (f64::from(self.dot(other)) / lengths) as f32
    }

    fn dot(&self, other: &Self) -> i32 {
        self.embedding.iter().zip(&other.embedding).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
    }
}

pub(crate) fn quantised(embedding: &[f32]) -> Option<[i8; EMBEDDING_LEN]> {
    let largest = embedding.iter().fold(0.0f32, |largest, value| largest.max(value.abs()));
    let steps = std::array::from_fn(|index| (embedding[index] / largest * 127.0).round() as i8);
    (steps != [0; EMBEDDING_LEN]).then_some(steps)
}
