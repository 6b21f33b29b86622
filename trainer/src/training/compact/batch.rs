//! A micro-batch: groups as arrays of fixed shapes, which a GPU takes in a few transfers.

use burn::tensor::{Device, Tensor};
use ridgeprint::network::compact::{CellFeatures, Network};
use ridgeprint::network::tensor;

use super::capture::{WINDOW_SIDE, Window};
use super::cell_loss::CellTargets;
use super::distillation::distillation_losses;
use super::embedding_loss::EmbeddingTargets;
use super::group::{GROUP_FINGERS, GROUP_IMAGES, Group};
use super::map_loss::MapTargets;
use super::mask_loss::MaskTargets;
use super::pose_loss::PoseTargets;
use crate::random::Random;
use crate::training::task::Losses;

/// Which of the targets that not every run or step has are wanted.
#[derive(Clone, Copy)]
pub struct Targets {
    pub pose: bool,
    /// Whether the aligner sees two fingers side by side.
    pub crowded: bool,
    pub map: bool,
    pub refined: bool,
}

/// Square images of one size.
pub struct Images {
    pub values: Vec<f32>,
    pub side: usize,
}

impl Images {
    /// `[images, side, side, 1]`.
    pub fn tensor(self, device: &Device) -> Tensor<4> {
        let count = self.values.len() / self.side.pow(2);
        tensor(self.values, [count, self.side, self.side, 1], device)
    }
}

pub struct Batch {
    pub fingers: usize,
    /// For each group, its fingers' first captures and then their second; after them, all the non-prints.
    pub windows: Images,
    pub embedding: EmbeddingTargets,
    cells: CellTargets,
    masks: MaskTargets,
    map: Option<MapTargets>,
    pose: Option<PoseTargets>,
}

impl Batch {
    pub fn new(groups: &[&Group], targets: Targets, random: &mut Random) -> Self {
        let mut windows = Vec::new();
        for Group { fingers, .. } in groups {
            // A real finger laid at another angle is another finger still.
            let angles: Vec<f32> =
                fingers.iter().map(|finger| if finger.is_real { random.normal(0.2) } else { 0.0 }).collect();
            for side in 0..2 {
                let captures = fingers.iter().map(|finger| &finger.captures[side]).zip(&angles);
                windows.extend(captures.map(|(capture, &radians)| Window::draw(capture, radians, random)));
            }
        }
        let images = groups.len() * GROUP_IMAGES;
        let mut values = Vec::with_capacity(images * WINDOW_SIDE.pow(2));
        windows.iter().for_each(|window| values.extend(window.pixels().values));
        for non_print in groups.iter().flat_map(|group| &group.non_prints) {
            // A window's sampler softens a picture by an amount that depends on where it lands.
            let soft = random.between(0.0, 0.15);
            values.extend(non_print.view(0.0, random).input.filtered(&[soft, 1.0 - 2.0 * soft, soft]).values);
        }
        let (cells, overlaps) = CellTargets::new(&windows, random);
        let families: Vec<u64> =
            groups.iter().flat_map(|group| &group.fingers).map(|finger| finger.family).collect();
        Self {
            fingers: groups.len() * GROUP_FINGERS,
            windows: Images { values, side: WINDOW_SIDE },
            embedding: EmbeddingTargets::new(&families, &overlaps),
            cells,
            masks: MaskTargets::new(&windows, images),
            map: targets.map.then(|| MapTargets::new(&windows, targets.refined)),
            pose: targets.pose.then(|| PoseTargets::new(&windows, targets.crowded)),
        }
    }

    pub fn losses(self, network: &Network, teacher: Option<&Network>, device: &Device) -> Losses {
        let (windows, prints) = (self.windows.tensor(device), 2 * self.fingers);
        let all = network.trunk.forward(windows.clone());
        let (mut losses, on_finger) = self.masks.losses(&all, device);

        let features = first_images(all, prints);
        let embeddings = network.embedder.forward(&features);
        losses.extend(self.cells.losses(&features, device));
        losses.push(("embedding", self.embedding.loss(embeddings.clone(), device)));
        losses.extend(self.map.map(|targets| ("minutiae", targets.loss(features.map.clone(), device))));
        if let Some((targets, aligner)) = self.pose.zip(network.aligner.as_ref()) {
            losses.extend(targets.losses(aligner, device));
        }
        if let Some(teacher) = teacher {
            let windows = windows.without_autodiff().narrow(0, 0, prints);
            losses.extend(distillation_losses(
                teacher,
                windows,
                (features.descriptors, embeddings),
                on_finger,
            ));
        }
        losses
    }
}

fn first_images(all: CellFeatures, count: usize) -> CellFeatures {
    let first = |values: Tensor<3>| values.narrow(0, 0, count);
    CellFeatures {
        descriptors: first(all.descriptors),
        mask: first(all.mask),
        reliability: first(all.reliability),
        detector: all.detector,
        map: all.map.narrow(0, 0, count),
        branches: all.branches.map(first),
    }
}
