//! From a raw similarity to a score that states a false match rate.

use serde::{Deserialize, Serialize};

use super::MATCHER_VERSION;

/// Impostors that must lie beyond a similarity for its rate to count as measured.
const FEWEST_BEYOND: usize = 8;
/// Points of score between the knots of a fit.
const KNOT_SPACING: f32 = 5.0;
const KNOTS: usize = 13;

/// A rising, piecewise-linear curve through `[similarity, score]` knots. Its last piece goes on
/// for ever, which takes the impostors' tail to be exponential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Calibration {
    knots: Vec<[f32; 2]>,
    /// The version of the matcher whose similarities it was fitted to.
    pub(super) matcher_version: u32,
}

impl Calibration {
    /// The curve through `knots`, for today's matcher. `None` unless they rise.
    pub fn through(knots: Vec<[f32; 2]>) -> Option<Self> {
        Self::new(knots, MATCHER_VERSION)
    }

    fn new(knots: Vec<[f32; 2]>, matcher_version: u32) -> Option<Self> {
        let rising = knots.is_sorted_by(|a, b| a[0] < b[0] && a[1] < b[1]);
        let valid = rising && knots.len() != 1 && knots.as_flattened().iter().all(|value| value.is_finite());
        valid.then_some(Self { knots, matcher_version })
    }

    /// The scale of a model that has not been calibrated: everything scores 0, so nothing matches.
    pub fn unknown() -> Self {
        Self { knots: Vec::new(), matcher_version: MATCHER_VERSION }
    }

    /// Whether a fit stands behind the scores.
    pub fn is_known(&self) -> bool {
        !self.knots.is_empty()
    }

    /// Fits the curve to the similarities of impostor pairs. At each score it follows whichever of
    /// the `sets` (a sensor, say) is hardest, so that the promise holds for all of them and not
    /// just on average. `None` if every set is too small to show a tail.
    pub fn fit(sets: &[Vec<f32>]) -> Option<Self> {
        let curves: Vec<Vec<f32>> =
            sets.iter().map(|set| similarities_at_knots(set)).filter(|curve| curve.len() >= 3).collect();
        // Past what can be counted, each curve goes on in a straight line. Its last piece rests on
        // few pairs, so all take the median slope.
        let mut steps: Vec<f32> =
            curves.iter().map(|curve| curve[curve.len() - 1] - curve[curve.len() - 2]).collect();
        steps.sort_by(f32::total_cmp);
        let step = *steps.get(steps.len() / 2)?;
        let at = |curve: &Vec<f32>, knot: usize| {
            let counted = knot.min(curve.len() - 1);
            curve[counted] + (knot - counted) as f32 * step
        };
        let hardest = |knot| {
            [curves.iter().map(|curve| at(curve, knot)).fold(f32::MIN, f32::max), knot as f32 * KNOT_SPACING]
        };
        Self::through((0..KNOTS).map(hardest).collect())
    }

    /// The same curve, with every score lower by `points`.
    pub fn lowered(mut self, points: u8) -> Self {
        self.knots.iter_mut().for_each(|[_, score]| *score -= f32::from(points));
        self
    }

    /// −10·log₁₀ of the share of impostors who reach `similarity`.
    pub fn score(&self, similarity: f32) -> f32 {
        let mut pieces = self.knots.windows(2);
        let last = pieces.clone().next_back();
        let Some(&[from, to]) = pieces.find(|piece| similarity < piece[1][0]).or(last) else { return 0.0 };
        let score = from[1] + (similarity - from[0]) * (to[1] - from[1]) / (to[0] - from[0]);
        if score > 0.0 { score.min(f32::MAX) } else { 0.0 }
    }
}

/// The similarity that each knot's share of `impostors` reach, for as long as enough of them do.
fn similarities_at_knots(impostors: &[f32]) -> Vec<f32> {
    let mut falling = impostors.to_vec();
    falling.sort_by(|a, b| b.total_cmp(a));
    let beyond = (0..KNOTS).map(|knot| {
        (falling.len() as f64 * 0.1f64.powf(knot as f64 * f64::from(KNOT_SPACING) / 10.0)) as usize
    });
    beyond.take_while(|&count| count >= FEWEST_BEYOND).map(|count| falling[count - 1]).collect()
}

/// A calibration as a model file holds it, beside the file's other fields.
#[derive(Serialize, Deserialize)]
struct Stored {
    calibration: Vec<[f32; 2]>,
    /// Absent for version 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher_version: Option<u32>,
}

impl TryFrom<Stored> for Calibration {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        Self::new(stored.calibration, stored.matcher_version.unwrap_or(1))
            .ok_or("a calibration's knots must rise")
    }
}

impl From<Calibration> for Stored {
    fn from(Calibration { knots, matcher_version }: Calibration) -> Self {
        Self { calibration: knots, matcher_version: Some(matcher_version).filter(|&version| version != 1) }
    }
}
