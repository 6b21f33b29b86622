//! Teaching the embedder, on whole prints as the finished aligner and trunk describe them.
//!
//! Describing a print costs far more than pooling it, so each is kept and used several times.

use std::collections::VecDeque;

use burn::tensor::{Device, Tensor};
use ridgeprint::extraction::locate;
use ridgeprint::network::{Embedder, Network, PlacedCells, tensor};

use super::corpus::Corpus;
use super::host;
use super::losses::{Losses, contrastive};
use super::pose_task::whole_print;
use super::subjects::Subject;
use super::view::View;
use crate::random::Random;

const POOL_FINGERS: usize = 3000;
const BATCH_FINGERS: usize = 56;
/// Neighbouring cells say much the same, so a print is pooled from a sample of them.
const SAMPLED_CELLS: usize = 112;
const TEMPERATURE: f32 = 0.07;
const MARGIN: f32 = 0.15;

/// The four parts of [`PlacedCells`] for one print, on the host.
struct Print {
    parts: [Vec<f32>; 4],
    on_finger: Vec<usize>,
}

impl Print {
    fn describe(view: View, network: &Network, device: &Device) -> Option<Self> {
        let input = view.input.into_tensor(device);
        let window = *pollster::block_on(locate(&network.aligner, input.clone())).ok()?.first()?;
        let features = network.trunk.forward(window.cut(input));
        let mask = host(features.mask.clone());
        let on_finger: Vec<usize> = (0..mask.len()).filter(|&cell| mask[cell] > 0.0).collect();
        let PlacedCells { texture, descriptors, places, weights } = features.placed(window.places(device));
        (!on_finger.is_empty())
            .then(|| Self { parts: [texture, descriptors, places, weights].map(host), on_finger })
    }
}

pub struct Finger {
    real: Option<usize>,
    prints: [Print; 2],
}

/// Two prints each of a few new fingers.
pub fn describe_fingers(
    corpus: &Corpus,
    network: &Network,
    device: &Device,
    random: &mut Random,
) -> Vec<Finger> {
    let mut subjects = Subject::twins(corpus, 1 + random.below(2), random);
    subjects.push(Subject::real(corpus, random));
    let finger = |subject: Subject| {
        let [a, b] = subject.skins().map(|skin| {
            Print::describe(whole_print(skin, subject.shape, random.normal(0.25), random).0, network, device)
        });
        Some(Finger { real: subject.real, prints: [a?, b?] })
    };
    subjects.into_iter().filter_map(finger).collect()
}

/// The fingers described most lately.
#[derive(Default)]
pub struct Pool(VecDeque<Finger>);

impl Pool {
    pub fn extend(&mut self, fingers: impl IntoIterator<Item = Finger>) {
        self.0.extend(fingers);
        self.0.drain(..self.0.len().saturating_sub(POOL_FINGERS));
    }

    /// Nothing while there are too few fingers to tell apart.
    pub fn losses(&self, embedder: &Embedder, device: &Device, random: &mut Random) -> Losses {
        if self.0.len() < 2 {
            return Vec::new();
        }
        // Twins lie side by side, so drawing neighbours keeps some of them together.
        let starts = random.some_of((0..self.0.len() - 1).step_by(2).collect(), BATCH_FINGERS / 2);
        let fingers: Vec<&Finger> = starts.iter().flat_map(|&start| self.0.range(start..start + 2)).collect();
        let count = fingers.len();

        let mut parts: [Vec<f32>; 4] = Default::default();
        for print in (0..2).flat_map(|side| fingers.iter().map(move |finger| &finger.prints[side])) {
            let cells = random.some_of(print.on_finger.clone(), SAMPLED_CELLS);
            for (batch, part) in parts.iter_mut().zip(&print.parts) {
                let width = part.len() / print.parts[3].len();
                cells
                    .iter()
                    .cycle()
                    .take(SAMPLED_CELLS)
                    .for_each(|cell| batch.extend(&part[cell * width..][..width]));
            }
        }
        let [texture, descriptors, places, weights] = parts.map(|values| {
            let width = values.len() / (2 * count * SAMPLED_CELLS);
            tensor(values, [2 * count, SAMPLED_CELLS, width], device)
        });
        let embeddings = embedder.forward(PlacedCells { texture, descriptors, places, weights });

        let mates = Tensor::cat(
            vec![embeddings.clone().narrow(0, count, count), embeddings.clone().narrow(0, 0, count)],
            0,
        );
        let same =
            |a: usize, b: usize| a == b || fingers[a].real.is_some() && fingers[a].real == fingers[b].real;
        let rivals =
            (0..4 * count * count).map(|pair| f32::from(!same(pair / (2 * count) % count, pair % count)));
        let rivals = tensor(rivals.collect(), [2 * count; 2], device);
        let positive = (embeddings.clone() * mates).sum_dim(1) - MARGIN;
        let cosines = embeddings.clone().matmul(embeddings.transpose());
        vec![("embedding", contrastive(positive, cosines, rivals, TEMPERATURE).mean())]
    }
}
