//! Why a print is poor, in terms that the person at the reader can act on.

use serde::Serialize;

use super::Analysis;
use crate::geometry::Point;
use crate::{ModelId, PhotoAdvice};

/// Prints of at least this quality need no advice. The first model's qualities run lower, and the same
/// share of prints lies under its bar.
const GOOD_QUALITY: u8 = 55;
const FIRST_GOOD_QUALITY: u8 = 35;
/// Fewer cells than this is a fingertip or a sliver: about 10 mm square.
const SMALL_CELLS: usize = 150;
/// The finger's centre should keep this share of the image's side from its edge.
const CENTRE_MARGIN: f32 = 0.12;
/// The same for the middle of the skin that shows.
const MIDDLE_MARGIN: f32 = 0.25;
const LOPSIDED_SKEWNESS: f32 = 0.25;

/// The main thing wrong with a poor print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Advice {
    /// The finger lies at the image's edge.
    OffSensor,
    /// Little skin touched.
    TooSmall,
    /// The ridges are thin and broken.
    TooDry,
    /// The ridges run together.
    TooWet,
    /// The ridges are blurred, creased or worn.
    Unclear,
    /// It is a photo, to which none of the others applies.
    #[serde(untagged)]
    Photo(PhotoAdvice),
}

impl Advice {
    /// What to tell the person.
    pub fn message(self) -> &'static str {
        match self {
            Self::OffSensor => "the finger is partly off the sensor; place it in the middle",
            Self::TooSmall => "too little of the finger touched; lay it flat",
            Self::TooDry => "the finger is too dry; moisten it a little, or press harder",
            Self::TooWet => "the finger is too wet; dry it, or press more lightly",
            Self::Unclear => "the ridges are unclear; wipe the sensor and hold still, or try another finger",
            Self::Photo(advice) => advice.message(),
        }
    }
}

impl Analysis {
    /// How to get a better print; `None` if this one is good.
    pub fn advice(&self) -> Option<Advice> {
        if !self.fingertips.is_empty() {
            return self.photo_advice.map(Advice::Photo);
        }
        let good = if self.template.model() == ModelId::FIRST { FIRST_GOOD_QUALITY } else { GOOD_QUALITY };
        if self.template.quality() >= good {
            return None;
        }
        let near_edge = |point: Point, share: f32| {
            let shares = [point.x / self.image_size[0] as f32, point.y / self.image_size[1] as f32];
            shares.iter().any(|at| !(share..1.0 - share).contains(at))
        };
        Some(match super::ridges::skewness(&self.aligned, &self.cells) {
            _ if near_edge(self.centre, CENTRE_MARGIN) || near_edge(self.middle, MIDDLE_MARGIN) => {
                Advice::OffSensor
            }
            _ if self.cells.len() < SMALL_CELLS => Advice::TooSmall,
            skewness if skewness < -LOPSIDED_SKEWNESS => Advice::TooDry,
            skewness if skewness > LOPSIDED_SKEWNESS => Advice::TooWet,
            _ => Advice::Unclear,
        })
    }
}
