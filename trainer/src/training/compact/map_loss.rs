//! Teaching the minutiae map.

use burn::tensor::{Device, Tensor};
use ridgeprint::minutiae::{MAP_CHANNELS, MapLayout, REFINED_CHANNELS};
use ridgeprint::network::tensor;

use super::capture::{WINDOW_SIDE, Window};

/// The summed squared error of a window's map that costs 1.
const UNIT_ERROR: f32 = 100.0;
/// What each refining channel's error counts for at the top of a spot: the offset, the direction, the ending.
const REFINEMENT_WEIGHTS: [f32; REFINED_CHANNELS - MAP_CHANNELS] = [2.0, 2.0, 1.0, 1.0, 0.25];

pub struct MapTargets {
    maps: Vec<f32>,
    /// Of each window; zero where it has no labels.
    weights: Vec<f32>,
}

fn layout() -> MapLayout {
    MapLayout::compact(WINDOW_SIDE, WINDOW_SIDE)
}

impl MapTargets {
    pub fn new(windows: &[Window], refined: bool) -> Self {
        let (mut maps, mut weights) = (Vec::new(), Vec::new());
        for window in windows {
            let labels = window.minutiae();
            weights.push(f32::from(labels.is_some()));
            let (minutiae, endings) = labels.unwrap_or_default();
            maps.extend(if refined {
                layout().encode_refined(&minutiae, &endings)
            } else {
                layout().encode(&minutiae)
            });
        }
        let total = weights.iter().sum::<f32>().max(1.0) * UNIT_ERROR;
        Self { maps, weights: weights.iter().map(|weight| weight / total).collect() }
    }

    pub fn loss(self, maps: Tensor<4>, device: &Device) -> Tensor<1> {
        let shape @ [images, _, _, channels] = maps.dims();
        let targets = tensor(self.maps, shape, device);
        // The refining channels mean something only beside a minutia.
        let spots = (targets.clone().narrow(3, 0, MAP_CHANNELS).sum_dim(3) / layout().peak_heat())
            .clamp_max(1.0)
            .square();
        let per_channel = |of_direction: f32, of_refinement: [f32; REFINED_CHANNELS - MAP_CHANNELS]| {
            let values = [of_direction; MAP_CHANNELS].into_iter().chain(of_refinement).take(channels);
            tensor(values.collect(), [1, 1, 1, channels], device)
        };
        let weights = spots * per_channel(0.0, REFINEMENT_WEIGHTS) + per_channel(1.0, Default::default());
        let errors = ((maps - targets).square() * weights)
            .sum_dim(1)
            .reshape([images, shape[2] * channels])
            .sum_dim(1);
        (errors * tensor(self.weights, [images, 1], device)).sum()
    }
}
