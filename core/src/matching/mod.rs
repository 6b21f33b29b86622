//! Comparing templates: a Hough vote, non-rigid refinement, the cells' evidence, and a calibrated score.

mod affine;
mod alignment;
mod calibration;
mod comparer;
mod curve;
mod evidence;
mod hough;
mod mosaic;
mod registration;
mod repetition;
mod rigid;
mod tuning;
mod verdict;

pub use alignment::{Alignment, Matcher, Region, Trace, similarity};
pub use calibration::{Calibration, Class, Scale};
pub use comparer::{Comparer, Measure};
pub use curve::Curve;
pub use evidence::{Correspondence, FEATURES, Features, ScoreModel};
pub use rigid::RigidTransform;
pub use tuning::MATCHER_VERSION;
pub use verdict::{Comparison, Threshold};
pub(crate) use verdict::{bonferroni_correction, likeness};
