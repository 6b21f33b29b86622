//! Minutiae as an ISO/IEC 19794-2:2005 record, to and from other programs.

use std::f32::consts::TAU;

use super::Minutia;
use crate::Dpi;
use crate::geometry::{Point, wrap_radians};

const MAGIC: &[u8] = b"FMR\0 20\0";
const HEADER_BYTES: usize = 24;
/// A coordinate has 14 bits.
const LARGEST_COORDINATE: f32 = 16383.0;

/// A record of one plain, live view of an unknown finger. The map does not tell endings from
/// bifurcations, so every minutia has the type "other". Only the first 255 fit.
pub fn iso_record(minutiae: &[Minutia], [width, height]: [usize; 2], dpi: Dpi, quality: u8) -> Vec<u8> {
    let minutiae = &minutiae[..minutiae.len().min(u8::MAX.into())];
    let per_centimetre = |dpi: u16| (f32::from(dpi) / 2.54).round() as u16;
    let mut record = MAGIC.to_vec();
    record.extend(((HEADER_BYTES + 4 + 6 * minutiae.len() + 2) as u32).to_be_bytes());
    for field in [0, width as u16, height as u16, per_centimetre(dpi.across()), per_centimetre(dpi.down())] {
        record.extend(field.to_be_bytes());
    }
    record.extend([1, 0, 0, 0, quality, minutiae.len() as u8]);
    for Minutia { position, radians, confidence } in minutiae {
        for coordinate in [position.x, position.y] {
            record.extend((coordinate.round().min(LARGEST_COORDINATE) as u16).to_be_bytes());
        }
        // The standard counts angles anticlockwise, in 256ths of a turn.
        record.extend([
            (-radians / TAU * 256.0).round().rem_euclid(256.0) as u8,
            (confidence * 100.0).round() as u8,
        ]);
    }
    record.extend([0, 0]);
    record
}

/// The minutiae of a record's first view, in its own pixels. `None` if it is not a whole record of
/// this standard, as one of ANSI 378, which starts alike, is not.
pub fn read_iso_record(record: &[u8]) -> Option<Vec<Minutia>> {
    let (header, views) = record.split_first_chunk::<HEADER_BYTES>()?;
    let length = u32::from_be_bytes(header.as_chunks().0[2]) as usize;
    if !header.starts_with(MAGIC) || !(HEADER_BYTES..=record.len()).contains(&length) {
        return None;
    }
    let (&[.., count], entries) = views.split_first_chunk::<4>()?;
    let minutia = |&[x0, x1, y0, y1, angle, quality]: &[u8; 6]| {
        let coordinate = |high: u8, low| f32::from(u16::from_be_bytes([high & 0x3f, low]));
        Minutia {
            position: Point::new(coordinate(x0, x1), coordinate(y0, y1)),
            radians: wrap_radians(-f32::from(angle) * TAU / 256.0),
            confidence: f32::from(quality.min(100)) / 100.0,
        }
    };
    Some(entries.as_chunks().0.get(..count.into())?.iter().map(minutia).collect())
}
