//! Fitting the embedder to whole prints, as the finished aligner and trunk describe them.
//!
//! This is solved, not descended: `docs/training.md` has the measurements behind that.

use std::collections::BTreeMap;

use anyhow::Result;
use burn::tensor::Device;
use rayon::prelude::*;
use ridgeprint::extraction::{Window, locate};
use ridgeprint::network::Parameters;
use ridgeprint::network::compact::{Branch, CellFeatures, DESCRIPTOR_LEN, Network};
use ridgeprint::template::EMBEDDING_LEN;

use super::discriminant::{Projection, Scatter};
use super::pool::RealFinger;
use super::pose_task::whole_print;
use super::subjects::Subject;
use crate::random::Random;
use crate::training::host;

/// Fingers described between looks at the clock.
const ROUND_FINGERS: u64 = 128;
/// One finger in this many is a real one.
const REAL_EVERY: u64 = 3;
/// A cell resembles an anchor by how far their cosine exceeds this.
const RESEMBLANCE_ONSET: f32 = 0.41;
const BRANCHES: [&str; 2] = ["embedder.texture", "embedder.minutiae"];

fn branches(network: &Network) -> [&Branch; 2] {
    [&network.embedder.texture, &network.embedder.minutiae]
}

/// The prints to fit to.
pub struct Fitting<'a> {
    pub real: &'a [RealFinger],
    pub device: &'a Device,
    pub seed: u64,
    pub anchors: usize,
    pub fingers: u64,
}

impl Fitting<'_> {
    /// `network` with a new embedder. After each round, `go_on` is told the fingers done so far.
    pub fn fit(&self, network: Network, go_on: impl Fn(u64) -> bool) -> Result<Network> {
        let anchors = self.draw_anchors(&network);
        let network = with_layers(network, "anchors", anchors);
        let mut scatters = BRANCHES.map(|_| Scatter::new(self.anchors));
        for start in (0..self.fingers).step_by(ROUND_FINGERS as usize) {
            let end = self.fingers.min(start + ROUND_FINGERS);
            let pooled = |cells: CellFeatures| branches(&network).map(|branch| host(branch.pooled(&cells)));
            let fingers: Vec<_> = (start..end)
                .into_par_iter()
                .map(|index| self.describe(index, &network).map(pooled))
                .collect();
            scatters.par_iter_mut().enumerate().for_each(|(branch, scatter)| {
                scatter
                    .add(&fingers.iter().map(|[a, b]| [&a[branch][..], &b[branch][..]]).collect::<Vec<_>>());
            });
            if !go_on(end) {
                break;
            }
        }
        let [texture, minutiae] = scatters.each_ref().map(|scatter| || scatter.solve(EMBEDDING_LEN / 2));
        let (texture, minutiae) = rayon::join(texture, minutiae);
        Ok(with_layers(network, "project", [texture?, minutiae?]))
    }

    /// Two prints of a new finger.
    fn describe(&self, index: u64, network: &Network) -> [CellFeatures; 2] {
        let random = &mut Random::keyed(&[self.seed, index]);
        let subject = match index % REAL_EVERY {
            0 => Subject::real(self.real, random),
            _ => Subject::twins(self.real, 1, random).remove(0),
        };
        subject.skins().map(|skin| {
            let (view, _) = whole_print(skin, subject.shape, random.normal(0.25), random);
            let upright = Window::upright([view.input.width, view.input.height]);
            let input = view.input.into_tensor(self.device);
            let windows =
                pollster::block_on(locate(network.aligner.as_ref(), input.clone())).unwrap_or_default();
            network.trunk.forward(windows.first().unwrap_or(&upright).cut(input))
        })
    }

    /// For each branch, cells drawn as often as the square of what they count for in it.
    fn draw_anchors(&self, network: &Network) -> [Projection; 2] {
        let prints = self.fingers.clamp(1, self.anchors as u64 / 2);
        let draw = |index: u64| {
            // These fingers come after the ones fitted to, so that no print meets its own cells.
            let [cells, _] = self.describe(self.fingers + index, network);
            let (descriptors, mut random) =
                (host(cells.descriptors.clone()), Random::keyed(&[self.seed, index, 0, 0]));
            branches(network).map(|branch| {
                let odds = host(branch.weights(&cells).square());
                let cell =
                    |_| descriptors[random.weighted(&odds) * DESCRIPTOR_LEN..][..DESCRIPTOR_LEN].to_vec();
                (0..self.anchors.div_ceil(prints as usize)).map(cell).collect::<Vec<_>>()
            })
        };
        let drawn: Vec<_> = (0..prints).into_par_iter().map(draw).collect();
        [0, 1].map(|branch| {
            let anchors: Vec<_> = drawn.iter().flat_map(|print| &print[branch]).take(self.anchors).collect();
            let weight =
                (0..DESCRIPTOR_LEN).flat_map(|row| anchors.iter().map(move |anchor| anchor[row])).collect();
            Projection { weight, bias: vec![-RESEMBLANCE_ONSET; self.anchors] }
        })
    }
}

/// Replaces the `layer` of that name in each branch.
fn with_layers(network: Network, layer: &str, values: [Projection; 2]) -> Network {
    let mut named = BTreeMap::new();
    for (branch, Projection { weight, bias }) in BRANCHES.iter().zip(values) {
        named
            .extend([(format!("{branch}.{layer}.weight"), weight), (format!("{branch}.{layer}.bias"), bias)]);
    }
    network.with_weights(|path, _| named.remove(path))
}
