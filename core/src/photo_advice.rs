//! Why a photo is poor, in terms that the person with the camera can act on.

use serde::Serialize;

/// The main thing wrong with a photo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PhotoAdvice {
    /// It shows something else, or the back of a hand.
    ShowFingertips,
    /// It shows two hands.
    OneHand,
    /// The fingers have too few pixels for their ridges to show.
    Closer,
    /// The ridges are blurred.
    HoldStill,
    /// The fingers are too dark.
    MoreLight,
    /// The fingers are washed out.
    LessGlare,
}

impl PhotoAdvice {
    /// What to tell the person.
    pub fn message(self) -> &'static str {
        match self {
            Self::ShowFingertips => {
                "no fingertip was found in the photo; show the fingertips, with the palm towards the camera"
            }
            Self::OneHand => "the photo shows more than one hand; show one alone",
            Self::Closer => "the fingers are too small in the photo; move closer",
            Self::HoldStill => {
                "the ridges are blurred; hold still, and let the camera focus on the fingertips"
            }
            Self::MoreLight => "the photo is too dark; find more light, or use the flash",
            Self::LessGlare => "glare hides the ridges; turn away from the light, or switch the flash off",
        }
    }
}
