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
pub use finder::Finder;
pub use fingertip::{Fingertip, RADII_TO_TIP};
pub use pad::Pad;
pub use picture::{Grid, Picture, Thumbnail};

/// What a picture shows.
pub struct Sighting {
    /// The pads of its one hand, in the order in which they would lie on a reader.
    pub pads: Result<Vec<Pad>, PhotoAdvice>,
    /// The share of it that a hand covers.
    pub skin_share: f32,
}

/// Finds the hand in `picture`, and measures its pads.
pub fn sight(picture: &Picture, finder: &Finder) -> Sighting {
    let survey = finder.survey(picture);
    let mut close_ups = finder.close_ups(picture, &survey);
    let candidates: Vec<_> = close_ups.iter().map(|close_up| close_up.candidate).collect();
    let pad = |fingertip: Fingertip| {
        let index = close_ups.iter().position(|close_up| close_up.candidate.fingertip == fingertip)?;
        Some(Pad::new(picture, close_ups.swap_remove(index)))
    };
    let pads = hand::one_hand(&candidates, picture)
        .map(|fingertips| fingertips.into_iter().filter_map(pad).collect());
    Sighting { pads, skin_share: survey.skin_share }
}
