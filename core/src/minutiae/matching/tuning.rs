//! The constants of pairing. After changing one, or a feature, run `ridgeprint calibrate-records`.

// Seeding.

/// How far a neighbour may be displaced, and how much further for each pixel that it is away.
pub const NEIGHBOUR_SLACK: f32 = 12.0;
pub const NEIGHBOUR_SLACK_RATE: f32 = 0.25;
/// What a neighbour's likeness loses for the cosine that its direction is off by.
pub const NEIGHBOUR_CONCENTRATION: f32 = 5.0;
/// The pairs with the most alike neighbourhoods, from which pairings are grown.
pub const SEEDS: usize = 12;

// Growing. These are standard deviations.

/// Between the places that two extractors give one minutia.
pub const SCATTER: f32 = 4.0;
/// Of the displacement's three parts: a shift, a linear stretch, and a smooth warp.
pub const SHIFT: f32 = 10.0;
pub const STRETCH: f32 = 0.06;
pub const WARP: f32 = 9.0;

/// The distance at which the warp's correlation is a half.
pub const WARP_REACH: f32 = 150.0;
/// The von Mises concentration of paired directions: about 13°.
pub const CONCENTRATION: f32 = 18.0;
/// The log-likelihood ratio of an exact pair whose variance is one.
pub const PAIR_GAIN: f32 = 8.0;
/// How far each pair's directions pull the rotation.
pub const ROTATION_RATE: f32 = 0.1;

// Weighing.

/// The pairings with the most gain, which the score model judges.
pub const WEIGHED: usize = 2;
/// A minutia this far outside the other print is still in the overlap.
pub const OVERLAP_MARGIN: f32 = 12.0;
/// The distance over which a minutia tells the ridges' flow, and the weight of knowing nothing.
pub const FLOW_REACH: f32 = 35.0;
pub const FLOW_PRIOR: f32 = 0.01;
