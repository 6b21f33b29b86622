//! Finding prints that are filed under the wrong finger. Each one adds a few genuine pairs to the
//! impostors, and those are all that a calibration's tail would see.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;

use super::{PairScores, REFUSED};

/// How far above the impostors' median a wrong label must score, in distances from that median to their
/// 95th percentile. For a normal distribution it is five deviations.
const IMPOSTOR_SPREADS: f32 = 3.0;

/// A print that matches another finger as its own impressions would. Both are places in the set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SuspectLabel {
    pub print: usize,
    /// The print of the other finger that it is most like.
    pub resembles: usize,
}

impl SuspectLabel {
    pub fn describe(self, paths: &[PathBuf]) -> String {
        let [print, other] = [self.print, self.resembles].map(|print| paths[print].display());
        format!("{print} may be mislabelled: it matches the finger of {other}")
    }
}

/// The prints whose *typical* score against some other finger is a genuine one. A look-alike impostor
/// has a few high scores at most, and matches its own finger better, so it stays an impostor.
pub fn suspect_labels(scores: &PairScores) -> Vec<SuspectLabel> {
    let genuine = scores.genuine().into_iter().filter(|&score| score != REFUSED).collect();
    let (Some([weak, typical]), Some([usual, high])) =
        (quantiles(genuine, [0.25, 0.5]), quantiles(scores.compared_impostors(), [0.5, 0.95]))
    else {
        return Vec::new();
    };
    let least = f32::midpoint(high, typical).max(usual + IMPOSTOR_SPREADS * (high - usual));
    let suspect = |print: usize| {
        let mut by_finger = BTreeMap::<usize, Vec<(f32, usize)>>::new();
        for pair in scores.pairs_of(print).filter(|pair| pair.score != REFUSED) {
            by_finger.entry(pair.fingers[1]).or_default().push((pair.score, pair.prints[1]));
        }
        let median = |pairs: &[(f32, usize)]| {
            quantiles(pairs.iter().map(|pair| pair.0).collect(), [0.5]).map(|[median]| median)
        };
        let own = by_finger.remove(&scores.finger(print)).and_then(|pairs| median(&pairs)).unwrap_or(weak);
        let bar = least.max(own.min(weak));
        let matching =
            by_finger.into_values().filter(|pairs| median(pairs).is_some_and(|median| median > bar));
        let (_, resembles) = matching.flatten().max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(SuspectLabel { print, resembles })
    };
    (0..scores.print_count()).into_par_iter().filter_map(suspect).collect()
}

/// The values at or just below these shares of `values`; `None` if there are none.
fn quantiles<const N: usize>(mut values: Vec<f32>, shares: [f64; N]) -> Option<[f32; N]> {
    let last = values.len().checked_sub(1)?;
    Some(shares.map(|share| *values.select_nth_unstable_by((share * last as f64) as usize, f32::total_cmp).1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::Labelled;
    use crate::random::Random;

    /// The suspects among 12 fingers of `impressions` each, when `truth` says whose each print really is.
    /// Genuine pairs score about `genuine` deviations above impostors, and fingers 0 and 1 look alike.
    fn suspects(seed: u64, impressions: usize, genuine: f32, truth: impl Fn(usize) -> usize) -> Vec<usize> {
        let print = |print| Labelled { finger: print / impressions, template: Some((print, truth(print))) };
        let prints: Vec<_> = (0..12 * impressions).map(print).collect();
        let scores = PairScores::measure(&prints, |a: &(usize, usize), b| {
            let likeness = if a.1 == b.1 { 1.0 } else { 0.3 * f32::from(a.1 + b.1 == 1) };
            likeness * genuine + Random::keyed(&[seed, a.0 as u64, b.0 as u64]).normal(1.0)
        });
        suspect_labels(&scores).iter().map(|suspect| suspect.print).collect()
    }

    #[test]
    fn true_labels_are_never_suspected_whether_the_matcher_is_good_or_poor() {
        for seed in 0..20 {
            for (impressions, genuine) in [(1, 20.0), (2, 2.0), (2, 20.0), (8, 1.0), (8, 20.0)] {
                assert_eq!(suspects(seed, impressions, genuine, |print| print / impressions), [0; 0]);
            }
        }
    }

    #[test]
    fn swapped_prints_are_found_and_their_fingers_other_prints_are_not() {
        for seed in 0..20 {
            for impressions in [3, 8] {
                let (a, b) = (4 * impressions, 9 * impressions + 1);
                let truth = |print| {
                    if print == a {
                        9
                    } else if print == b {
                        4
                    } else {
                        print / impressions
                    }
                };
                assert_eq!(suspects(seed, impressions, 20.0, truth), [a, b]);
            }
        }
    }
}
