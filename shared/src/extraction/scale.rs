//! Resolving the scale. The network only knows ridges at about their true size, and many files
//! state a wrong resolution or none, so the ridges' period can overrule the file.
//!
//! Periods are compared by the logarithm of their ratio to the typical one. Between fingers, that has
//! a standard deviation of about 0.11.

use super::ridges::Repetition;
use super::{Analysis, DenseExtractor, check_extent};
use crate::{Dpi, Error, Image, Result};

/// In the network's input pixels, as [`Repetition`] measures it.
const TYPICAL_PERIOD: f32 = 4.63;
/// Beyond this, a print whose dpi is a hint gets a second view at the typical period. Within it, the
/// matcher bears the difference.
const DOUBTFUL: f32 = 0.2;
/// Beyond this, a hint is likelier wrong than right.
const UNLIKELY: f32 = 0.33;
/// No finger's ridges are beyond this.
const IMPOSSIBLE: f32 = 0.44;
/// A print this poor may be a good one seen at the wrong scale.
const SUSPECT_QUALITY: u8 = 13;
/// A print that is seen too large has more cells, and so up to this many times its true quality.
const INFLATION: u8 = 3;
/// The ridges of an image of any resolution can be measured at one of these.
const TRIAL_DPI: [f32; 4] = [250.0, 500.0, 1000.0, 2000.0];
/// The periods that a trial measures well.
const MEASURABLE: std::ops::RangeInclusive<f32> = 3.0..=9.0;

/// The zoom that would make ridges of this `period` typical, if they are unusual enough to need it.
pub fn doubted(period: f32) -> Option<f32> {
    Some(period / TYPICAL_PERIOD).filter(|&zoom| is_beyond(zoom, DOUBTFUL))
}

fn is_beyond(zoom: f32, limit: f32) -> bool {
    libm::logf(zoom).abs() > limit
}

impl DenseExtractor {
    /// The print in `image`, at its own resolution unless it is clearly a better print at another.
    /// A resolution that is no hint is then refused.
    pub(super) async fn extract_at_true_scale(&self, image: &Image) -> Result<Analysis> {
        let limit = if image.dpi_is_hint() { UNLIKELY } else { IMPOSSIBLE };
        let credible_quality = |found: &Result<Analysis>| {
            let credible =
                found.as_ref().ok().filter(|found| !is_beyond(found.period / TYPICAL_PERIOD, limit));
            credible.map_or(0, |found| found.template.quality())
        };
        let stated = self.extract(image, None).await;
        if credible_quality(&stated) >= SUSPECT_QUALITY || matches!(stated, Err(Error::BlankImage)) {
            return stated;
        }
        let Some(zoom) = self.zoom_by_ridges(image).filter(|&zoom| is_beyond(zoom, limit)) else {
            return stated;
        };
        let likely = image.dpi().scaled(zoom);
        let rival = Some(zoom.recip()).filter(|&zoom| !is_beyond(zoom, IMPOSSIBLE));
        let rescaled = self.extract(&image.clone().with_dpi(likely).with_dpi_as_hint(), rival).await;
        let is_better = match (&stated, &rescaled) {
            (Err(Error::SeveralFingers), _) | (_, Ok(_)) => {
                let as_stated = stated.as_ref().map_or(0, |found| found.template.quality());
                credible_quality(&rescaled) > credible_quality(&stated).max(as_stated / INFLATION)
            }
            (_, Err(error)) => matches!(error, Error::SeveralFingers),
        };
        match (is_better, image.dpi_is_hint()) {
            (false, _) => stated,
            (true, true) => rescaled,
            (true, false) => Err(Error::WrongDpi { assumed: image.dpi().across(), likely: likely.across() }),
        }
    }

    /// The ratio to the image's resolution of the one at which its ridges would be typical.
    fn zoom_by_ridges(&self, image: &Image) -> Option<f32> {
        let (stated, mut trial) = (image.dpi(), image.clone());
        let mut best: Option<(f32, f32)> = None;
        for dpi in TRIAL_DPI {
            let dpi: Dpi = stated.scaled(dpi / f32::from(stated.across()));
            trial = trial.with_dpi(dpi);
            if check_extent(&trial).is_err() {
                continue;
            }
            let Repetition { period, strength } = Repetition::anywhere(&self.preprocessing.apply(&trial));
            if MEASURABLE.contains(&period) && best.is_none_or(|(most, _)| strength > most) {
                best = Some((
                    strength,
                    period / TYPICAL_PERIOD * f32::from(dpi.across()) / f32::from(stated.across()),
                ));
            }
        }
        best.map(|(_, zoom)| zoom)
    }
}
