//! Minutiae as an ISO/IEC 19794-2:2005 record, for other matchers.

use std::f32::consts::TAU;

use super::Minutia;
use crate::Dpi;

const HEADER_BYTES: usize = 24;
/// A coordinate has 14 bits.
const LARGEST_COORDINATE: f32 = 16383.0;

/// A record of one plain, live view of an unknown finger. The map does not tell endings from
/// bifurcations, so every minutia has the type "other". Only the first 255 fit.
pub fn iso_record(minutiae: &[Minutia], [width, height]: [usize; 2], dpi: Dpi, quality: u8) -> Vec<u8> {
    let minutiae = &minutiae[..minutiae.len().min(u8::MAX.into())];
    let per_centimetre = |dpi: u16| (f32::from(dpi) / 2.54).round() as u16;
    let mut record = b"FMR\0 20\0".to_vec();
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
