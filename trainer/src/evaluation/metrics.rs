//! Error rates from the scores of genuine and impostor pairs.

/// The score of a pair with a refused print: below every threshold.
pub const REFUSED: f32 = f32::NEG_INFINITY;

/// Every operating point of a matcher, which accepts scores at or above its threshold.
pub struct Tradeoff {
    /// Each threshold that makes a difference, from the most lenient, with how many impostor and
    /// genuine pairs it rejects.
    steps: Vec<(f32, [u64; 2])>,
    /// All the pairs of each kind.
    totals: [u64; 2],
}

impl Tradeoff {
    /// `None` unless there are pairs of both kinds.
    pub fn new(genuine: Vec<f32>, impostor: Vec<f32>) -> Option<Self> {
        let of_kind = |scores: Vec<f32>, genuine| scores.into_iter().map(move |score| (score, genuine, 1));
        let mut pairs: Vec<_> = of_kind(genuine, true).chain(of_kind(impostor, false)).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Self::of_rising(pairs.into_iter())
    }

    /// The same from each score in rising order, whether it is genuine, and how many pairs it stands for.
    pub fn of_rising(pairs: impl Iterator<Item = (f32, bool, u64)>) -> Option<Self> {
        let (mut steps, mut totals, mut last) = (Vec::new(), [0; 2], REFUSED);
        for (score, genuine, count) in pairs.filter(|pair| pair.2 > 0) {
            if score > last {
                steps.push((score, totals));
            }
            last = score;
            totals[usize::from(genuine)] += count;
        }
        steps.push((f32::INFINITY, totals));
        (!totals.contains(&0)).then_some(Self { steps, totals })
    }

    fn rates_of(&self, [impostors, genuine]: [u64; 2]) -> (f64, f64) {
        ((self.totals[0] - impostors) as f64 / self.totals[0] as f64, genuine as f64 / self.totals[1] as f64)
    }

    /// The false match rate and the false non-match rate at `threshold`.
    pub fn rates(&self, threshold: f32) -> (f64, f64) {
        self.rates_of(self.steps[self.steps.partition_point(|step| step.0 < threshold)].1)
    }

    /// The two rates at every threshold that makes a difference, from the most lenient.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.steps.iter().map(|step| self.rates_of(step.1))
    }

    /// The rate at which the two errors are equal, between the thresholds on either side of it.
    pub fn equal_error_rate(&self) -> f64 {
        let crossing =
            self.steps.partition_point(|step| matches!(self.rates_of(step.1), (fmr, fnmr) if fnmr < fmr));
        let (fmr, fnmr) = self.rates_of(self.steps[crossing].1);
        // With no point before, refusals alone outweigh every false match.
        let Some(before) = crossing.checked_sub(1) else { return fnmr };
        let (last_fmr, last_fnmr) = self.rates_of(self.steps[before].1);
        let (gap, last_gap) = (fnmr - fmr, last_fmr - last_fnmr);
        last_fnmr + (fnmr - last_fnmr) * last_gap / (gap + last_gap)
    }

    /// The lowest false non-match rate with a false match rate of at most `limit`.
    pub fn fnmr_at(&self, limit: f64) -> f64 {
        self.rates_of(self.steps[self.steps.partition_point(|step| self.rates_of(step.1).0 > limit)].1).1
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
