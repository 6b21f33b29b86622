//! The aligner's votes, read as one or two guesses at how the finger lies.

use burn::tensor::Tensor;

use super::{Window, read_back};
use crate::Result;
use crate::geometry::{Point, wrap_radians};
use crate::network::compact::{Aligner, TURNS, VOTE_STRIDE, turn_radians};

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
const SMALL_VOTES: usize = 42;
const SMALL_DOUBT: f32 = 3.0;
/// Cells still match across a smaller turn than this, so a nearer rival adds nothing.
const RIVAL_RADIANS: f32 = 0.8;
/// Steps of the circle, to either side of a peak, that are averaged to refine it.
const PEAK_REACH: usize = 4;

/// The upright windows over the finger in `input`, the likeliest first: none if there is no
/// finger, and two if the aligner is unsure which way is up. With no aligner it is the middle.
pub async fn locate(aligner: Option<&Aligner>, input: Tensor<4>) -> Result<Vec<Window>> {
    let [_, height, width, _] = input.dims();
    let Some(aligner) = aligner else { return Ok(vec![Window::upright([width, height])]) };
    let across = width.div_ceil(VOTE_STRIDE);
    let votes = aligner.forward(input);
    let [turn, centre] = [&votes.turn, &votes.centre].map(|opinion| votes.pooled(opinion).flatten(0, 1));
    let mut parts = read_back([turn, centre, votes.mask.flatten(0, 2)]).await?;
    let [turn, centre, mask] = std::array::from_fn(|_| parts.next());
    let on_finger = (0..mask.len()).filter(|&vote| mask[vote] > 0.0);
    let finger: Vec<Point> =
        on_finger.map(|vote| Point::in_grid(vote, across) * VOTE_STRIDE as f32).collect();
    if finger.is_empty() {
        return Ok(Vec::new());
    }
    let centre = Point::new(centre[0], centre[1]);
    let doubt = if finger.len() < SMALL_VOTES { SMALL_DOUBT } else { DOUBT };
    Ok(guesses(&turn, doubt).map(|direction| Window::around(&finger, direction, centre)).collect())
}

/// The best direction under the `logits` of each turn, and its rival if there is one.
fn guesses(logits: &[f32], doubt: f32) -> impl Iterator<Item = Point> {
    let upright = |turn: usize| (-0.5 * (turn_radians(turn) / UPRIGHT_SPREAD_RADIANS).powi(2)).exp();
    let odds = |turn: usize| logits[turn] + UPRIGHT_BONUS * upright(turn);
    let best = (0..TURNS).max_by(|&a, &b| odds(a).total_cmp(&odds(b))).unwrap_or(0);
    let far = (0..TURNS)
        .filter(|&turn| wrap_radians(turn_radians(turn) - turn_radians(best)).abs() > RIVAL_RADIANS);
    let claim = |turn: usize| odds(turn) + UPRIGHT_DOUBT * upright(turn) * (1.0 - upright(best));
    let rival =
        far.max_by(|&a, &b| claim(a).total_cmp(&claim(b))).filter(|&rival| odds(best) - claim(rival) < doubt);
    [best].into_iter().chain(rival).map(|peak| {
        let around = (peak + TURNS - PEAK_REACH..=peak + TURNS + PEAK_REACH).map(|turn| turn % TURNS);
        let pull =
            |turn: usize| Point::towards(turn_radians(turn)) * (2.0 * (logits[turn] - logits[peak])).exp();
        Point::towards(around.fold(Point::default(), |sum, turn| sum + pull(turn)).radians())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn degrees_guessed(peaks: &[(f32, f32)]) -> Vec<i32> {
        let bump = |turn, &(degrees, height): &(f32, f32)| {
            height * (8.0 * ((turn_radians(turn) - f32::to_radians(degrees)).cos() - 1.0)).exp()
        };
        let logits: Vec<f32> =
            (0..TURNS).map(|turn| peaks.iter().map(|peak| bump(turn, peak)).sum()).collect();
        guesses(&logits, DOUBT).map(|direction| direction.radians().to_degrees().round() as i32).collect()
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
