//! Which way is up: one or two guesses from the aligner's opinion of each turn.

use burn::tensor::Tensor;

use crate::geometry::Point;
use crate::network::compact::{TURNS, turn_radians};
use crate::network::{l2_normalize, tensor};

/// Most prints arrive about upright. This is what that is worth in logits: enough to settle a
/// near tie, and never enough to overrule the print itself.
const UPRIGHT_BONUS: f32 = 0.8;
const UPRIGHT_SPREAD_RADIANS: f32 = 0.5;
/// A rival guess within this many logits of the best is kept too.
const DOUBT: f32 = 1.0;
/// When the best guess is not upright, an upright rival is kept from this much further behind.
const UPRIGHT_DOUBT: f32 = 2.0;
/// A print of fewer votes than this shows little of its pattern, and a second view of it costs
/// little time and no room, so more of its rivals are kept.
const SMALL_VOTES: f32 = 42.0;
const SMALL_DOUBT: f32 = 3.0;
/// Steps of the circle, to either side of a peak, that are averaged to refine it. Cells still match
/// across so small a turn, so a rival must lie further off.
const PEAK_REACH: usize = 4;
/// Turns a smooth function into a step.
pub const STEEP: f32 = 1e6;

/// Whether the rival is worth a second view, when the best guess has this `lead` on a print of so
/// many `votes`.
pub fn is_in_doubt(lead: f32, votes: f32) -> bool {
    lead < if votes < SMALL_VOTES { SMALL_DOUBT } else { DOUBT }
}

/// The best direction and its rival, `[2, 2]`, under the `logits` of each turn; and the lead of the
/// best, `[1, 1]`.
pub fn directions(logits: Tensor<2>) -> (Tensor<2>, Tensor<2>) {
    let table = |rows: usize, value: &dyn Fn(usize, usize) -> f32| {
        let values = (0..rows * TURNS).map(|at| value(at / TURNS, at % TURNS));
        tensor(values.collect(), [rows, TURNS], &logits.device())
    };
    let upright = table(1, &|_, turn| (-0.5 * (turn_radians(turn) / UPRIGHT_SPREAD_RADIANS).powi(2)).exp());
    let neighbours = table(TURNS, &|a, b| f32::from((a + TURNS + PEAK_REACH - b) % TURNS <= 2 * PEAK_REACH));
    let circle = (0..TURNS).map(|turn| Point::towards(turn_radians(turn))).flat_map(|at| [at.x, at.y]);
    let circle = tensor(circle.collect(), [TURNS, 2], &logits.device());
    let from_top =
        |values: Tensor<2>, steepness: f32| ((values.clone() - values.max_dim(1)) * steepness).exp();

    let odds = logits.clone() + upright.clone() * UPRIGHT_BONUS;
    let best = from_top(odds.clone(), STEEP);
    let tilt = (best.clone() * upright.clone()).sum_dim(1) * -UPRIGHT_DOUBT + UPRIGHT_DOUBT;
    let near_best = best.matmul(neighbours.clone());
    let claims = odds.clone() + upright * tilt - near_best.clone() * STEEP;
    let near = Tensor::cat(vec![near_best, from_top(claims.clone(), STEEP).matmul(neighbours)], 0);
    let pulls = from_top(logits + (near - 1.0) * STEEP, 2.0);
    (l2_normalize(pulls.matmul(circle)), odds.max_dim(1) - claims.max_dim(1))
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;

    use super::*;

    fn degrees_guessed(peaks: &[(f32, f32)]) -> Vec<i32> {
        let bump = |turn, &(degrees, height): &(f32, f32)| {
            height * (8.0 * ((turn_radians(turn) - f32::to_radians(degrees)).cos() - 1.0)).exp()
        };
        let logits: Vec<f32> =
            (0..TURNS).map(|turn| peaks.iter().map(|peak| bump(turn, peak)).sum()).collect();
        let (directions, lead) = directions(tensor(logits, [1, TURNS], &Device::flex()));
        let [directions, lead] = [directions, lead].map(|part| part.into_data().iter().collect::<Vec<f32>>());
        let degrees = |pair: &[f32]| Point::new(pair[0], pair[1]).radians().to_degrees().round() as i32;
        directions.chunks(2).take(if is_in_doubt(lead[0], 100.0) { 2 } else { 1 }).map(degrees).collect()
    }

    #[test]
    fn a_sure_aligner_gives_one_guess_at_any_angle() {
        for degrees in [-175, -93, 4, 37, 178] {
            assert_eq!(degrees_guessed(&[(degrees as f32, 5.0)]), [degrees]);
        }
    }

    #[test]
    fn a_print_that_seems_turned_keeps_a_weaker_upright_guess() {
        assert_eq!(degrees_guessed(&[(90.0, 6.0), (0.0, 3.0)]), [90, 0]);
        assert_eq!(degrees_guessed(&[(0.0, 6.0), (90.0, 3.0)]), [0]);
    }

    #[test]
    fn an_unsure_aligner_gives_both_guesses_with_upright_first() {
        assert_eq!(degrees_guessed(&[(170.0, 4.2), (-10.0, 4.0)]), [-10, 170]);
    }
}
