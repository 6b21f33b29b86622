//! The stem and the minutiae branch: from an upright print to a grid of cells.

use super::Sizes;
use super::stage::Stage;
use crate::Result;
use crate::minutiae::{MAP_CHANNELS, MAP_PER_CELL, REFINED_CHANNELS};
use crate::network::{ConvConfig, Layer, Scope};
use crate::template::DESCRIPTOR_LEN;

/// The mask, the reliability and the detector.
pub const CELL_LOGITS: usize = 3;
/// Pushes a descriptor's values towards ±1, since a template keeps only their signs.
pub const SATURATION: f32 = 12.0;

/// The convolutional body that every output but the pose comes from.
#[cfg_attr(feature = "burn", derive(burn::module::Module, Debug))]
pub struct Trunk<L> {
    filters: L,
    to_fine: L,
    fine: Stage<L>,
    to_coarse: L,
    coarse: Stage<L>,
    minutiae: Stage<L>,
    descriptor_head: L,
    map_hidden: Option<L>,
    map_head: L,
}

/// What the trunk's layers give for each cell.
pub struct Grids<G> {
    /// The descriptor, of any length.
    pub descriptors: G,
    /// The cell's part of the minutiae map, and then its [`CELL_LOGITS`].
    pub head: G,
    /// What the embedder's texture and minutiae branches pool, unless both pool the descriptors.
    pub branches: Option<[G; 2]>,
}

impl<G> Grids<G> {
    /// The values of the minutiae map that lie in one cell.
    pub fn map_values(&self) -> usize {
        map_values(self.branches.is_some())
    }
}

fn map_values(refined: bool) -> usize {
    MAP_PER_CELL.pow(2) * if refined { REFINED_CHANNELS } else { MAP_CHANNELS }
}

impl<L: Layer<Grid: Clone>> Trunk<L> {
    pub(super) fn new(sizes: &Sizes, scope: &Scope<L>) -> Result<Self> {
        let Sizes { filters, fine, coarse, separate_branches, .. } = *sizes;
        // Rounded up to whole vectors.
        let head_width = (map_values(separate_branches) + CELL_LOGITS).next_multiple_of(16);
        let hidden = || scope.layer("map_hidden", ConvConfig::rectified(1, 1, coarse.width, coarse.width));
        Ok(Self {
            filters: scope.layer("filters", ConvConfig::rectified(7, 2, 1, filters))?,
            to_fine: scope.layer("to_fine", ConvConfig::rectified(3, 2, filters, fine.width))?,
            fine: Stage::new(fine.blocks, fine.width, &scope.part("fine"))?,
            to_coarse: scope.layer("to_coarse", ConvConfig::rectified(3, 2, fine.width, coarse.width))?,
            coarse: Stage::new(coarse.blocks, coarse.width, &scope.part("coarse"))?,
            minutiae: Stage::new(sizes.minutiae_blocks, coarse.width, &scope.part("minutiae"))?,
            descriptor_head: scope
                .layer("descriptor_head", ConvConfig::linear(1, coarse.width, DESCRIPTOR_LEN))?,
            map_hidden: separate_branches.then(hidden).transpose()?,
            map_head: scope.layer("map_head", ConvConfig::linear(1, coarse.width, head_width))?,
        })
    }

    /// Describes upright, normalised prints. To describe a part of each, `clear` puts zeros in the
    /// rest of each layer's output, where the part alone would have its padding.
    pub fn grids(&self, prints: &L::Grid, clear: &dyn Fn(L::Grid) -> L::Grid) -> Grids<L::Grid> {
        let fine = clear(self.to_fine.convolve(&clear(self.filters.convolve(prints))));
        let coarse = clear(self.to_coarse.convolve(&self.fine.forward(fine, clear)));
        let stem = self.coarse.forward(coarse, clear);
        let branch = self.minutiae.forward(stem.clone(), clear);
        let hidden = self.map_hidden.as_ref().map(|layer| layer.convolve(&branch));
        Grids {
            descriptors: self.descriptor_head.convolve(&branch),
            head: self.map_head.convolve(hidden.as_ref().unwrap_or(&branch)),
            branches: hidden.map(|_| [stem, branch]),
        }
    }
}
