//! The baseline: NIST's mindtct and bozorth3, in their Rust ports.

#[cfg(target_arch = "wasm32")]
mod bindings;

use fprint_bozorth3::{DEFAULT_BOZORTH_MINUTIAE, Minutia};
use ridgeprint::geometry::Point;
use ridgeprint::{Analysis, Dpi, Image};

/// The resolution that NBIS is built for.
const DPI: f32 = 500.0;

/// What mindtct finds at 500 dpi, the surest first, and the image's height at that resolution.
fn mindtct(image: &Image) -> Option<(Vec<fprint_mindtct::Minutia>, usize)> {
    let resampled =
        (image.dpi() != Dpi::default()).then(|| Image::from_plane(&image.resampled(DPI), Dpi::default()));
    let resampled = resampled.transpose().ok()?;
    let image = resampled.as_ref().unwrap_or(image);
    let grey =
        fprint_mindtct::GrayImage::new(image.pixels(), image.width(), image.height(), DPI as u16).ok()?;
    let mut found = fprint_mindtct::detect_minutiae(grey);
    found.sort_by_key(|minutia| -minutia.quality);
    Some((found, image.height()))
}

/// What mindtct finds, in Ridgeprint's terms and the image's own pixels.
pub fn detect(image: &Image) -> Option<Vec<ridgeprint::Minutia>> {
    let (found, height) = mindtct(image)?;
    let convert = |found: fprint_mindtct::Minutia| ridgeprint::Minutia {
        confidence: found.quality as f32 / 100.0,
        ..from_xyt([found.x, found.y, found.theta].map(|value| value as f32), height)
            .moved(|point| image.pixel_at(point, DPI))
    };
    Some(found.into_iter().map(convert).collect())
}

/// A minutia from NIST's own form, in an image of this `height`. There y runs upwards, and the angle
/// is in degrees anticlockwise and points the opposite way to the standard's.
pub fn from_xyt([x, y, degrees]: [f32; 3], height: usize) -> ridgeprint::Minutia {
    let position = Point::new(x, height as f32 - y);
    ridgeprint::Minutia { position, radians: (180.0 - degrees).to_radians(), confidence: 1.0 }
}

/// Minutiae as bozorth3 takes them: y runs upwards, and angles are degrees anticlockwise.
pub struct Minutiae(Vec<Minutia>);

impl Minutiae {
    /// What mindtct finds; `None` if it refuses the image.
    pub fn detect(image: &Image) -> Option<Self> {
        let (found, _) = mindtct(image)?;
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
