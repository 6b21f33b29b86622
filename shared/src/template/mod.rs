//! What is kept of a print: an embedding for search, and cells for a decision.

mod cells;
mod format;

use crate::ModelId;
pub use cells::{Cell, GRID_SIDE, MAX_CELLS, select_cells};
pub use format::TEMPLATE_BYTES;

/// The length of an embedding.
pub const EMBEDDING_LEN: usize = 512;

/// A print, reduced to what is needed to compare it. It is biometric data: store it as such.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Template {
    pub(crate) model: ModelId,
    /// Scaled so that the largest value is ±127; never all zero.
    embedding: [i8; EMBEDDING_LEN],
    /// At most [`MAX_CELLS`], row by row.
    pub(crate) cells: Vec<Cell>,
}

impl Template {
    /// `None` if the embedding has no direction.
    pub(crate) fn new(model: ModelId, embedding: &[f32], cells: Vec<Cell>) -> Option<Self> {
        let largest = embedding.iter().fold(0.0f32, |largest, value| largest.max(value.abs()));
        let embedding = std::array::from_fn(|index| (embedding[index] / largest * 127.0).round() as i8);
        (embedding != [0; EMBEDDING_LEN]).then_some(Self { model, embedding, cells })
    }

    /// The model that made this template, and the only one that can compare it.
    pub fn model(&self) -> ModelId {
        self.model
    }

    /// The embedding, of unit length.
    pub fn embedding(&self) -> [f32; EMBEDDING_LEN] {
        let length = (self.dot(self) as f32).sqrt();
        self.embedding.map(|value| f32::from(value) / length)
    }

    /// The cells that lie on the finger. Their places are the template's mask.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// How much of the print another impression could be expected to confirm, from 0 to 100.
    pub fn quality(&self) -> u8 {
        /// The summed reliability of a large, clear print.
        const AMPLE: f32 = 220.0;
        let usable: f32 = self.cells.iter().map(Cell::reliability).sum();
        (100.0 * usable / AMPLE).round().min(100.0) as u8
    }

    /// The cosine of two embeddings. It means nothing unless one model made both.
    pub fn cosine(&self, other: &Self) -> f32 {
        let lengths = (f64::from(self.dot(self)) * f64::from(other.dot(other))).sqrt();
        (f64::from(self.dot(other)) / lengths) as f32
    }

    fn dot(&self, other: &Self) -> i32 {
        self.embedding.iter().zip(&other.embedding).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
    }
}
