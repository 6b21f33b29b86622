//! The sizes that tell one network from another.

use serde::{Deserialize, Serialize};

/// The width and depth of a run of residual blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StageSize {
    /// Channels.
    pub width: usize,
    /// Blocks of two 3×3 convolutions.
    pub blocks: usize,
}

/// The widths and depths of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes {
    /// Oriented filters that read the image, in the aligner and in the stem.
    pub filters: usize,
    /// The aligner's blocks, at a sixteenth of the input's resolution.
    pub aligner: Option<StageSize>,
    /// The stem's blocks at a quarter of the input's resolution.
    pub fine: StageSize,
    /// The stem's blocks at the cells' resolution.
    pub coarse: StageSize,
    /// Further blocks of the minutiae branch, as wide as `coarse`.
    pub minutiae_blocks: usize,
    /// Anchors in each of the embedder's two branches.
    pub anchors: usize,
    /// Whether the embedder's branches pool features of their own, and the map is refined. In the
    /// first model both pool the descriptors.
    #[serde(default)]
    pub separate_branches: bool,
}

impl Sizes {
    /// The network that `distill` trains.
    pub const STUDENT: Self = Self {
        filters: 32,
        aligner: Some(StageSize { width: 64, blocks: 3 }),
        fine: StageSize { width: 48, blocks: 1 },
        coarse: StageSize { width: 96, blocks: 2 },
        minutiae_blocks: 1,
        anchors: 512,
        separate_branches: true,
    };

    /// A wider and deeper trunk, with three times the arithmetic. Its aligner is the student's, which
    /// inherits it and so trains it through both runs.
    pub const TEACHER: Self = Self {
        fine: StageSize { width: 64, blocks: 2 },
        coarse: StageSize { width: 160, blocks: 3 },
        anchors: 768,
        ..Self::STUDENT
    };

    pub(crate) fn is_reasonable(&self) -> bool {
        let stages = [self.aligner.unwrap_or(self.fine), self.fine, self.coarse];
        stages.iter().all(|stage| (1..=384).contains(&stage.width) && stage.blocks <= 16)
            && (1..=384).contains(&self.filters)
            && self.minutiae_blocks <= 16
            && (1..=8192).contains(&self.anchors)
    }
}
