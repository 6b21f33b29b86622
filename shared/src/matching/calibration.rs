//! From a raw similarity to a score that states a false match rate.

use serde::{Deserialize, Serialize};

/// Impostors that must lie beyond a similarity for its rate to count as measured.
const FEWEST_BEYOND: usize = 8;
/// Points of score between the knots of a fit.
const KNOT_SPACING: f32 = 5.0;

/// A rising, piecewise-linear curve through `[similarity, score]` knots. Its last piece goes on
/// for ever, which takes the impostors' tail to be exponential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<[f32; 2]>", into = "Vec<[f32; 2]>")]
pub struct Calibration(Vec<[f32; 2]>);

impl Calibration {
    /// The scale of a model that has not been calibrated: everything scores 0, so nothing matches.
    pub fn unknown() -> Self {
        Self(Vec::new())
    }

    /// Whether a fit stands behind the scores.
    pub fn is_known(&self) -> bool {
        !self.0.is_empty()
    }

    /// Fits the curve to the similarities of impostor pairs, with each of the `sets` (a sensor,
    /// say) counting equally whatever its size. `None` if there are too few to see a tail.
    pub fn fit(sets: &[Vec<f32>]) -> Option<Self> {
        let sets: Vec<_> = sets.iter().filter(|set| !set.is_empty()).collect();
        let weighted = sets
            .iter()
            .flat_map(|set| set.iter().map(|&value| (value, 1.0 / (set.len() * sets.len()) as f64)));
        let mut impostors: Vec<(f32, f64)> = weighted.collect();
        impostors.sort_by(|a, b| a.0.total_cmp(&b.0));
        let heaviest = impostors.iter().map(|impostor| impostor.1).fold(0.0, f64::max);

        let mut knots = vec![[impostors.first()?.0, 0.0]];
        let mut beyond = 1.0;
        for (similarity, weight) in impostors {
            let [last_similarity, last_score] = knots[knots.len() - 1];
            let score = (-10.0 * f64::log10(beyond)) as f32;
            if beyond < FEWEST_BEYOND as f64 * heaviest / sets.len() as f64 {
                break;
            }
            if score >= last_score + KNOT_SPACING && similarity > last_similarity {
                knots.push([similarity, score]);
            }
            beyond -= weight;
        }
        // The last piece rests on few pairs, so the tail takes the gentler of the last two slopes.
        let [.., a, b, c] = knots[..] else { return None };
        let run = |from: [f32; 2], to: [f32; 2]| (to[0] - from[0]) / (to[1] - from[1]);
        knots.push([c[0] + KNOT_SPACING * run(a, b).max(run(b, c)), c[1] + KNOT_SPACING]);
        Self::try_from(knots).ok()
    }

    /// −10·log₁₀ of the share of impostors who reach `similarity`.
    pub fn score(&self, similarity: f32) -> f32 {
        let mut pieces = self.0.windows(2);
        let last = pieces.clone().next_back();
        let Some(&[from, to]) = pieces.find(|piece| similarity < piece[1][0]).or(last) else { return 0.0 };
        (from[1] + (similarity - from[0]) * (to[1] - from[1]) / (to[0] - from[0])).max(0.0).min(f32::MAX)
    }
}

impl TryFrom<Vec<[f32; 2]>> for Calibration {
    type Error = &'static str;

    fn try_from(knots: Vec<[f32; 2]>) -> Result<Self, Self::Error> {
        let rising = knots.is_sorted_by(|a, b| a[0] < b[0] && a[1] < b[1]);
        let valid = rising && knots.len() != 1 && knots.as_flattened().iter().all(|value| value.is_finite());
        valid.then_some(Self(knots)).ok_or("a calibration's knots must rise")
    }
}

impl From<Calibration> for Vec<[f32; 2]> {
    fn from(calibration: Calibration) -> Self {
        calibration.0
    }
}
