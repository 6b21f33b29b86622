//! Every constant that a similarity depends on. Lengths are in cells.

/// A calibration maps one matcher's similarities to scores, and records this number. Raise it with
/// any change that moves a similarity, here or in the code, so that an older scale is refused.
pub const MATCHER_VERSION: u32 = 1;

// The Hough vote.

/// Cells of the first print that may vote: its most reliable.
pub const CANDIDATES: usize = 192;
/// Those of them that do: the ones with the closest partners.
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
/// Early exit. The widest search overstates the evidence, yet most impostors stay below this, and
/// no warp would lift them near a match.
pub const HOPELESS_EVIDENCE: f32 = -0.9;
/// Pairs less alike than this have no weight in the warp.
pub const CHANCE_SIMILARITY: f32 = 0.3;
/// The distance between the warp's nodes.
pub const NODE_SPACING: usize = 3;
/// Regularisation: the weight of pairs that moves a node half-way to them.
pub const STIFFNESS: f32 = 0.1;

// The evidence.

/// The similarity that is as likely between impostors' cells as between one finger's.
pub const NEUTRAL_SIMILARITY: f32 = 0.47;
/// Similarities are clipped below at this, so that no failed pair counts for more than another.
pub const FAILED_SIMILARITY: f32 = 0.1;
/// What an impostor gains from the freedom to choose an alignment. It matters most in small overlaps.
pub const ALIGNMENT_COST: f32 = 3.0;
/// Added to the overlap, so that a few lucky cells in a small one count for little.
pub const OVERLAP_PRIOR: f32 = 20.0;
