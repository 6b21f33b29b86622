//! The minutiae map: a heat map with a channel for each of six directions.

use std::f32::consts::TAU;

use super::{MAP_PER_CELL, Minutia};
use crate::geometry::{Point, wrap_radians};
use crate::image::Plane;
use crate::template::CELL_STRIDE;

/// Directions that the map tells apart.
pub const MAP_CHANNELS: usize = 6;

/// Peaks lower than this share of a perfect one are not minutiae.
const LOWEST_PEAK: f32 = 0.25;

/// How a map, stored as `[height, width, MAP_CHANNELS]`, lies over an image.
#[derive(Clone, Copy, Debug)]
pub struct MapLayout {
    /// Map pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Image pixels between map pixels.
    pub stride: f32,
    /// The image coordinate, on both axes, of the map's first pixel.
    pub origin: f32,
    /// The spread of a minutia's spot, in map pixels.
    pub sigma: f32,
    /// The σ of the paper's direction term, `exp(−|Δθ| / 2σ²)`.
    pub direction_sigma: f32,
}

fn channel_radians(channel: usize) -> f32 {
    channel as f32 * TAU / MAP_CHANNELS as f32
}

impl MapLayout {
    /// The map that the `compact` network draws for an input of this size.
    pub fn compact(width: usize, height: usize) -> Self {
        let stride = (CELL_STRIDE / MAP_PER_CELL) as f32;
        let side = |pixels: usize| pixels.div_ceil(CELL_STRIDE) * MAP_PER_CELL;
        Self {
            width: side(width),
            height: side(height),
            stride,
            origin: -stride / 2.0,
            sigma: 0.8,
            direction_sigma: 0.65,
        }
    }

    fn direction_weights(&self, radians: f32) -> [f32; MAP_CHANNELS] {
        let spread = 2.0 * self.direction_sigma.powi(2);
        std::array::from_fn(|channel| {
            (-wrap_radians(radians - channel_radians(channel)).abs() / spread).exp()
        })
    }

    /// Draws `minutiae`, given in image pixels.
    pub fn encode(&self, minutiae: &[Minutia]) -> Vec<f32> {
        let mut map = vec![0.0; self.width * self.height * MAP_CHANNELS];
        let reach = 4.0 * self.sigma;
        let near = |at: f32, len: usize| (at - reach).ceil() as usize..((at + reach + 1.0) as usize).min(len);
        for minutia in minutiae {
            let centre = (minutia.position - Point::new(self.origin, self.origin)) * self.stride.recip();
            let weights = self.direction_weights(minutia.radians);
            for y in near(centre.y, self.height) {
                for x in near(centre.x, self.width) {
                    let offset = Point::new(x as f32, y as f32) - centre;
                    let spot = (-offset.dot(offset) / (2.0 * self.sigma * self.sigma)).exp();
                    let pixel = &mut map[(y * self.width + x) * MAP_CHANNELS..];
                    pixel.iter_mut().zip(weights).for_each(|(value, weight)| *value += spot * weight);
                }
            }
        }
        map
    }

    /// Finds the minutiae in `map`, in image pixels, the surest first.
    pub fn decode(&self, map: &[f32]) -> Vec<Minutia> {
        let (pixels, _) = map.as_chunks::<MAP_CHANNELS>();
        let perfect: f32 = self.direction_weights(0.0).iter().sum();
        let values = pixels.iter().map(|pixel| pixel.iter().sum::<f32>() / perfect).collect();
        let heat = Plane { width: self.width, height: self.height, values };
        let mut minutiae: Vec<Minutia> = (0..pixels.len())
            .filter(|&index| heat.values[index] >= LOWEST_PEAK && is_peak(&heat, index))
            .map(|index| {
                let peak = Point::in_grid(index, self.width);
                let offset = Point::new(
                    summit(&heat, peak, Point::new(1.0, 0.0)),
                    summit(&heat, peak, Point::new(0.0, 1.0)),
                );
                let pulls = pixels[index].iter().enumerate();
                let direction = pulls.fold(Point::default(), |sum, (channel, &value)| {
                    sum + Point::towards(channel_radians(channel)) * value
                });
                Minutia {
                    position: (peak + offset) * self.stride + Point::new(self.origin, self.origin),
                    radians: direction.radians(),
                    confidence: heat.values[index].min(1.0),
                }
            })
            .collect();
        minutiae.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        minutiae
    }
}

/// Whether no neighbour is higher. Of two equal neighbours, the later one is the peak.
fn is_peak(heat: &Plane, index: usize) -> bool {
    let around = |at: usize, len: usize| at.saturating_sub(1)..(at + 2).min(len);
    around(index / heat.width, heat.height)
        .flat_map(|y| around(index % heat.width, heat.width).map(move |x| y * heat.width + x))
        .all(|other| (heat.values[other], other) <= (heat.values[index], index))
}

/// How far along `step` from `peak` lies the top of the Gaussian through it and its neighbours.
fn summit(heat: &Plane, peak: Point, step: Point) -> f32 {
    let [before, top, after] = [peak - step, peak, peak + step].map(|at| heat.at(at).max(0.02).ln());
    (0.5 * (after - before) / (2.0 * top - before - after).max(1e-3)).clamp(-0.5, 0.5)
}
