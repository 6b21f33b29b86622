//! Teaching the descriptors: a cell must find its own skin again, among all the cells of the other
//! captures of its group.

use burn::tensor::{Device, Tensor};
use ridgeprint::geometry::Point;
use ridgeprint::network::compact::{CELL_STRIDE, CellFeatures, DESCRIPTOR_LEN};
use ridgeprint::network::tensor;

use super::capture::{WINDOW_SIDE, Window, grid};
use super::group::GROUP_FINGERS;
use super::losses::{contrastive, cross_entropy};
use crate::random::Random;
use crate::training::indices;
use crate::training::task::Losses;

const ACROSS: usize = WINDOW_SIDE / CELL_STRIDE;
pub const CELLS: usize = ACROSS * ACROSS;
/// The cells of each window that are sought in the other window of their finger.
const QUERIES: usize = 80;
/// Cells of one finger closer than this, in skin pixels, are not told apart.
const SAME_SKIN: f32 = 27.0;
const TEMPERATURE: f32 = 0.08;
const RELIABILITY_WEIGHT: f32 = 0.5;

/// A cell that lies on a finger.
#[derive(Clone, Copy)]
struct Key {
    cell: usize,
    skin: Point,
}

/// A cell that the other window of its finger shows too, with the cells around it there and their shares.
#[derive(Clone, Copy)]
struct Query {
    key: Key,
    around: [(usize, f32); 4],
}

/// A place on a finger, lifted so that a query's times a key's is their squared distance less 1, in
/// units of [`SAME_SKIN`]. One matrix product then finds every query's negatives on the device.
type Lifted = [f32; 8];

/// Every array has a part for each window. That of the queries is laid out by the window in which they
/// are sought, and padded with queries of no weight.
#[derive(Default)]
pub struct CellTargets {
    /// The cells that are read from the window: its own queries, then those around the other's.
    gathered: Vec<usize>,
    shares: Vec<f32>,
    weights: Vec<f32>,
    lifted_queries: Vec<Lifted>,
    /// Zero for a cell that is not on the finger.
    lifted_keys: Vec<Lifted>,
}

impl CellTargets {
    /// The targets; and for each finger, about how many cells its windows share.
    pub fn new(windows: &[Window], random: &mut Random) -> (Self, Vec<f32>) {
        let other = |window: usize| ((window / GROUP_FINGERS) ^ 1) * GROUP_FINGERS + window % GROUP_FINGERS;
        let keys: Vec<Vec<Key>> = windows.iter().map(keys_of).collect();
        let (mut queries, mut overlaps) = (Vec::new(), Vec::new());
        for (index, keys) in keys.iter().enumerate() {
            let mut tried = 0;
            let shuffled = random.some_of(keys.clone(), CELLS).into_iter().inspect(|_| tried += 1);
            let query =
                |key: Key| Some(Query { key, around: cells_around(&windows[other(index)], key.skin)? });
            let found: Vec<Query> = shuffled.filter_map(query).take(QUERIES).collect();
            if index < other(index) {
                overlaps.push((keys.len() * found.len()) as f32 / tried.max(1) as f32);
            }
            queries.push(found);
        }

        let weight = (queries.iter().map(Vec::len).sum::<usize>().max(1) as f32).recip();
        let padded = |window: usize| {
            (0..QUERIES).map(move |slot| (window, slot)).map(|(window, slot)| queries[window].get(slot))
        };
        let mut targets = Self::default();
        for (index, keys) in keys.iter().enumerate() {
            let finger = index % GROUP_FINGERS;
            targets.gathered.extend(padded(index).map(|query| query.map_or(0, |query| query.key.cell)));
            for query in padded(other(index)) {
                let around = query.map_or(Default::default(), |query| query.around);
                targets.gathered.extend(around.map(|(cell, _)| cell));
                targets.shares.extend(around.map(|(_, share)| share));
                targets.weights.push(if query.is_some() { weight } else { 0.0 });
                targets.lifted_queries.push(query.map_or([0.0; 8], |query| lifted(query.key, finger)[0]));
            }
            let mut lifted_keys = [[0.0; 8]; CELLS];
            keys.iter().for_each(|&key| lifted_keys[key.cell] = lifted(key, finger)[1]);
            targets.lifted_keys.extend(lifted_keys);
        }
        (targets, overlaps)
    }

