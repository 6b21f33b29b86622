//! Every constant that a similarity depends on. Lengths are in cells.

use super::affine::Stiffness;

/// A calibration maps one matcher's similarities to scores, and records this number. Raise it with
/// any change that moves a similarity, here or in the code. Stored models keep their version.
pub const MATCHER_VERSION: u32 = 2;

/// What differs between the matcher's versions.
#[derive(Debug)]
pub struct Tuning {
    /// Cells of the first print that may vote: its most reliable.
    pub candidates: usize,
    /// Of the transform that the vote gives, and of the one beneath the warp.
    pub vote: Stiffness,
    pub warp: Stiffness,
}

const RIGID: Stiffness = Stiffness { scale: f32::INFINITY, shear: f32::INFINITY };

/// Version 1 is rigid beneath its warp. Version 2 follows a change of scale, and a dragged finger's shear.
pub const VERSIONS: [Tuning; MATCHER_VERSION as usize] = [
    Tuning { candidates: 192, vote: RIGID, warp: RIGID },
    Tuning {
        candidates: 128,
        vote: Stiffness { scale: 50.0, shear: 200.0 },
        warp: Stiffness { scale: 20.0, shear: 50.0 },
    },
];

// The Hough vote.

/// The candidates that vote: the ones with the closest partners.
pub const VOTERS: usize = 48;
/// Rotations tried on either side of upright. Descriptors tolerate no more than this.
pub const ROTATION_STEPS: i32 = 5;
pub const ROTATION_STEP_RADIANS: f32 = 0.17;
/// Two votes agree when their translations are within this distance.
pub const AGREEMENT: f32 = 2.2;

// The non-rigid refinement.

/// How far from its expected place a cell's partner is sought in each pass.
pub const SEARCH_RADII: [f32; 3] = [1.6, 1.25, 1.0];
/// The same, once the warp is settled.
pub const FINAL_RADIUS: f32 = 0.9;
/// Pairs less alike than this have no weight in the warp.
pub const CHANCE_SIMILARITY: f32 = 0.3;
/// The distance between the warp's nodes.
pub const NODE_SPACING: usize = 3;
/// Regularisation: the weight of pairs that moves a node half-way to them.
pub const STIFFNESS: f32 = 0.1;

// The evidence.

/// Similarities are clipped below at this, so that no failed pair counts for more than another.
pub const FAILED_SIMILARITY: f32 = 0.1;
/// Added to the overlap, so that a few lucky cells in a small one count for little.
pub const OVERLAP_PRIOR: f32 = 20.0;
/// A pair that is more alike than this is shown as a region on which two prints agree.
pub const AGREEING_SIMILARITY: f32 = 0.47;

/// The fewest cells of a small, a medium and a large template: about 7, 8.5 and 10 mm square.
pub const CLASS_CELLS: [usize; 3] = [75, 105, 150];
