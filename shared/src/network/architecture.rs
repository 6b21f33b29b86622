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

/// A family of networks that share one definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// The paper's plan at a size that suits a web page.
    Compact,
}

/// Everything needed to build a network before its weights are loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    /// The definition that these sizes apply to.
    pub preset: Preset,
    /// Oriented filters that read the image, in the aligner and in the stem.
    pub filters: usize,
    /// The aligner's blocks, at a sixteenth of the input's resolution.
    pub aligner: StageSize,
    /// The stem's blocks at a quarter of the input's resolution.
    pub fine: StageSize,
    /// The stem's blocks at the cells' resolution.
    pub coarse: StageSize,
    /// Further blocks of the minutiae branch, as wide as `coarse`.
    pub minutiae_blocks: usize,
    /// Anchors in each of the embedder's two branches.
    pub anchors: usize,
}

impl Architecture {
    /// The network that ships.
    pub const STUDENT: Self = Self {
        preset: Preset::Compact,
        filters: 32,
        aligner: StageSize { width: 48, blocks: 3 },
        fine: StageSize { width: 48, blocks: 1 },
        coarse: StageSize { width: 96, blocks: 1 },
        minutiae_blocks: 1,
        anchors: 896,
    };

    /// The student with a deeper minutiae branch. Every student layer has its twin here, so
    /// distillation starts from the teacher's weights instead of from nothing.
    pub const TEACHER: Self = Self { minutiae_blocks: 3, ..Self::STUDENT };

    /// Whether a file that claims these sizes can be built without exhausting memory.
    pub(crate) fn is_reasonable(&self) -> bool {
        let stages = [self.aligner, self.fine, self.coarse];
        stages.iter().all(|stage| (1..=384).contains(&stage.width) && stage.blocks <= 16)
            && (1..=384).contains(&self.filters)
            && self.minutiae_blocks <= 16
            && (1..=8192).contains(&self.anchors)
    }
}
