//! Synthetic fingerprints with exact labels, and new impressions of real ones.
//!
//! A [`Flow`] of ridges grows into a [`Skin`]; skins grown from one flow are twins. A [`Touch`]
//! presses a skin on a [`Sensor`], or holds it to a camera. Lengths are pixels at 500 dpi unless a name says otherwise.

mod blend;
mod camera;
mod field;
mod flaws;
mod flow;
mod growth;
mod marks;
mod non_print;
mod pattern;
mod remap;
mod sample;
pub mod scene;
mod sensor;
mod skin;
mod touch;
mod warp;
mod waves;

pub use field::Field;
pub use flaws::Flaws;
pub use flow::Flow;
pub use non_print::non_print;
pub use pattern::Pattern;
pub use remap::remap;
pub use sample::{LabelledPrint, Population};
pub use sensor::Sensor;
pub use skin::Skin;
pub use touch::{Impression, Touch};
pub use warp::{Shape, Warp};

/// The resolution of every skin and impression.
pub const DPI: f32 = 500.0;
