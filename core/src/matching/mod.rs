//! Comparing templates: a Hough vote, non-rigid refinement, the cells' evidence, and a calibrated score.

mod alignment;
mod calibration;
mod comparer;
mod evidence;
mod hough;
mod registration;
mod rigid;
mod tuning;
mod verdict;

pub use alignment::{Alignment, Region, similarity};
pub use calibration::Calibration;
pub use comparer::{Comparer, Measure};
pub use evidence::{Correspondence, cell_evidence};
pub use registration::register;
pub use rigid::RigidTransform;
pub use tuning::MATCHER_VERSION;
pub use verdict::{Comparison, Threshold};
