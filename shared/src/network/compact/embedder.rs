//! The texture and minutiae halves of the embedding, each pooled from the cells.
//!
//! A branch has a set of anchors in the space of its features. It measures how much of the print
//! resembles each anchor, and projects that onto the directions in which fingers differ and
//! impressions of one finger do not. The pooling is orderless, so the embedding survives a partial
//! print or a misplaced centre.

use super::Sizes;
use crate::Result;
use crate::network::{ConvConfig, Scope};
use crate::template::{DESCRIPTOR_LEN, EMBEDDING_LEN};

/// For each branch, the power of a cell's reliability by which it counts.
pub const EMPHASES: [f32; 2] = [0.3, 1.5];
/// Added to each pooled resemblance, before the root that keeps an anchor which many cells resemble
/// from drowning the rare ones.
pub const LEAST_RESEMBLANCE: f32 = 1e-5;

/// One half of the embedding.
#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
pub struct Branch<L> {
    pub(super) anchors: L,
    pub(super) project: L,
}

/// The two branches whose outputs, joined, are the embedding.
#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
pub struct Embedder<L> {
    /// Counts all the skin nearly alike.
    texture: Branch<L>,
    /// Counts the distinctive cells, which are those around minutiae.
    minutiae: Branch<L>,
}

impl<L> Embedder<L> {
    pub(super) fn new(sizes: &Sizes, scope: &Scope<L>) -> Result<Self> {
        let features = if sizes.separate_branches { sizes.coarse.width } else { DESCRIPTOR_LEN };
        let branch = |scope: Scope<L>| -> Result<_> {
            Ok(Branch {
                anchors: scope.layer("anchors", ConvConfig::rectified(1, 1, features, sizes.anchors))?,
                project: scope.layer("project", ConvConfig::linear(1, sizes.anchors, EMBEDDING_LEN / 2))?,
            })
        };
        Ok(Self { texture: branch(scope.part("texture"))?, minutiae: branch(scope.part("minutiae"))? })
    }

    pub(super) fn branches(&self) -> [&Branch<L>; 2] {
        [&self.texture, &self.minutiae]
    }
}
