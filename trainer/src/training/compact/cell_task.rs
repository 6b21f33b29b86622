//! Teaching the trunk: two crops of each finger, in which every cell must find its own skin again.

use burn::tensor::activation::log_sigmoid;
use burn::tensor::{Device, Tensor};
use ridgeprint::geometry::Point;
use ridgeprint::minutiae::{MAP_CHANNELS, MapLayout};
use ridgeprint::network::compact::{CELL_STRIDE, CellFeatures, DESCRIPTOR_LEN, Network};
use ridgeprint::network::tensor;

use super::losses::{contrastive, cross_entropy};
use super::subjects::Subject;
use super::view::{Framing, View, stacked, to_impression_pixel, to_input_pixel};
use crate::random::Random;
use crate::synthesis::{Skin, Warp, non_print};
use crate::training::course::Losses;
use crate::training::indices;

const SIDE: usize = 128;
const ACROSS: usize = SIDE / CELL_STRIDE;
const CELLS: usize = ACROSS * ACROSS;
/// With the crops this must make an even batch. burn's GPU kernel reads an odd one an image at a
/// time, in a loop so long that Mesa's software driver cuts it short.
const NON_PRINTS: usize = 4;
const QUERIES_PER_CROP: usize = 32;
/// Cells of one finger closer than this, in skin pixels, are not told apart.
const SAME_SKIN: f32 = 27.0;
const GATE_WEIGHT: f32 = 0.15;
const TEMPERATURE: f32 = 0.08;
/// The squared sum of a typical crop's minutiae map.
const MAP_ENERGY: f32 = 25.0;
/// Crops on which a student's embedding is held to its teacher's.
const EMBEDDED_CROPS: usize = 4;

struct Crop {
    view: View,
    warp: Warp,
    finger: usize,
    map: Option<Vec<f32>>,
}

impl Crop {
    fn draw(subject: &Subject, skin: &Skin, finger: usize, radians: f32, random: &mut Random) -> Self {
        // What is left of a turn after alignment: mostly little, now and then a lot.
        let spread = if random.chance(0.2) { 0.3 } else { 0.14 };
        let (anchor, radians) = (subject.focus + random.offset(18.0), radians + random.normal(spread));
        let (mut view, warp) = View::of_skin(
            skin,
            subject.shape,
            Framing { side: SIDE, anchor, radians, off_centre: 50.0 },
            random,
        );
        sometimes_crop(&mut view, random);
        let in_crop = |point| to_input_pixel(warp.to_impression(point));
        let map = skin.minutiae.as_ref().map(|minutiae| {
            let mut moved: Vec<_> = minutiae.iter().map(|minutia| minutia.moved(in_crop)).collect();
            moved.retain(|minutia| view.mask_at(minutia.position) > 0.5);
            MapLayout::compact(SIDE, SIDE).encode(&moved)
        });
        Self { view, warp, finger, map }
    }

