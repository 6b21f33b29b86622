//! An analysis as the page receives it.

use ridgeprint::matching::RigidTransform;
use ridgeprint::{Advice, Analysis, Minutia};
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
    aligned: Aligned,
    second_pose: Option<RigidTransform>,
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

impl From<Analysis> for Stages {
    fn from(analysis: Analysis) -> Self {
        Self {
            template: analysis.template.to_bytes().into(),
            quality: analysis.template.quality(),
            advice: analysis.advice().map(|reason| Guidance { reason, message: reason.message() }),
            dpi: analysis.dpi.across(),
            radians: analysis.window.direction.radians(),
            iso: analysis.iso_record().into(),
            second_pose: analysis.second_pose,
            aligned: Aligned {
                width: analysis.aligned.width,
                height: analysis.aligned.height,
                pixels: analysis.aligned_pixels().into(),
                minutiae: analysis.aligned_minutiae,
            },
            minutiae: analysis.minutiae,
        }
    }
}
