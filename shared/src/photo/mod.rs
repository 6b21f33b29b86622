//! Photos of a fingertip or a hand, made into what a reader would have given:
//!
//! ```text
//! find the fingertips → keep one hand's → measure the ridges → unroll and mirror → normalise
//! ```

mod assessment;
pub mod finder;
mod fingertip;
mod hand;
mod pad;
mod picture;
mod spectrum;
mod unrolling;

use ridgeprint_core::PhotoAdvice;

pub use assessment::{Assessment, likeliest_fault};
pub use finder::{Finder, Survey};
pub use fingertip::{Fingertip, RADII_TO_TIP};
pub use pad::Pad;
pub use picture::{Grid, Picture, Thumbnail};

/// The least side of a picture in which ridges can show on fingers that a survey is too coarse to find.
const LARGE_SIDE: usize = 1400;

/// What a picture shows.
pub struct Sighting {
    /// The pads of its one hand, in the order in which they would lie on a reader.
    pub pads: Result<Vec<Pad>, PhotoAdvice>,
    /// The first look at it.
    pub survey: Survey,
}

/// Finds the hand in `picture`, and measures its pads.
pub fn sight(picture: &Picture, finder: &Finder) -> Sighting {
    let survey = finder.survey(picture);
    let mut pads = pads_in(picture, finder, &survey);
    if matches!(pads, Err(PhotoAdvice::ShowFingertips)) && picture.width.min(picture.height) >= LARGE_SIDE {
        let distant = pads_in(picture, finder, &finder.distant_survey(picture));
        pads = distant.or(pads);
    }
    Sighting { pads, survey }
}

fn pads_in(picture: &Picture, finder: &Finder, survey: &Survey) -> Result<Vec<Pad>, PhotoAdvice> {
    let mut close_ups = finder.close_ups(picture, survey);
    let candidates: Vec<_> = close_ups.iter().map(|close_up| close_up.candidate).collect();
    let pad = |fingertip: Fingertip| {
        let index = close_ups.iter().position(|close_up| close_up.candidate.fingertip == fingertip)?;
        Some(Pad::new(picture, close_ups.swap_remove(index)))
    };
    let fingertips = hand::one_hand(&candidates, picture)?;
    let pads: Vec<Pad> = fingertips.iter().copied().filter_map(pad).collect();
    match pads.iter().any(Pad::shows_ridges) {
        true => Ok(pads),
        false => Err(assessment::without_ridges(picture, &fingertips, &candidates)),
    }
}
