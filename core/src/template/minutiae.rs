//! The minutiae that a template keeps, by which it is compared with standard records.

use std::f32::consts::TAU;

use super::format::{CELL_BYTES, MINUTIA_BYTES, MOST_IMPRESSIONS};
use super::{EMBEDDING_LEN, Embedding, MAX_CELLS, Source, Template, most_reliable};
use crate::geometry::Point;
use crate::minutiae::{Minutia, MinutiaKind, RecordView};
use crate::{Dpi, Error, ModelId, Result};

/// Minutiae give no embedding. Every record has this one, so a store finds them all by it.
pub const RECORD_EMBEDDING: Embedding = {
    let (mut embedding, mut index) = ([i8::MAX; EMBEDDING_LEN], 0);
    while index < EMBEDDING_LEN {
        embedding[index] = -i8::MAX;
        index += 2;
    }
    embedding
};

/// The most that are kept of an image, and of each view of a record.
const MOST_OF_IMAGE: usize = 80;
const MOST_OF_VIEW: usize = 128;
/// A record with fewer than this cannot be told from an impostor's.
const FEWEST_OF_VIEW: usize = 5;
/// The minutiae of a large, clear print.
const AMPLE: usize = 40;

/// Coordinates have ten bits, which at 500 dpi is 52 mm.
const SIDE: f32 = 1024.0;
/// Where the first pixel of the aligned print is stored. Minutiae lie up to half a cell before it.
const ALIGNED_ORIGIN: Point = Point::new(8.0, 8.0);
const DIRECTIONS: f32 = 128.0;
const CONFIDENCES: f32 = 8.0;

/// A minutia at 500 dpi in 32 bits. From the lowest: x and y in ten each, the direction in seven,
/// the kind in two, and the confidence in three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Packed(pub(super) u32);

impl Packed {
    /// `None` if it lies outside what ten bits reach.
    fn of(minutia: &Minutia, position: Point) -> Option<Self> {
        let coordinate = |at: f32| Some(at.round()).filter(|at| (0.0..SIDE).contains(at)).map(|at| at as u32);
        let direction = (minutia.radians / TAU * DIRECTIONS).round().rem_euclid(DIRECTIONS) as u32;
        let confidence = (minutia.confidence * CONFIDENCES).min(CONFIDENCES - 1.0) as u32;
        let place = coordinate(position.x)? | coordinate(position.y)? << 10;
        Some(Self(place | direction << 20 | (minutia.kind as u32) << 27 | confidence << 29))
    }

    pub(crate) fn minutia(self) -> Minutia {
        let bits = |from: u32, count: u32| self.0 >> from & ((1 << count) - 1);
        Minutia {
            position: Point::new(bits(0, 10) as f32, bits(10, 10) as f32) - ALIGNED_ORIGIN,
            radians: bits(20, 7) as f32 * (TAU / DIRECTIONS),
            kind: MinutiaKind::of_code(bits(27, 2) as u8),
            confidence: (bits(29, 3) as f32 + 0.5) / CONFIDENCES,
        }
    }
}

impl Template {
    /// The same with the minutiae of its first view, given in that view's pixels, the surest first.
    /// If it is full, they take the place of its least reliable cells.
    #[doc(hidden)]
    pub fn with_minutiae(mut self, minutiae: &[Minutia]) -> Self {
        let packed = minutiae
            .iter()
            .filter_map(|minutia| Packed::of(minutia, minutia.position * 2.0 + ALIGNED_ORIGIN));
        let packed: Vec<Packed> = packed.take(MOST_OF_IMAGE).collect();
        let room = MAX_CELLS - (packed.len() * MINUTIA_BYTES).div_ceil(CELL_BYTES);
        let [best, second] = &self.views;
        let second = most_reliable(second, room * second.len() / room.max(best.len() + second.len()));
        self.views = [most_reliable(best, room - second.len()), second];
        Self { minutiae: vec![packed], ..self }
    }

    /// The template of a record's `views`, to be compared with those that `model` makes.
    pub fn of_record(model: ModelId, views: &[RecordView]) -> Result<Self> {
        if views.len() > MOST_IMPRESSIONS {
            return Err(Error::InvalidRecord(format!("it has more than {MOST_IMPRESSIONS} views")));
        }
        let room = MOST_OF_VIEW.min(MAX_CELLS * CELL_BYTES / MINUTIA_BYTES / views.len().max(1));
        let minutiae: Vec<_> = views
            .iter()
            .map(|view| packed_view(view, room))
            .filter(|view| view.len() >= FEWEST_OF_VIEW)
            .collect();
        let most = minutiae.iter().map(Vec::len).max();
        let most =
            most.ok_or_else(|| Error::InvalidRecord(format!("it has fewer than {FEWEST_OF_VIEW} minutiae")))?;
        Ok(Self { quality: (100 * most / AMPLE).min(100) as u8, minutiae, ..Self::any_record(model) })
    }

    /// What every record is nearest to in a store.
    pub(crate) fn any_record(model: ModelId) -> Self {
        Self { source: Source::Record, ..Self::bare(model, RECORD_EMBEDDING) }
    }

    /// Whether it was made from a standard minutiae record. It then has no cells, and no embedding of its own.
    pub fn is_record(&self) -> bool {
        self.source == Source::Record
    }

    /// False for a record and a template that keeps no minutiae.
    pub(crate) fn is_comparable_with(&self, other: &Self) -> bool {
        !(self.is_record() || other.is_record()) || !(self.minutiae.is_empty() || other.minutiae.is_empty())
    }

    /// Those of each impression: none if it was made without them, and several only in a record.
    pub(crate) fn minutiae(&self) -> &[Vec<Packed>] {
        &self.minutiae
    }
}

/// Up to `room` minutiae about their middle: the surest, and of equals the nearest to it.
fn packed_view(view: &RecordView, room: usize) -> Vec<Packed> {
    let mut minutiae = view.minutiae_at(Dpi::default());
    let sum = minutiae.iter().fold(Point::default(), |sum, minutia| sum + minutia.position);
    let middle = sum * (minutiae.len() as f32).recip();
    let distance = |minutia: &Minutia| (minutia.position - middle).length();
    minutiae.sort_by(|a, b| b.confidence.total_cmp(&a.confidence).then(distance(a).total_cmp(&distance(b))));
    // Vendors' scales of quality differ, so each is taken against the record's best.
    let surest = minutiae.first().map_or(1.0, |minutia| minutia.confidence);
    let shift = Point::new((SIDE / 2.0 - middle.x).round(), (SIDE / 2.0 - middle.y).round());
    let packed = |minutia: &Minutia| {
        Packed::of(&Minutia { confidence: minutia.confidence / surest, ..*minutia }, minutia.position + shift)
    };
    let mut kept: Vec<Packed> = Vec::new();
    for packed in minutiae.iter().filter_map(packed) {
        // One that is listed twice would count twice.
        if kept.len() < room && kept.iter().all(|other| (other.0 ^ packed.0) << 12 != 0) {
            kept.push(packed);
        }
    }
    kept
}
