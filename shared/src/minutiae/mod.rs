//! Ridge endings and bifurcations, and the map that the network draws them on.

mod map;

pub use map::{MAP_CHANNELS, MapLayout, REFINED_CHANNELS};
pub use ridgeprint_core::minutiae::{Minutia, MinutiaKind, RecordView, is_record, matching, read_record};

/// Minutiae-map pixels along each side of a cell.
pub const MAP_PER_CELL: usize = 2;
