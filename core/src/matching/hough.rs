//! Hough vote: the most alike pairs of cells vote for the transform between two prints.

use fearless_simd::{Level, dispatch};

use super::affine::{Affine, Stiffness};
use super::tuning::{AGREEMENT, ROTATION_STEP_RADIANS, ROTATION_STEPS, Tuning, VOTERS};
use crate::geometry::{Point, at_least};
use crate::template::{Cell, most_reliable};

/// Cells whose nearest neighbours are sought in one pass over the other print.
const AT_ONCE: usize = 4;

/// The strongest pairs of cells, side by side so that the vote runs on vectors.
struct Voters {
    from: [Point; VOTERS],
    to: [Point; VOTERS],
    weights: [f32; VOTERS],
}

/// The transform from `a` to `b` that most of their strongest pairs of cells agree on.
pub fn vote(a: &[Cell], b: &[Cell], tuning: &Tuning) -> Affine {
    dispatch!(Level::new(), _ => count(&strongest(&most_reliable(a, tuning.candidates), b), tuning.vote))
}

#[inline(always)]
fn strongest(a: &[Cell], b: &[Cell]) -> Voters {
    let bits: Vec<u64> = b.iter().map(|cell| cell.bits).collect();
    let mut pairs = Vec::with_capacity(a.len());
    // This pass keeps only the distance to each nearest neighbour. Its index is found later, for the voters alone.
    for (first, cells) in (0..).step_by(AT_ONCE).zip(a.chunks(AT_ONCE)) {
        let sought: [u64; AT_ONCE] = std::array::from_fn(|at| cells[at.min(cells.len() - 1)].bits);
        let mut nearest = [u32::MAX; AT_ONCE];
        for bits in &bits {
            for at in 0..AT_ONCE {
                nearest[at] = nearest[at].min((sought[at] ^ bits).count_ones());
            }
        }
        pairs.extend((first..).zip(&nearest[..cells.len()]).map(|(from, nearest)| nearest << 16 | from));
    }
    if pairs.len() > VOTERS {
        pairs.select_nth_unstable(VOTERS);
    }
    let mut voters =
        Voters { from: [Point::default(); VOTERS], to: [Point::default(); VOTERS], weights: [0.0; VOTERS] };
    for (slot, &pair) in pairs.iter().take(VOTERS).enumerate() {
        let from = &a[usize::from(pair as u16)];
        let to = &b[bits.iter().position(|bits| (from.bits ^ bits).count_ones() == pair >> 16).unwrap_or(0)];
        (voters.from[slot], voters.to[slot]) = (from.place(), to.place());
        voters.weights[slot] = from.similarity(to).powi(2);
    }
    voters
}

#[inline(always)]
fn count(voters: &Voters, stiffness: Stiffness) -> Affine {
    let agreement = |x: f32, y: f32| at_least(1.0 - (x * x + y * y) * AGREEMENT.powi(-2), 0.0);
    let mut best = (f32::MIN, [0.0; VOTERS]);
    for step in -ROTATION_STEPS..=ROTATION_STEPS {
        let direction = Point::towards(step as f32 * ROTATION_STEP_RADIANS);
        let (mut xs, mut ys, mut support) = ([0.0; VOTERS], [0.0; VOTERS], [0.0; VOTERS]);
        for i in 0..VOTERS {
            Point { x: xs[i], y: ys[i] } = voters.to[i] - voters.from[i].rotated(direction);
        }
        for j in 0..VOTERS {
            for i in 0..VOTERS {
                support[i] += voters.weights[j] * agreement(xs[i] - xs[j], ys[i] - ys[j]);
            }
        }
        let winner = (0..VOTERS).fold(0, |winner, i| if support[i] > support[winner] { i } else { winner });
        if support[winner] > best.0 {
            let backing =
                |i: usize| voters.weights[i] * agreement(xs[i] - xs[winner], ys[i] - ys[winner]).sqrt();
            best = (support[winner], std::array::from_fn(backing));
        }
    }
    Affine::fit((0..VOTERS).map(|i| (voters.from[i], voters.to[i], best.1[i])), stiffness)
}
