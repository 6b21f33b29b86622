//! What a model file says of a `paper` network. It can be read without the `paper` feature.

use serde::{Deserialize, Serialize};

/// Which of the paper's networks, with which of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    /// Inception v3 on the whole input, in place of the two-branch Inception v4.
    pub student: bool,
    /// Whether a teacher has the localisation network. Without, its window stays in the middle.
    pub aligner: bool,
    /// Whether a teacher draws the minutiae map.
    pub minutiae: bool,
    /// What every Inception width is divided by; 1 is the published size.
    pub slim: usize,
}