    /// The four cells around a point of the skin and their shares, if the crop shows that point.
    fn cells_around(&self, skin: Point) -> Option<[(usize, f32); 4]> {
        let pixel = to_input_pixel(self.warp.to_impression(skin));
        let place = pixel * (CELL_STRIDE as f32).recip();
        let inside = 0.0..(ACROSS - 1) as f32;
        if !inside.contains(&place.x) || !inside.contains(&place.y) || self.view.mask_at(pixel) < 0.5 {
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
}

/// Brings the edges of a small image into view.
fn sometimes_crop(view: &mut View, random: &mut Random) {
    if random.chance(0.4) {
        let half_sides = Point::new(random.between(65.0, 170.0), random.between(65.0, 190.0));
        view.crop(half_sides, random.normal(0.3), random.offset(25.0));
    }
}

/// A cell that lies on a finger.
#[derive(Clone, Copy)]
struct Key {
    /// Among all the batch's cells.
    index: usize,
    finger: usize,
    skin: Point,
}

pub struct CellBatch {
    /// Two to a subject, side by side.
    crops: Vec<Crop>,
    non_prints: [View; NON_PRINTS],
    keys: Vec<Key>,
    /// Cells that the other crop of their finger shows too, each with the cells around it there.
    queries: Vec<(Key, [(usize, f32); 4])>,
}

impl CellBatch {
    pub fn draw(subjects: &[Subject], random: &mut Random) -> Self {
        let mut crops = Vec::new();
        for (index, subject) in subjects.iter().enumerate() {
            let finger = subject.real.map_or(index, |real| subjects.len() + real);
            // A real finger laid at another angle is another finger still.
            let radians = if subject.real.is_some() { random.normal(0.35) } else { 0.0 };
            crops.extend(subject.skins().map(|skin| Crop::draw(subject, skin, finger, radians, random)));
        }
        let (mut keys, mut queries) = (Vec::new(), Vec::new());
        for (index, crop) in crops.iter().enumerate() {
            let on_finger =
                crop.view.grid(CELL_STRIDE).enumerate().filter(|&(_, pixel)| crop.view.mask_at(pixel) >= 0.5);
            let key = |(cell, pixel)| Key {
                index: index * CELLS + cell,
                finger: crop.finger,
                skin: crop.warp.to_skin(to_impression_pixel(pixel)),
            };
            let own: Vec<Key> = on_finger.map(key).collect();
            let query = |key: Key| {
                let around = crops[index ^ 1].cells_around(key.skin)?;
                Some((key, around.map(|(cell, share)| ((index ^ 1) * CELLS + cell, share))))
            };
            queries.extend(
                random.some_of(own.clone(), CELLS).into_iter().filter_map(query).take(QUERIES_PER_CROP),
            );
            keys.extend(own);
        }
        let non_prints = std::array::from_fn(|_| {
            let mut view = View::of_impression(non_print([2 * SIDE; 2], random), random);
            sometimes_crop(&mut view, random);
            view
        });
        Self { crops, non_prints, keys, queries }
    }

    fn views(&self) -> impl Iterator<Item = &View> {
        self.crops.iter().map(|crop| &crop.view).chain(&self.non_prints)
    }

    /// The trunk's losses and, with a `teacher`, the distance to its cells and embedding.
    pub fn losses(&self, network: &Network, teacher: Option<&Network>, device: &Device) -> Losses {
        let prints = stacked(self.views(), device);
        let features = network.trunk.forward(prints.clone());
        let mask = self.views().flat_map(|view| view.grid(CELL_STRIDE).map(|pixel| view.mask_at(pixel)));
        let mask = tensor(mask.collect(), features.mask.dims(), device);

        let mut losses = vec![("mask", cross_entropy(features.mask.clone(), mask.clone()).mean() * 2.0)];
        losses.push(("gate", self.gate_loss(&features, mask.clone())));
        losses.extend(self.map_loss(features.map.clone(), device));
        if !self.queries.is_empty() {
            losses.extend(self.matching_losses(&features, device));
        }
        if let Some(teacher) = teacher {
            let taught = teacher.trunk.forward(prints.without_autodiff());
            let distance = |a: Tensor<3>, b: Tensor<3>| (a - b.autodiff()).square().sum_dim(2);
            let cells = distance(features.descriptors.clone(), taught.descriptors.clone()) * mask.clone();
            // The student's own embedder is fitted last, so here both go through the teacher's.
            let embed = |cells: CellFeatures| teacher.embedder.forward(&first_crops(cells)).unsqueeze_dim(1);
            let embeddings = distance(embed(features), embed(taught));
            losses.extend([
                ("teacher's cells", cells.sum() / (mask.sum() + 1.0)),
                ("teacher's embedding", embeddings.mean() * 0.5),
            ]);
        }
        losses
    }

    /// Prints and non-prints count alike, each judged cell by cell and as a whole.
    fn gate_loss(&self, features: &CellFeatures, mask: Tensor<3>) -> Tensor<1> {
        let (whole, prints) = (features.print_logit(), self.crops.len());
        let of_prints = |all: &Tensor<3>| all.clone().narrow(0, 0, prints);
        let of_others = |all: &Tensor<3>| all.clone().narrow(0, prints, NON_PRINTS);
        let mask = of_prints(&mask);
        let cells = (log_sigmoid(of_prints(&features.detector)) * mask.clone()).sum() / (mask.sum() + 1.0)
            + log_sigmoid(-of_others(&features.detector)).mean();
        (cells + log_sigmoid(of_prints(&whole)).mean() + log_sigmoid(-of_others(&whole)).mean())
            * -GATE_WEIGHT
    }

    fn map_loss(&self, maps: Tensor<4>, device: &Device) -> Option<(&'static str, Tensor<1>)> {
        let labelled =
            self.crops.iter().enumerate().filter_map(|(index, crop)| Some((index, &crop.map.as_ref()?[..])));
        let (rows, targets): (Vec<usize>, Vec<&[f32]>) = labelled.unzip();
        let [_, down, across, _] = maps.dims();
        (!rows.is_empty()).then(|| {
            let targets = tensor(targets.concat(), [rows.len(), down, across, MAP_CHANNELS], device);
            let errors = maps.select(0, indices(rows.iter().copied(), device)) - targets;
            ("minutiae", errors.square().sum() / (MAP_ENERGY * rows.len() as f32))
        })
    }

    fn matching_losses(&self, features: &CellFeatures, device: &Device) -> Losses {
        let count = self.queries.len();
        let descriptors: Tensor<2> = features.descriptors.clone().flatten(0, 1);
        let asked = indices(self.queries.iter().map(|(key, _)| key.index), device);
        let queries = descriptors.clone().select(0, asked.clone());
        let (around, shares): (Vec<usize>, Vec<f32>) =
            self.queries.iter().flat_map(|&(_, around)| around).unzip();
        let partners = descriptors.clone().select(0, indices(around.into_iter(), device)).reshape([
            count,
            4,
            DESCRIPTOR_LEN,
        ]);
        let partners = (partners * tensor(shares, [count, 4, 1], device)).sum_dim(1).squeeze_dim(1);
        let keys = descriptors.select(0, indices(self.keys.iter().map(|key| key.index), device));

        let mut rivals = Vec::with_capacity(count * self.keys.len());
        for (query, _) in &self.queries {
            let far = |key: &Key| (key.skin - query.skin).dot(key.skin - query.skin) > SAME_SKIN * SAME_SKIN;
            rivals.extend(self.keys.iter().map(|key| f32::from((key.finger != query.finger) | far(key))));
        }
        let rivals = tensor(rivals, [count, self.keys.len()], device);
        let positive = (queries.clone() * partners).sum_dim(1);
        let costs = contrastive(positive, queries.matmul(keys.transpose()), rivals, TEMPERATURE);

        let found = (-costs.clone().detach()).exp();
        let reliability = features.reliability.clone().flatten(0, 1).select(0, asked);
        vec![("cells", costs.mean()), ("reliability", cross_entropy(reliability, found).mean() * 0.5)]
    }
}

fn first_crops(cells: CellFeatures) -> CellFeatures {
    let [descriptors, mask, reliability] =
        [cells.descriptors, cells.mask, cells.reliability].map(|all| all.narrow(0, 0, EMBEDDED_CROPS));
    CellFeatures { descriptors, mask, reliability, ..cells }
}
