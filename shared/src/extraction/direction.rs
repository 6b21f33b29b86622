//! Which way is up: one or two hypotheses from the aligner's logits over the rotations.

use crate::geometry::Point;
use crate::network::compact::{ROTATIONS, rotation_radians};

/// A prior for prints that arrive about upright, in logits: enough to settle a near tie, and never
/// enough to overrule the print itself.
const UPRIGHT_PRIOR: f32 = 0.8;
const UPRIGHT_SPREAD_RADIANS: f32 = 0.5;
/// A second hypothesis within this many logits of the best is kept too.
const MARGIN: f32 = 1.0;
/// When the best is not upright, an upright one is kept from this much further behind.
const UPRIGHT_MARGIN: f32 = 2.0;
/// A print of fewer votes than this shows little of its pattern, and a second view of it costs
/// little time and no room, so it has a wider margin.
const SMALL_VOTES: usize = 42;
const SMALL_MARGIN: f32 = 3.0;
/// Steps of the circle, to either side of a peak, that are averaged to refine it. Cells still match
/// across so small a rotation, so a second hypothesis must lie further off.
const PEAK_REACH: usize = 4;

/// The likeliest direction, and a second if it is in doubt, for a print of so many `votes`; and the
/// odds of the second against the first.
pub fn directions(logits: &[f32], votes: usize) -> (Vec<Point>, f32) {
    let upright = |step| libm::expf(-0.5 * (rotation_radians(step) / UPRIGHT_SPREAD_RADIANS).powi(2));
    let posterior = |step: usize| logits[step] + upright(step) * UPRIGHT_PRIOR;
    let best = arg_max(0..ROTATIONS, posterior);

    let allowance = (1.0 - upright(best)) * UPRIGHT_MARGIN;
    let claim = |step| posterior(step) + upright(step) * allowance;
    let second = arg_max((0..ROTATIONS).filter(|&step| !is_near(step, best)), claim);
    let is_in_doubt =
        posterior(best) - claim(second) < if votes < SMALL_VOTES { SMALL_MARGIN } else { MARGIN };
    let peaks = [best].into_iter().chain(is_in_doubt.then_some(second));
    (peaks.map(|peak| refined(logits, peak)).collect(), libm::expf(posterior(second) - posterior(best)))
}

fn arg_max(steps: impl Iterator<Item = usize>, value: impl Fn(usize) -> f32) -> usize {
    steps.max_by(|&a, &b| value(a).total_cmp(&value(b))).unwrap_or_default()
}

fn is_near(step: usize, peak: usize) -> bool {
    (step + ROTATIONS + PEAK_REACH - peak) % ROTATIONS <= 2 * PEAK_REACH
}

/// The circular mean of the steps around `peak`, weighted by a sharpened softmax.
fn refined(logits: &[f32], peak: usize) -> Point {
    let steps = (0..ROTATIONS).filter(|&step| is_near(step, peak));
    let top = logits[arg_max(steps.clone(), |step| logits[step])];
    let sum = steps.fold(Point::default(), |sum, step| {
        sum + Point::towards(rotation_radians(step)) * libm::expf((logits[step] - top) * 2.0)
    });
    sum * sum.length().recip()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn degrees_found(peaks: &[(f32, f32)]) -> Vec<i32> {
        let bump = |step, &(degrees, height): &(f32, f32)| {
            height * (8.0 * ((rotation_radians(step) - f32::to_radians(degrees)).cos() - 1.0)).exp()
        };
        let logits: Vec<f32> =
            (0..ROTATIONS).map(|step| peaks.iter().map(|peak| bump(step, peak)).sum()).collect();
        directions(&logits, 100)
            .0
            .iter()
            .map(|direction| direction.radians().to_degrees().round() as i32)
            .collect()
    }

    #[test]
    fn a_sure_aligner_gives_one_direction_at_any_angle() {
        for degrees in [-175, -93, 4, 37, 178] {
            assert_eq!(degrees_found(&[(degrees as f32, 5.0)]), [degrees]);
        }
    }

    #[test]
    fn a_print_that_seems_rotated_keeps_a_weaker_upright_hypothesis() {
        assert_eq!(degrees_found(&[(90.0, 6.0), (0.0, 3.0)]), [90, 0]);
        assert_eq!(degrees_found(&[(0.0, 6.0), (90.0, 3.0)]), [0]);
    }

    #[test]
    fn an_unsure_aligner_gives_both_hypotheses_with_upright_first() {
        assert_eq!(degrees_found(&[(170.0, 4.2), (-10.0, 4.0)]), [-10, 170]);
    }
}
