//! The peer: NIST's mindtct and bozorth3, in their Rust ports.

#[cfg(target_arch = "wasm32")]
mod bindings;

use fprint_bozorth3::{DEFAULT_BOZORTH_MINUTIAE, Minutia};
use ridgeprint::{Analysis, Dpi, Image};

/// The resolution that NBIS is built for.
const DPI: f32 = 500.0;

/// Minutiae as bozorth3 takes them: y runs upwards, and angles are degrees anticlockwise.
pub struct Minutiae(Vec<Minutia>);

impl Minutiae {
    /// What mindtct finds; `None` if it refuses the image.
    pub fn detect(image: &Image) -> Option<Self> {
        let resampled = (image.dpi() != Dpi::default())
            .then(|| Image::from_plane(&image.resampled(DPI), Dpi::default()))
            .transpose()
            .ok()?;
        let image = resampled.as_ref().unwrap_or(image);
        let grey =
            fprint_mindtct::GrayImage::new(image.pixels(), image.width(), image.height(), DPI as u16).ok()?;
        let mut found = fprint_mindtct::detect_minutiae(grey);
        found.sort_by_key(|minutia| -minutia.quality);
        Some(Self::best(found.iter().map(|minutia| Minutia::from_xyt(minutia.x, minutia.y, minutia.theta))))
    }

    /// Ridgeprint's own.
    pub fn of_analysis(analysis: &Analysis) -> Self {
        let (across, down) = (DPI / f32::from(analysis.dpi.across()), DPI / f32::from(analysis.dpi.down()));
        Self::best(analysis.minutiae.iter().map(|minutia| {
            let (x, y) =
                (minutia.position.x * across, (analysis.image_size[1] as f32 - minutia.position.y) * down);
            Minutia::from_xyt(
                x.round() as i32,
                y.round() as i32,
                (-minutia.radians.to_degrees().round() as i32).rem_euclid(360),
            )
        }))
    }

    fn best(surest_first: impl Iterator<Item = Minutia>) -> Self {
        Self(surest_first.take(DEFAULT_BOZORTH_MINUTIAE).collect())
    }

    /// What bozorth3 gives the pair.
    pub fn score(&self, other: &Self) -> f32 {
        fprint_bozorth3::match_score(&self.0, &other.0) as f32
    }
}
