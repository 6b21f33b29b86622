//! Pairing the cells of two prints, following the skin's stretch from a rigid start.

use super::placement::{self, Placement};
use crate::geometry::Point;
use crate::template::{Cell, GRID_SIDE};

/// How far from its expected place a cell's partner is sought in each pass, in cells.
const SEARCH_RADII: [f32; 3] = [1.6, 1.25, 1.0];
/// The same, once the warp is settled.
const FINAL_RADIUS: f32 = 0.9;
/// Pairs less alike than this say nothing of the warp.
const CHANCE_SIMILARITY: f32 = 0.3;
/// Cells between the nodes of the warp.
const NODE_SPACING: usize = 3;
const NODES: usize = GRID_SIDE / NODE_SPACING + 2;
/// The weight of pairs that it takes to pull a node half-way to them.
const STIFFNESS: f32 = 0.1;

/// A cell of one print and its partner in the other.
#[derive(Clone, Copy, Debug)]
pub struct Correspondence {
    /// The cell's index in the first print.
    pub from: usize,
    /// Its partner's index in the second.
    pub to: usize,
    /// Where the warp puts the cell on the second print's grid.
    pub landing: Point,
    /// See [`Cell::similarity`].
    pub similarity: f32,
}

impl Correspondence {
    /// How firmly the pair holds the two prints together; zero for one that chance would give.
    pub fn strength(&self) -> f32 {
        (self.similarity - CHANCE_SIMILARITY).max(0.0).powi(2)
    }
}

/// Lays `a` on `b`, and pairs each cell of `a` that then lies on `b`.
pub fn register(a: &[Cell], b: &[Cell]) -> Vec<Correspondence> {
    if a.is_empty() || b.is_empty() {
        return Vec::new();
    }
    let grid = Grid::new(b);
    let start = placement::vote(a, b);
    let mut landings: Vec<Point> = a.iter().map(|cell| start.apply(cell.place())).collect();
    for radius in SEARCH_RADII {
        let pairs = grid.pair(a, &landings, radius);
        let pulls = pairs.iter().filter(|pair| pair.strength() > 0.0);
        let pulls: Vec<_> =
            pulls.map(|pair| (a[pair.from].place(), b[pair.to].place(), pair.strength())).collect();
        if pulls.is_empty() {
            break;
        }
        let warp = Warp::fit(&pulls);
        landings = a.iter().map(|cell| warp.apply(cell.place())).collect();
    }
    grid.pair(a, &landings, FINAL_RADIUS)
}

/// A print's cells by their place.
struct Grid<'a> {
    cells: &'a [Cell],
    indices: [[u16; GRID_SIDE]; GRID_SIDE],
}

impl<'a> Grid<'a> {
    fn new(cells: &'a [Cell]) -> Self {
        let mut indices = [[u16::MAX; GRID_SIDE]; GRID_SIDE];
        for (index, cell) in (0..).zip(cells) {
            indices[usize::from(cell.row)][usize::from(cell.column)] = index;
        }
        Self { cells, indices }
    }

    /// For each of `others`, the most alike cell within `radius` of where it lands.
    fn pair(&self, others: &[Cell], landings: &[Point], radius: f32) -> Vec<Correspondence> {
        let near = |at: f32| (at - radius + 1.0) as usize..((at + radius + 1.0) as usize).min(GRID_SIDE);
        let mut pairs = Vec::with_capacity(others.len());
        for (from, (other, &landing)) in others.iter().zip(landings).enumerate() {
            let mut best = Correspondence { from, to: usize::MAX, landing, similarity: f32::MIN };
            for row in near(landing.y) {
                for column in near(landing.x) {
                    let to = usize::from(self.indices[row][column]);
                    let Some(cell) = self.cells.get(to) else { continue };
                    let (offset, similarity) = (cell.place() - landing, cell.similarity(other));
                    if offset.dot(offset) <= radius * radius && similarity > best.similarity {
                        best = Correspondence { to, similarity, ..best };
                    }
                }
            }
            if best.to != usize::MAX {
                pairs.push(best);
            }
        }
        pairs
    }
}

/// A rigid motion, and a smooth field of what it leaves over.
struct Warp {
    rigid: Placement,
    nodes: [Point; NODES * NODES],
}

impl Warp {
    fn fit(pulls: &[(Point, Point, f32)]) -> Self {
        let rigid = Placement::fit(pulls.iter().copied());
        let mut sums = [(Point::default(), 0.0); NODES * NODES];
        for &(from, to, weight) in pulls {
            let residual = to - rigid.apply(from);
            for (node, share) in surrounding_nodes(from) {
                sums[node].0 += residual * (weight * share);
                sums[node].1 += weight * share;
            }
        }
        // Each node leans on its neighbours, which carries the warp into areas with no pairs yet.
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
        Self { rigid, nodes: sums.map(|(residual, weight)| residual * (weight + STIFFNESS).recip()) }
    }

    fn apply(&self, place: Point) -> Point {
        let nodes = surrounding_nodes(place).into_iter();
        nodes.fold(self.rigid.apply(place), |sum, (node, share)| sum + self.nodes[node] * share)
    }
}

/// The four nodes around a place, with their bilinear shares.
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
