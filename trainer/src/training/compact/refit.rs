//! Solving for the embedder's projections, with all else held still. After a short run this does far
//! better than descent has had time to.

use std::collections::BTreeMap;

use anyhow::Result;
use burn::tensor::Device;
use rayon::prelude::*;
use ridgeprint::network::compact::Network;
use ridgeprint::network::{Parameters, Weights};
use ridgeprint::template::EMBEDDING_LEN;

use super::batch::Batch;
use super::discriminant::{Projection, Scatter};
use crate::progress;
use crate::training::host;
use crate::training::task::Batches;

/// Fingers that are fitted to when time has run out.
const HURRIED_FINGERS: u64 = 64;
const BRANCHES: [&str; 2] = ["embedder.texture", "embedder.minutiae"];

/// The weights of `network` with projections that are fitted to so many `fingers` of the `batches`;
/// `None` if its features overflow.
pub fn projections(
    network: Network,
    mut batches: Batches<Batch>,
    (fingers, anchors): (u64, usize),
    device: &Device,
    in_time: &dyn Fn() -> bool,
) -> Result<Option<Weights>> {
    let bar = progress::bar(fingers, 0, "fingers for the embedding");
    let mut scatters = BRANCHES.map(|_| Scatter::new(anchors));
    while bar.position() < if in_time() { fingers } else { fingers.min(HURRIED_FINGERS) } {
        let Some(batch) = batches.next().transpose()? else { break };
        let pooled = network.embedder.pooled(&network.trunk.forward(batch.windows.tensor(device))).map(host);
        let pairs: Vec<[usize; 2]> = batch.embedding.overlapping_pairs().collect();
        scatters.par_iter_mut().zip(&pooled).for_each(|(scatter, pooled)| {
            let rows = |pair: &[usize; 2]| pair.map(|window| &pooled[window * anchors..][..anchors]);
            scatter.add(&pairs.iter().map(rows).collect::<Vec<_>>());
        });
        bar.inc(batch.fingers as u64);
    }
    let solved =
        scatters.par_iter().map(|scatter| scatter.solve(EMBEDDING_LEN / 2)).collect::<Option<Vec<_>>>();
    let Some(solved) = solved else { return Ok(None) };
    let mut named = BTreeMap::new();
    for (branch, Projection { weight, bias }) in BRANCHES.iter().zip(solved) {
        named
            .extend([(format!("{branch}.project.weight"), weight), (format!("{branch}.project.bias"), bias)]);
    }
    Ok(Some(network.with_weights(|path, _| named.remove(path)).weights()))
}
