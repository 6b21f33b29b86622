//! Error rates from the scores of genuine and impostor pairs.

/// The score of a pair with a refused print: below every threshold.
pub const REFUSED: f32 = f32::NEG_INFINITY;

/// Every operating point of a matcher, which accepts scores at or above its threshold.
pub struct Tradeoff {
    genuine: Vec<f32>,
    impostor: Vec<f32>,
}

/// The share of sorted `scores` that a threshold accepts.
fn accepted(scores: &[f32], threshold: f32) -> f64 {
    (scores.len() - scores.partition_point(|&score| score < threshold)) as f64 / scores.len() as f64
}

impl Tradeoff {
    /// `None` unless there are pairs of both kinds.
    pub fn new(mut genuine: Vec<f32>, mut impostor: Vec<f32>) -> Option<Self> {
        genuine.sort_by(f32::total_cmp);
        impostor.sort_by(f32::total_cmp);
        (!genuine.is_empty() && !impostor.is_empty()).then_some(Self { genuine, impostor })
    }

    /// The false match rate and the false non-match rate at `threshold`.
    pub fn rates(&self, threshold: f32) -> (f64, f64) {
        (accepted(&self.impostor, threshold), 1.0 - accepted(&self.genuine, threshold))
    }

    /// The rates at every threshold that makes a difference, from the most lenient.
    fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        let mut thresholds = [&self.genuine[..], &self.impostor, &[f32::INFINITY]].concat();
        thresholds.retain(|&threshold| threshold != REFUSED);
        thresholds.sort_by(f32::total_cmp);
        thresholds.dedup();
        thresholds.into_iter().map(|threshold| self.rates(threshold))
    }

    /// The rate at which the two errors are equal, between the thresholds on either side of it.
    pub fn equal_error_rate(&self) -> f64 {
        let mut before = None;
        for (fmr, fnmr) in self.points() {
            if fnmr >= fmr {
                // With no point before, refusals alone outweigh every false match.
                let Some((last_fmr, last_fnmr)) = before else { return fnmr };
                let (gap, last_gap): (f64, f64) = (fnmr - fmr, last_fmr - last_fnmr);
                return last_fnmr + (fnmr - last_fnmr) * last_gap / (gap + last_gap);
            }
            before = Some((fmr, fnmr));
        }
        unreachable!("an infinite threshold rejects every pair")
    }

    /// The lowest false non-match rate with a false match rate of at most `limit`.
    pub fn fnmr_at(&self, limit: f64) -> f64 {
        self.points().find(|&(fmr, _)| fmr <= limit).map_or(1.0, |(_, fnmr)| fnmr)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn tradeoff(genuine: &[f32], impostor: &[f32]) -> Tradeoff {
        Tradeoff::new(genuine.to_vec(), impostor.to_vec()).unwrap()
    }

    #[test]
    fn rates_are_those_worked_out_by_hand() {
        let overlapping = tradeoff(&[2.0, 5.0, 6.0, 7.0], &[0.0, 1.0, 1.5, 3.0]);
        assert_eq!(overlapping.equal_error_rate(), 0.25);
        assert_eq!([0.25, 0.24].map(|limit| overlapping.fnmr_at(limit)), [0.0, 0.25]);
        assert_eq!(tradeoff(&[2.0], &[1.0]).equal_error_rate(), 0.0);
    }

    #[test]
    fn a_matcher_that_gives_one_score_is_no_better_than_a_coin() {
        let constant = tradeoff(&[0.0; 3], &[0.0; 5]);
        assert_eq!((constant.equal_error_rate(), constant.fnmr_at(0.01)), (0.5, 1.0));
    }

    #[test]
    fn no_threshold_accepts_a_refused_pair() {
        assert_eq!(tradeoff(&[REFUSED, 9.0], &[REFUSED, 1.0]).fnmr_at(1.0), 0.5);
        assert_eq!(tradeoff(&[REFUSED], &[REFUSED]).equal_error_rate(), 1.0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_threshold_beats_the_equal_error_rate_on_both_counts(
            genuine in prop::collection::vec(3..20u8, 1..30),
            impostor in prop::collection::vec(0..12u8, 1..30),
        ) {
            let scores = |values: &[u8]| values.iter().copied().map(f32::from).collect::<Vec<_>>();
            let eer = tradeoff(&scores(&genuine), &scores(&impostor)).equal_error_rate();
            for threshold in 0..=20 {
                let fmr = impostor.iter().filter(|&&score| score >= threshold).count() as f64 / impostor.len() as f64;
                let fnmr = genuine.iter().filter(|&&score| score < threshold).count() as f64 / genuine.len() as f64;
                prop_assert!(fmr.min(fnmr) <= eer + 1e-9 && eer <= fmr.max(fnmr) + 1e-9);
            }
        }
    }
}
