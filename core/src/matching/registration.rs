//! Non-rigid refinement: pairing the cells of two prints, following the skin's stretch from the vote's transform.

use fearless_simd::{Level, dispatch};

use super::affine::{Affine, Stiffness};
use super::tuning::{FINAL_RADIUS, NODE_SPACING, SEARCH_RADII, STIFFNESS, Tuning};
use super::{Correspondence, hough};
use crate::geometry::Point;
use crate::template::{Cell, GRID_SIDE};

const NODES: usize = GRID_SIDE / NODE_SPACING + 2;
/// Empty cells around a grid: as many as the widest search spans.
const BORDER: usize = 4;
const BORDERED: usize = GRID_SIDE + 2 * BORDER;
const NO_CELL: u32 = u32::MAX;

/// Lays `a` on `b`, and pairs each cell of `a` that then lies on `b`. It stops with the first
/// pass's pairs if they are `hopeless`.
pub fn register(
    [a, b]: [&[Cell]; 2],
    tuning: &Tuning,
    hopeless: &mut dyn FnMut(&[Correspondence]) -> bool,
) -> Vec<Correspondence> {
    if a.is_empty() || b.is_empty() {
        return Vec::new();
    }
    dispatch!(Level::new(), _ => refine([a, b], tuning, hopeless))
}

#[inline(always)]
fn refine(
    [a, b]: [&[Cell]; 2],
    tuning: &Tuning,
    hopeless: &mut dyn FnMut(&[Correspondence]) -> bool,
) -> Vec<Correspondence> {
    let (grid, start) = (Grid::new(b), hough::vote(a, b, tuning));
    let mut landings: Vec<Point> = a.iter().map(|cell| start.apply(cell.place())).collect();
    let (mut pairs, mut ties) = (Vec::with_capacity(a.len()), Vec::with_capacity(a.len()));
    for radius in SEARCH_RADII {
        grid.pair(a, &landings, radius, &mut pairs);
        if radius == SEARCH_RADII[0] && hopeless(&pairs) {
            return pairs;
        }
        ties.clear();
        let firm = pairs.iter().filter(|pair| pair.strength() > 0.0);
        ties.extend(firm.map(|pair| (a[pair.from].place(), b[pair.to].place(), pair.strength())));
        if ties.is_empty() {
            break;
        }
        let warp = Warp::fit(&ties, tuning.warp);
        for (landing, cell) in landings.iter_mut().zip(a) {
            *landing = warp.apply(cell.place());
        }
    }
    grid.pair(a, &landings, FINAL_RADIUS, &mut pairs);
    pairs
}

/// A print's cells by their place, with a border so that a search needs no test at the edges.
struct Grid<'a> {
    cells: &'a [Cell],
    bits: [[u64; BORDERED]; BORDERED],
    /// [`NO_CELL`] where there is no cell.
    indices: [[u32; BORDERED]; BORDERED],
}

impl<'a> Grid<'a> {
    #[inline(always)]
    fn new(cells: &'a [Cell]) -> Self {
        let mut grid =
            Self { cells, bits: [[0; BORDERED]; BORDERED], indices: [[NO_CELL; BORDERED]; BORDERED] };
        for (index, cell) in (0..).zip(cells) {
            let (row, column) = (usize::from(cell.row) + BORDER, usize::from(cell.column) + BORDER);
            (grid.bits[row][column], grid.indices[row][column]) = (cell.bits, index);
        }
        grid
    }

    /// For each of `others`, the most alike cell within `radius` of where it lands.
    #[inline(always)]
    fn pair(&self, others: &[Cell], landings: &[Point], radius: f32, pairs: &mut Vec<Correspondence>) {
        pairs.clear();
        for (from, (other, &landing)) in others.iter().zip(landings).enumerate() {
            let nearest = match (2.0 * radius).ceil() as usize {
                ..=2 => self.nearest::<2>(other, landing, radius),
                3 => self.nearest::<3>(other, landing, radius),
                _ => self.nearest::<BORDER>(other, landing, radius),
            };
            let to = usize::from(nearest as u16);
            if let Some(cell) = self.cells.get(to) {
                pairs.push(Correspondence { from, to, landing, similarity: cell.similarity(other) });
            }
        }
    }

    /// The least difference in a square of `SIDE` cells, with its cell's index in the low half.
    /// Which cells count is random, so there is no branch on it.
    #[inline(always)]
    fn nearest<const SIDE: usize>(&self, other: &Cell, landing: Point, radius: f32) -> u32 {
        let landing = landing + Point::new(BORDER as f32, BORDER as f32);
        let first = |at: f32| ((at - radius + 1.0) as i32).clamp(0, (BORDERED - SIDE) as i32);
        let (left, top, mut nearest) = (first(landing.x), first(landing.y), NO_CELL);
        for row in top..top + SIDE as i32 {
            let room = radius * radius - (row as f32 - landing.y).powi(2);
            let (bits, indices) = (&self.bits[row as usize], &self.indices[row as usize]);
            for column in left..left + SIDE as i32 {
                let too_far = u32::from((column as f32 - landing.x).powi(2) > room).wrapping_neg();
                let difference = (bits[column as usize] ^ other.bits).count_ones();
                nearest = nearest.min(difference << 16 | indices[column as usize] | too_far);
            }
        }
        nearest
    }
}

/// An affine transform, and a smooth displacement field fitted to its residuals.
struct Warp {
    affine: Affine,
    nodes: [Point; NODES * NODES],
}

impl Warp {
    #[inline(always)]
    fn fit(ties: &[(Point, Point, f32)], stiffness: Stiffness) -> Self {
        let affine = Affine::fit(ties.iter().copied(), stiffness);
        let mut sums = [(Point::default(), 0.0); NODES * NODES];
        for &(from, to, weight) in ties {
            let residual = to - affine.apply(from);
            for (node, share) in surrounding_nodes(from) {
                sums[node].0 += residual * (weight * share);
                sums[node].1 += weight * share;
            }
        }
        // Smoothing over neighbouring nodes carries the warp into areas with no pairs yet.
        for step in [1, NODES] {
            let before = sums;
            for node in 0..NODES * NODES - step {
                if step == NODES || node % NODES != NODES - 1 {
                    for (to, from) in [(node, node + step), (node + step, node)] {
                        sums[to].0 += before[from].0 * 0.25;
                        sums[to].1 += before[from].1 * 0.25;
                    }
                }
            }
        }
        Self { affine, nodes: sums.map(|(residual, weight)| residual * (weight + STIFFNESS).recip()) }
    }

    #[inline(always)]
    fn apply(&self, place: Point) -> Point {
        let nodes = surrounding_nodes(place).into_iter();
        nodes.fold(self.affine.apply(place), |sum, (node, share)| sum + self.nodes[node] * share)
    }
}

/// The four nodes around a place, with their bilinear shares.
#[inline(always)]
fn surrounding_nodes(place: Point) -> [(usize, f32); 4] {
    let place = place * (NODE_SPACING as f32).recip();
    let (left, top) = (place.x as u8, place.y as u8);
    let (x, y) = (place.x - f32::from(left), place.y - f32::from(top));
    let node = usize::from(top) * NODES + usize::from(left);
    [
        (node, (1.0 - x) * (1.0 - y)),
        (node + 1, x * (1.0 - y)),
        (node + NODES, (1.0 - x) * y),
        (node + NODES + 1, x * y),
    ]
}
