//! The baseline: NIST's mindtct and bozorth3, in their Rust ports.

#[cfg(target_arch = "wasm32")]
mod bindings;

use fprint_bozorth3::{DEFAULT_BOZORTH_MINUTIAE, Minutia};
use ridgeprint::geometry::Point;
use ridgeprint::minutiae::RecordView;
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
    ridgeprint::Minutia::at(Point::new(x, height as f32 - y), (180.0 - degrees).to_radians())
}

/// The inverse of [`from_xyt`].
fn to_xyt(minutia: &ridgeprint::Minutia, height: f32) -> Minutia {
    let [x, y, degrees] =
        [minutia.position.x, height - minutia.position.y, 180.0 - minutia.radians.to_degrees()]
            .map(|value| value.round() as i32);
    Minutia::from_xyt(x, y, degrees.rem_euclid(360))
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
        let &Analysis { image_size: size, dpi, .. } = analysis;
        let view = RecordView { position: None, size, dpi, minutiae: analysis.minutiae.clone() };
        let height = size[1] as f32 * DPI / f32::from(dpi.down());
        Self::best(view.minutiae_at(Dpi::default()).iter().map(|minutia| to_xyt(minutia, height)))
    }

    fn best(surest_first: impl Iterator<Item = Minutia>) -> Self {
        Self(surest_first.take(DEFAULT_BOZORTH_MINUTIAE).collect())
    }

    /// What bozorth3 gives the pair.
    pub fn score(&self, other: &Self) -> f32 {
        fprint_bozorth3::match_score(&self.0, &other.0) as f32
    }
}
