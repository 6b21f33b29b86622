//! Writing ISO/IEC 19794-2:2005 and ANSI 378-2004.

use std::f32::consts::TAU;

use super::{MAGIC, RecordView, Standard};
use crate::FingerPosition;

/// A coordinate has 14 bits.
const LARGEST_COORDINATE: f32 = 16383.0;
/// The CBEFF product identifier for a vendor that has none registered: "vendor unknown".
const UNKNOWN_VENDOR: [u8; 4] = [0x01, 0x03, 0, 0];

impl RecordView {
    /// A record of this one view, as a plain live scan of this `quality`. Only the first 255 minutiae fit.
    pub fn to_record(&self, standard: Standard, quality: u8) -> Vec<u8> {
        let minutiae = &self.minutiae[..self.minutiae.len().min(u8::MAX.into())];
        let per_centimetre = |dpi: u16| (f32::from(dpi) / 2.54).round() as u16;
        let [width, height] = self.size.map(|side| side.try_into().unwrap_or(u16::MAX));
        let image = [0, width, height, per_centimetre(self.dpi.across()), per_centimetre(self.dpi.down())];
        let mut body = image.map(u16::to_be_bytes).concat();
        body.extend([1, 0, self.position.map_or(0, FingerPosition::code), 0, quality, minutiae.len() as u8]);
        let steps = (TAU / -standard.radians_per_step()).round();
        for minutia in minutiae {
            let [x, y] = [minutia.position.x, minutia.position.y]
                .map(|coordinate| coordinate.round().min(LARGEST_COORDINATE) as u16);
            body.extend([(minutia.kind as u16) << 14 | x, y].map(u16::to_be_bytes).as_flattened());
            body.push((minutia.radians / standard.radians_per_step()).round().rem_euclid(steps) as u8);
            body.push(((minutia.confidence * 100.0).round() as u8).clamp(1, 100));
        }
        body.extend([0, 0]);
        let opening = match standard {
            Standard::Iso => (12 + body.len() as u32).to_be_bytes().to_vec(),
            Standard::Ansi => [&(14 + body.len() as u16).to_be_bytes()[..], &UNKNOWN_VENDOR].concat(),
        };
        [MAGIC, b" 20\0", &opening, &body].concat()
    }
}
