//! Local descriptors on a grid over the upright print.

use crate::geometry::Point;

/// Pixels between neighbouring cells, in the aligned print at 250 dpi.
pub const CELL_STRIDE: usize = 8;
/// The length of a cell's descriptor.
pub const DESCRIPTOR_LEN: usize = 64;
/// The most cells along either side of the grid.
pub const GRID_SIDE: usize = 32;
/// The most cells that a template keeps.
pub const MAX_CELLS: usize = 352;

pub(super) const FULL_RELIABILITY: u8 = 63;

/// A local descriptor: what is kept of one patch of skin, 16 pixels square at 500 dpi.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    /// Down the grid.
    pub row: u8,
    /// Across it.
    pub column: u8,
    pub(super) reliability: u8,
    /// The signs of the descriptor.
    pub(crate) bits: u64,
}

impl Cell {
    /// The cell's column and row.
    pub fn place(&self) -> Point {
        Point::new(self.column.into(), self.row.into())
    }

    /// The cell's middle in the aligned print.
    pub fn pixel(&self) -> Point {
        self.place() * CELL_STRIDE as f32
    }

    /// The chance, by the model's estimate, that another impression finds this cell again.
    pub fn reliability(&self) -> f32 {
        f32::from(self.reliability) / f32::from(FULL_RELIABILITY)
    }

    /// The cosine of two descriptors' signs, from −1 to 1.
    pub fn similarity(&self, other: &Self) -> f32 {
        1.0 - (self.bits ^ other.bits).count_ones() as f32 * (2.0 / DESCRIPTOR_LEN as f32)
    }
}

/// The cells on the finger, from the network's logits for a grid that is `across` cells wide and
/// within [`GRID_SIDE`] both ways.
pub fn cells_on_finger(across: usize, descriptors: &[f32], mask: &[f32], reliability: &[f32]) -> Vec<Cell> {
    assert!(across <= GRID_SIDE && mask.len() <= across * GRID_SIDE);
    let cell = |index: usize| Cell {
        row: (index / across) as u8,
        column: (index % across) as u8,
        reliability: (f32::from(FULL_RELIABILITY) / (1.0 + libm::expf(-reliability[index]))).round() as u8,
        bits: descriptors[index * DESCRIPTOR_LEN..][..DESCRIPTOR_LEN]
            .iter()
            .rfold(0, |bits, &value| bits << 1 | u64::from(value > 0.0)),
    };
    (0..mask.len()).filter(|&index| mask[index] > 0.0).map(cell).collect()
}

/// The `count` most reliable of `cells`, in their order. Of equals, the first are kept.
pub(crate) fn most_reliable(cells: &[Cell], count: usize) -> Vec<Cell> {
    let mut room = [0; FULL_RELIABILITY as usize + 1];
    cells.iter().for_each(|cell| room[usize::from(cell.reliability)] += 1);
    room.iter_mut().rfold(count, |left, room| {
        *room = left.min(*room);
        left - *room
    });
    // Which cells are kept is random, so there is no branch on it.
    let (mut kept, mut len) = (cells.to_vec(), 0);
    for cell in cells {
        let room = &mut room[usize::from(cell.reliability)];
        let fits = usize::from(*room > 0);
        kept[len] = *cell;
        (len, *room) = (len + fits, *room - fits);
    }
    kept.truncate(len);
    kept
}
