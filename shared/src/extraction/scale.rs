//! Noticing a wrong dpi. The network only knows ridges at their true size, so a print at the
//! wrong scale would match nobody, and say nothing of why.

use std::ops::RangeInclusive;

use super::{Analysis, DenseExtractor};
use crate::{Dpi, Error, Image, Result};

/// Ridges to the inch, as [`Analysis::ridge_period`] measures them.
const TYPICAL_RIDGES_PER_INCH: f32 = 54.0;
const POSSIBLE_RIDGES_PER_INCH: RangeInclusive<f32> = 36.0..=84.0;
/// A print this poor may be a good one seen at the wrong scale.
const SUSPECT_QUALITY: u8 = 13;
/// No true resolution is further from one of these than the network can bear.
const TRIED_DPI: [f32; 7] = [250.0, 350.0, 500.0, 700.0, 1000.0, 1400.0, 2000.0];

impl DenseExtractor<'_> {
    fn ridges_per_inch(&self, analysis: &Analysis) -> f32 {
        self.preprocessing.dpi / analysis.ridge_period()
    }

    /// The quality of a print whose ridges are of a possible size.
    fn credible_quality(&self, analysis: &Analysis) -> Option<u8> {
        POSSIBLE_RIDGES_PER_INCH
            .contains(&self.ridges_per_inch(analysis))
            .then(|| analysis.template.quality())
    }

    /// The `found` print, unless `image` is clearly a better one at another resolution.
    pub(super) async fn check_scale(&self, image: &Image, found: Option<Analysis>) -> Result<Analysis> {
        let credible = found.as_ref().and_then(|analysis| self.credible_quality(analysis));
        if credible.is_none_or(|quality| quality < SUSPECT_QUALITY) {
            let own = found.as_ref().map_or(0, |analysis| analysis.template.quality());
            if let Some((quality, likely)) = self.best_scale(image, found.as_ref()).await?
                && quality > if credible.is_some() { 3 * SUSPECT_QUALITY } else { own.max(SUSPECT_QUALITY) }
                && !POSSIBLE_RIDGES_PER_INCH
                    .contains(&(TYPICAL_RIDGES_PER_INCH * f32::from(image.dpi().across()) / likely))
            {
                let likely = ((likely / 50.0).round() * 50.0).clamp(250.0, 2400.0) as u16;
                return Err(Error::WrongDpi { assumed: image.dpi().across(), likely });
            }
        }
        found.ok_or(Error::NoFingerprint)
    }

    /// The best quality that `image` has at any resolution, and the dpi that would make its
    /// ridges typical. At its own, it is as `found`.
    async fn best_scale(&self, image: &Image, found: Option<&Analysis>) -> Result<Option<(u8, f32)>> {
        let mut best = None;
        for dpi in TRIED_DPI {
            let fresh;
            let analysis = if Dpi::new(dpi)? == image.dpi() {
                found
            } else {
                let rescaled = image.clone().with_dpi(Dpi::new(dpi)?);
                if super::check_extent(&rescaled).is_err() {
                    continue;
                }
                fresh = self.extract(&rescaled, self.preprocessing.apply(&rescaled)).await?;
                fresh.as_ref()
            };
            if let Some(analysis) = analysis
                && let (quality, ridges) = (analysis.template.quality(), self.ridges_per_inch(analysis))
                && POSSIBLE_RIDGES_PER_INCH.contains(&ridges)
                && best.is_none_or(|(best, _)| quality > best)
            {
                best = Some((quality, dpi * TYPICAL_RIDGES_PER_INCH / ridges));
            }
        }
        Ok(best)
    }
}
