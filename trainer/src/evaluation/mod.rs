//! Measuring a matcher on labelled prints.

mod accuracy;
mod alteration;
mod decisions;
mod detection;
mod labels;
mod metrics;
mod outcome;
mod pairs;
pub mod report;
mod timing;
mod trials;

use ridgeprint::Template;

pub use accuracy::{Accuracy, Estimate};
pub use alteration::Alteration;
pub use decisions::Decisions;
pub use detection::Detection;
#[cfg(test)]
pub use detection::agreeing;
pub use labels::{SuspectLabel, suspect_labels};
pub use metrics::{REFUSED, Tradeoff};
pub use outcome::{Figures, Outcome};
pub use pairs::{Pair, PairScores, Protocol};
pub use timing::Timing;
pub use trials::{Trial, Trials};

/// A print whose finger is known.
pub struct Labelled<T = Template> {
    pub finger: usize,
    /// `None` if the print was refused.
    pub template: Option<T>,
}
