//! Standard minutiae records, to and from other programs. `docs/formats.md` has the editions.

mod read;
mod write;

use std::f32::consts::TAU;

use super::Minutia;
use crate::geometry::Point;
use crate::{Dpi, FingerPosition};
pub use read::{is_record, read_record};

const MAGIC: &[u8] = b"FMR\0";

/// A family of standards for minutiae records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    /// ISO/IEC 19794-2. The 2005 edition is written.
    Iso,
    /// ANSI INCITS 378. The 2004 edition is written.
    Ansi,
}

impl Standard {
    /// Both count angles anticlockwise, so this is negative.
    fn radians_per_step(self) -> f32 {
        match self {
            Self::Iso => -TAU / 256.0,
            Self::Ansi => -TAU / 180.0,
        }
    }
}

/// One impression in a record.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordView {
    /// The finger, if the record names it.
    pub position: Option<FingerPosition>,
    /// The image's width and height.
    pub size: [usize; 2],
    /// The image's resolution.
    pub dpi: Dpi,
    /// In the image's pixels.
    pub minutiae: Vec<Minutia>,
}

impl RecordView {
    /// The minutiae in the pixels of the same image at another resolution.
    pub fn minutiae_at(&self, dpi: Dpi) -> Vec<Minutia> {
        let along = |at: f32, axis: fn(Dpi) -> u16| {
            (at + 0.5) * f32::from(axis(dpi)) / f32::from(axis(self.dpi)) - 0.5
        };
        let rescaled = |pixel: Point| Point::new(along(pixel.x, Dpi::across), along(pixel.y, Dpi::down));
        self.minutiae.iter().map(|minutia| minutia.moved(rescaled)).collect()
    }
}
