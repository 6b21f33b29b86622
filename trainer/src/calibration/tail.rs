//! A curve from counted impostors, and its extrapolation beyond them.

use ridgeprint::matching::Curve;

/// Impostors that must lie beyond a similarity for its rate to count as measured.
const FEWEST_BEYOND: usize = 8;
/// Points of score between the knots of a fit.
const KNOT_SPACING: f32 = 5.0;
/// A tail's slope is taken over this many of the last counted knots, since each rests on few pairs.
const SLOPE_KNOTS: usize = 3;

/// The similarities that impostors reach at rates of 1, 10^−0.5, 10^−1 and so on, as far as they can be counted.
#[derive(Clone, Debug, Default)]
pub struct Counted(pub Vec<f32>);

impl Counted {
    pub fn of(mut impostors: Vec<f32>) -> Self {
        impostors.sort_unstable_by(|a, b| b.total_cmp(a));
        let beyond = (0..).map(|knot| {
            (impostors.len() as f64 * 0.1f64.powf(f64::from(knot) * f64::from(KNOT_SPACING) / 10.0)) as usize
        });
        Self(beyond.take_while(|&count| count >= FEWEST_BEYOND).map(|count| impostors[count - 1]).collect())
    }

    /// The score at which counting ends.
    pub fn end(&self) -> f32 {
        self.0.len().saturating_sub(1) as f32 * KNOT_SPACING
    }

    /// The similarity that the last knots gain on one another.
    fn step(&self) -> Option<f32> {
        let last = self.0.get(1..)?.last_chunk::<{ SLOPE_KNOTS + 1 }>()?;
        Some((last[SLOPE_KNOTS] - last[0]) / SLOPE_KNOTS as f32)
    }

    /// The curve through these counts, less `margin` points. Beyond them it goes on in a straight
    /// line, at the slope of a wider `population` if that was counted further. `None` if there are
    /// too few to show a tail.
    pub fn curve(&self, population: Option<&Self>, margin: f32) -> Option<Curve> {
        let step = population.filter(|wider| wider.0.len() > self.0.len()).unwrap_or(self).step()?;
        let similarities = self.0.iter().copied().chain([self.0.last()? + step]);
        let mut knots: Vec<[f32; 2]> = similarities
            .zip(0u8..)
            .map(|(similarity, knot)| [similarity, f32::from(knot) * KNOT_SPACING - margin])
            .collect();
        knots.dedup_by(|later, earlier| later[0] <= earlier[0]);
        (step > 0.0).then(|| knots.try_into().ok())?
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// The share beyond x is e^−x, so the right score is 10·x / ln 10.
    fn exponential(count: usize) -> Counted {
        let mut random = Random::keyed(&[1]);
        Counted::of((0..count).map(|_| -random.between(1e-9, 1.0).ln()).collect())
    }

    #[test]
    fn a_curve_finds_the_true_rates_of_an_exponential_tail() {
        let [curve, lowered] = [0.0, 5.0].map(|margin| exponential(100_000).curve(None, margin).unwrap());
        for (score, tolerance) in [(10.0, 0.3), (20.0, 0.5), (30.0, 1.0), (50.0, 4.0)] {
            let fitted = curve.score(score * std::f32::consts::LN_10 / 10.0);
            assert!((fitted - score).abs() < tolerance, "{fitted} for {score}");
        }
        assert_eq!(curve.score(-5.0), 0.0);
        assert!((curve.score(4.0) - lowered.score(4.0) - 5.0).abs() < 1e-3 && lowered.score(0.5) == 0.0);
    }

    #[test]
    fn too_few_impostors_give_no_curve() {
        assert_eq!(exponential(400).curve(None, 0.0), None);
        assert_eq!(Counted::of(vec![0.5; 10_000]).curve(None, 0.0), None);
    }
}
