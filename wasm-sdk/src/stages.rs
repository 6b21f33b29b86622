//! An analysis, an assessment and an image, as the page receives them.

use ridgeprint::matching::RigidTransform;
use ridgeprint::{Advice, Analysis, Assessment, Fingertip, Image, Minutia, Standard};
use serde::Serialize;
use serde_bytes::ByteBuf;

/// `Stages` in `js/protocol.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stages {
    template: ByteBuf,
    quality: u8,
    advice: Option<Guidance>,
    dpi: u16,
    radians: f32,
    minutiae: Vec<Minutia>,
    iso: ByteBuf,
    ansi: ByteBuf,
    aligned: Aligned,
    second_pose: Option<RigidTransform>,
    fingertips: Vec<Fingertip>,
}

/// `Assessment` in `js/types.ts`.
#[derive(Serialize)]
pub struct Verdict {
    usable: bool,
    advice: Option<Guidance>,
    sharpness: f32,
    fingertips: Vec<Fingertip>,
}

/// `GreyImage` in `js/types.ts`.
#[derive(Serialize)]
pub struct Grey {
    width: usize,
    height: usize,
    pixels: ByteBuf,
}

#[derive(Serialize)]
struct Guidance {
    reason: Advice,
    message: &'static str,
}

#[derive(Serialize)]
struct Aligned {
    width: usize,
    height: usize,
    pixels: ByteBuf,
    minutiae: Vec<Minutia>,
}

impl From<Advice> for Guidance {
    fn from(reason: Advice) -> Self {
        Self { reason, message: reason.message() }
    }
}

impl From<Assessment> for Verdict {
    fn from(Assessment { advice, sharpness, fingertips }: Assessment) -> Self {
        Self {
            usable: advice.is_none(),
            advice: advice.map(|advice| Advice::Photo(advice).into()),
            sharpness,
            fingertips,
        }
    }
}

impl From<Image> for Grey {
    fn from(image: Image) -> Self {
        Self { width: image.width(), height: image.height(), pixels: image.pixels().to_vec().into() }
    }
}

impl From<Analysis> for Stages {
    fn from(analysis: Analysis) -> Self {
        Self {
            template: analysis.template.to_bytes().into(),
            quality: analysis.template.quality(),
            advice: analysis.advice().map(Guidance::from),
            dpi: analysis.dpi.across(),
            radians: analysis.radians(),
            iso: analysis.iso_record().into(),
            ansi: analysis.record(Standard::Ansi).into(),
            second_pose: analysis.second_pose,
            aligned: Aligned {
                width: analysis.aligned.width,
                height: analysis.aligned.height,
                pixels: analysis.aligned_pixels().into(),
                minutiae: analysis.aligned_minutiae,
            },
            minutiae: analysis.minutiae,
            fingertips: analysis.fingertips,
        }
    }
}