    pub fn losses(self, features: &CellFeatures, device: &Device) -> Losses {
        let windows = features.descriptors.dims()[0];
        // A block is the first or the second captures of a group.
        let (blocks, rows, columns) =
            (windows / GROUP_FINGERS, GROUP_FINGERS * QUERIES, GROUP_FINGERS * CELLS);
        let to_other_block = |values: Tensor<3>| {
            let channels = values.dims()[2];
            values.reshape([blocks / 2, 2, rows, channels]).flip([1]).reshape([blocks, rows, channels])
        };
        let cells = indices(self.gathered.into_iter(), device).reshape([windows, 5 * QUERIES, 1]);
        let gathered = features
            .descriptors
            .clone()
            .gather(1, cells.clone().expand([windows, 5 * QUERIES, DESCRIPTOR_LEN]));
        let queries = to_other_block(gathered.clone().narrow(1, 0, QUERIES));
        let around = gathered.narrow(1, QUERIES, 4 * QUERIES).reshape([blocks * rows, 4, DESCRIPTOR_LEN]);
        let partners = (around * tensor(self.shares, [blocks * rows, 4, 1], device)).sum_dim(1);
        let positive = (queries.clone() * partners.reshape([blocks, rows, DESCRIPTOR_LEN])).sum_dim(2);

        let lifted_queries = tensor(self.lifted_queries.into_flattened(), [blocks, rows, 8], device);
        let lifted_keys = tensor(self.lifted_keys.into_flattened(), [blocks, columns, 8], device);
        let negatives = lifted_queries.matmul(lifted_keys.transpose()).clamp(0.0, 1.0);
        let keys = features.descriptors.clone().reshape([blocks, columns, DESCRIPTOR_LEN]);
        let logits = (queries / TEMPERATURE).matmul(keys.transpose());
        let costs = contrastive(positive / TEMPERATURE, logits, negatives);

        let (found, weights) =
            ((-costs.clone().detach()).exp(), tensor(self.weights, [blocks, rows, 1], device));
        let reliability = to_other_block(features.reliability.clone().gather(1, cells.narrow(1, 0, QUERIES)));
        let reliability = (cross_entropy(reliability, found) * weights.clone()).sum() * RELIABILITY_WEIGHT;
        vec![("cells", (costs * weights).sum()), ("reliability", reliability)]
    }
}

fn keys_of(window: &Window) -> Vec<Key> {
    let on_finger =
        grid(WINDOW_SIDE, CELL_STRIDE).enumerate().filter(|&(_, pixel)| window.mask_at(pixel) >= 0.5);
    on_finger.map(|(cell, pixel)| Key { cell, skin: window.to_skin(pixel) }).collect()
}

/// As a query, and as a key. Fingers lie apart along a third axis.
fn lifted(key: Key, finger: usize) -> [Lifted; 2] {
    /// Makes the step from the same skin to a negative a sharp one.
    const STEEPNESS: f32 = 8.0;
    let (Point { x, y }, z) = (key.skin * SAME_SKIN.recip(), 2.0 * finger as f32);
    let squared = x * x + y * y + z * z;
    [
        [-2.0 * x, -2.0 * y, -2.0 * z, squared - 1.0, 1.0, 0.0, 0.0, 0.0].map(|value| value * STEEPNESS),
        [x, y, z, 1.0, squared, 0.0, 0.0, 0.0],
    ]
}

/// The four cells around a point of the skin and their shares, if the window shows that point.
fn cells_around(window: &Window, skin: Point) -> Option<[(usize, f32); 4]> {
    let pixel = window.of_skin(skin);
    let place = pixel * (CELL_STRIDE as f32).recip();
    let inside = 0.0..(ACROSS - 1) as f32;
    if !inside.contains(&place.x) || !inside.contains(&place.y) || window.mask_at(pixel) < 0.5 {
        return None;
    }
    // Matching takes the nearest cell, so the shares lean further towards it than bilinear ones.
    let lean = |fraction: f32| fraction.powi(2) / (fraction.powi(2) + (1.0 - fraction).powi(2));
    let (first, x, y) =
        (place.y as usize * ACROSS + place.x as usize, lean(place.x.fract()), lean(place.y.fract()));
    Some([
        (first, (1.0 - x) * (1.0 - y)),
        (first + 1, x * (1.0 - y)),
        (first + ACROSS, (1.0 - x) * y),
        (first + ACROSS + 1, x * y),
    ])
}
