//! A curve from counted impostors, and its extrapolation beyond them.

use ridgeprint::matching::Curve;

/// Impostors that must lie beyond a similarity for its rate to count as measured.
const FEWEST_BEYOND: usize = 8;
/// Points of score between the knots of a fit.
pub const KNOT_SPACING: f32 = 5.0;
/// A tail's slope is taken over this many of the last counted knots, since each rests on few pairs.
const SLOPE_KNOTS: usize = 3;
/// Counts that reach this score show the shape of a tail. Those of real prints fall faster than a
/// Gaussian's, so that is safe to go on with. After fewer, a tail is taken to be exponential.
const SHAPE_SHOWN: f32 = 50.0;
/// The Gaussian is followed to the threshold of a search among a million.
const LAST_SCORE: f32 = 100.0;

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

    /// The curve through these counts, less `margin` points. `None` if there are too few to show a tail.
    pub fn curve(&self, margin: f32) -> Option<Curve> {
        let counted = self.0.get(1..)?.last_chunk::<{ SLOPE_KNOTS + 1 }>()?;
        let (end, last, gain) = (self.end(), counted[SLOPE_KNOTS], counted[SLOPE_KNOTS] - counted[0]);
        let mut knots: Vec<[f32; 2]> = self.0.iter().zip(scores()).map(|(&at, score)| [at, score]).collect();
        if end >= SHAPE_SHOWN {
            let deviation = gain / (deviations(end) - deviations(end - SLOPE_KNOTS as f32 * KNOT_SPACING));
            let beyond =
                scores().step_by(2).filter(|&score| score > end).take_while(|&score| score <= LAST_SCORE);
            knots.extend(
                beyond.map(|score| [last + deviation * (deviations(score) - deviations(end)), score]),
            );
        } else {
            knots.push([last + gain / SLOPE_KNOTS as f32, end + KNOT_SPACING]);
        }
        knots.iter_mut().for_each(|[_, score]| *score -= margin);
        knots.dedup_by(|later, earlier| later[0] <= earlier[0]);
        (gain > 0.0).then(|| knots.try_into().ok())?
    }

    /// What these impostors or those of a `wider` population reach, whichever is higher. Where only
    /// the wider was counted, these keep their lead on it. One that was counted less far adds only noise.
    pub fn or_higher(&self, wider: &Self) -> Self {
        let Some((shared, further)) = wider.0.split_at_checked(self.0.len()) else { return self.clone() };
        let shared = self.0.iter().zip(shared);
        // The first level is only the lowest that was met.
        let lead = shared.clone().skip(1).next_back().map_or(0.0, |(own, wider)| (own - wider).max(0.0));
        Self(
            shared
                .map(|(own, wider)| own.max(*wider))
                .chain(further.iter().map(|level| level + lead))
                .collect(),
        )
    }
}

/// Those of the knots.
fn scores() -> impl Iterator<Item = f32> {
    (0u8..).map(|knot| f32::from(knot) * KNOT_SPACING)
}

/// The standard deviations beyond which a Gaussian has the share that `score` stands for, by bisection.
fn deviations(score: f32) -> f32 {
    let (share, mut within) = (0.1f64.powf(f64::from(score) / 10.0), [0.0, 10.0]);
    for _ in 0..30 {
        let middle = f64::midpoint(within[0], within[1]);
        within[usize::from(libm::erfc(middle / std::f64::consts::SQRT_2) / 2.0 < share)] = middle;
    }
    within[0] as f32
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
        let [curve, lowered] = [0.0, 5.0].map(|margin| exponential(100_000).curve(margin).unwrap());
        for (score, tolerance) in [(10.0, 0.3), (20.0, 0.5), (30.0, 1.0), (50.0, 4.0)] {
            let fitted = curve.score(score * std::f32::consts::LN_10 / 10.0);
            assert!((fitted - score).abs() < tolerance, "{fitted} for {score}");
        }
        assert_eq!(curve.score(-5.0), 0.0);
        assert!((curve.score(4.0) - lowered.score(4.0) - 5.0).abs() < 1e-3 && lowered.score(0.5) == 0.0);
    }

    #[test]
    fn a_gaussian_tail_that_was_counted_far_is_followed_to_a_search_among_a_million() {
        let mut random = Random::keyed(&[2]);
        let curve = Counted::of((0..2_000_000).map(|_| random.normal(1.0)).collect()).curve(0.0).unwrap();
        for (deviations, score) in [(3.719, 40.0), (5.612, 80.0), (6.361, 100.0)] {
            assert!((curve.score(deviations) / score - 1.0).abs() < 0.12, "{}", curve.score(deviations));
        }
    }

    #[test]
    fn the_higher_of_two_populations_sets_each_level() {
        let (own, wider) = (Counted(vec![0.0, 3.0, 5.0]), Counted(vec![1.0, 2.0, 4.0, 5.0, 5.5]));
        assert_eq!(own.or_higher(&wider).0, [1.0, 3.0, 5.0, 6.0, 6.5]);
        assert_eq!(wider.or_higher(&own).0, wider.0);
        assert_eq!(Counted::default().or_higher(&wider).0, wider.0);
    }

    #[test]
    fn too_few_impostors_give_no_curve() {
        assert_eq!(exponential(400).curve(0.0), None);
        assert_eq!(Counted::of(vec![0.5; 10_000]).curve(0.0), None);
    }
}
