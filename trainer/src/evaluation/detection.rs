//! How well minutiae are found, on synthetic prints whose minutiae are known exactly.

use rayon::prelude::*;
use ridgeprint::{Engine, Minutia};
use serde::Serialize;

use crate::synthesis::Population;

/// A minutia is found if one is reported within this many pixels at 500 dpi...
const TOLERANCE: f32 = 12.0;
/// ...and within this angle.
const TOLERANCE_DEGREES: f32 = 30.0;
const SEED: u64 = u64::MAX - 1;

#[derive(Serialize)]
pub struct Detection {
    pub prints: u64,
    pub precision: f64,
    pub recall: f64,
}

impl Detection {
    pub fn measure(engine: &Engine, prints: u64) -> Self {
        let counts = (0..prints)
            .into_par_iter()
            .flat_map_iter(|finger| Population::new(SEED).finger(finger).impressions(1))
            .map(|print| {
                let found = pollster::block_on(engine.analyse(&print.image))
                    .map(|analysis| analysis.minutiae)
                    .unwrap_or_default();
                (agreeing(&found, &print.minutiae), found.len(), print.minutiae.len())
            });
        let (right, found, real) = counts.reduce(|| (0, 0, 0), |a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2));
        Self {
            prints,
            precision: right as f64 / found.max(1) as f64,
            recall: right as f64 / real.max(1) as f64,
        }
    }
}

/// How many of `found` have a `real` minutia of their own.
pub fn agreeing(found: &[Minutia], real: &[Minutia]) -> usize {
    let mut unclaimed = real.to_vec();
    for minutia in found {
        let near = |other: &Minutia| {
            (other.position - minutia.position).length() <= TOLERANCE
                && (other.radians - minutia.radians).cos() >= TOLERANCE_DEGREES.to_radians().cos()
        };
        if let Some(index) = unclaimed.iter().position(near) {
            unclaimed.swap_remove(index);
        }
    }
    real.len() - unclaimed.len()
}
