//! From a photo of a fingertip or a hand to a template.

use super::detector::is_fingerprint;
use super::view::View;
use super::{Analysis, DenseExtractor, Window, ridges};
use crate::geometry::Point;
use crate::photo::{Fingertip, Pad, Picture, likeliest_fault};
use crate::template::Source;
use crate::{Error, Image, Result, Template};

/// A finger of less quality than this is left out, as it would be at enrolment.
const LEAST_QUALITY: u8 = 10;
/// A photo whose fingers' qualities sum to less than this is refused. Noise on bare skin reaches 15.
const LEAST_TOTAL_QUALITY: u32 = 20;
/// A photo's fingers need no advice if their qualities sum to this.
const GOOD_QUALITY: u32 = 35;

impl DenseExtractor {
    /// The template of the `pads` of one hand, with the stages of the clearest.
    pub(super) async fn extract_photo(&self, image: &Image, pads: &[Pad]) -> Result<Analysis> {
        let picture = image.picture();
        let mut fingers = Vec::new();
        for pad in pads {
            fingers.push(self.extract_pad(image, &picture, pad).await?);
        }
        let fingertips: Vec<Fingertip> = pads.iter().map(Pad::fingertip).collect();
        let fault = || likeliest_fault(&picture, &fingertips);
        let quality: u32 = fingers.iter().flatten().map(|finger| u32::from(finger.template.quality())).sum();
        let hand = Analysis::of_hand(fingers)
            .filter(|_| quality >= LEAST_TOTAL_QUALITY)
            .ok_or_else(|| Error::UnusablePhoto(fault()))?;
        let photo_advice = (quality < GOOD_QUALITY).then(fault);
        Ok(Analysis { fingertips, photo_advice, ..hand })
    }

    async fn extract_pad(&self, image: &Image, picture: &Picture<'_>, pad: &Pad) -> Result<Option<Analysis>> {
        if !pad.is_large_enough() {
            return Ok(None);
        }
        let (input, patch) = pad.unrolled(picture, &self.preprocessing);
        let centre = patch.corner * -patch.scale;
        let window =
            Window { origin: Point::default(), direction: Point::new(1.0, 0.0), size: patch.size, centre };
        let view = View::describe(&self.network, window, &input).await?;
        let template = Template::new(self.model, &view.embedding, [&view.cells, &[]]).filter(|template| {
            template.quality() >= LEAST_QUALITY
                && is_fingerprint(view.detector_logit, &view.cells, &view.aligned)
        });
        let to_image = |pixel| pad.fingertip().unrolled_to_picture(patch.to_skin(pixel));
        Ok(template.map(|template| {
            let period = ridges::period(&view.aligned, &view.cells);
            Self::analysis((image, to_image), template.captured(Source::Photo, None), view, (None, period))
        }))
    }
}

impl Analysis {
    /// That of the clearest of a hand's `fingers`, with the template of them all.
    pub(super) fn of_hand(fingers: Vec<Option<Self>>) -> Option<Self> {
        let template = Template::of_hand(
            fingers.iter().map(|finger| Some(finger.as_ref()?.template.clone())).collect(),
        )?;
        let clearest =
            fingers.into_iter().flatten().find(|finger| finger.template.quality() == template.quality())?;
        Some(Self { template, ..clearest })
    }
}
