//! The minutiae map: a heat map with a channel for each of six directions.

use std::f32::consts::TAU;

use super::{MAP_PER_CELL, Minutia, MinutiaKind};
use crate::geometry::{Point, wrap_radians};
use crate::image::Plane;
use crate::template::CELL_STRIDE;

/// Directions that the map tells apart.
pub const MAP_CHANNELS: usize = 6;
/// The channels of a refined map. After the directions' come, for the nearest minutia, the offset to
/// it in map pixels, the cosine and sine of its direction, and 1 for an ending or −1 for a bifurcation.
pub const REFINED_CHANNELS: usize = MAP_CHANNELS + 5;

/// Peaks lower than this share of a perfect one are not minutiae.
const LOWEST_PEAK: f32 = 0.25;

/// How a map, stored as `[height, width, channels]`, lies over an image.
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
            libm::expf(-wrap_radians(radians - channel_radians(channel)).abs() / spread)
        })
    }

    /// The index of each pixel that a minutia's spot reaches, its offset to the minutia, and the
    /// spot's height there.
    fn spot(&self, minutia: &Minutia) -> impl Iterator<Item = (usize, Point, f32)> {
        let centre = (minutia.position - Point::new(self.origin, self.origin)) * self.stride.recip();
        let reach = 4.0 * self.sigma;
        let near =
            move |at: f32, len: usize| (at - reach).ceil() as usize..((at + reach + 1.0) as usize).min(len);
        near(centre.y, self.height).flat_map(move |y| {
            near(centre.x, self.width).map(move |x| {
                let offset = centre - Point::new(x as f32, y as f32);
                (
                    y * self.width + x,
                    offset,
                    libm::expf(-offset.dot(offset) / (2.0 * self.sigma * self.sigma)),
                )
            })
        })
    }

    /// Draws `minutiae`, given in image pixels.
    pub fn encode(&self, minutiae: &[Minutia]) -> Vec<f32> {
        self.draw::<MAP_CHANNELS>(minutiae).into_flattened()
    }

    /// The same with [`REFINED_CHANNELS`]. `endings` has the last of them for each minutia.
    pub fn encode_refined(&self, minutiae: &[Minutia], endings: &[f32]) -> Vec<f32> {
        let mut map = self.draw::<REFINED_CHANNELS>(minutiae);
        let mut highest = vec![0.0; map.len()];
        for (minutia, &ending) in minutiae.iter().zip(endings) {
            let direction = Point::towards(minutia.radians);
            for (pixel, offset, height) in self.spot(minutia) {
                if height > highest[pixel] {
                    highest[pixel] = height;
                    map[pixel][MAP_CHANNELS..].copy_from_slice(&[
                        offset.x,
                        offset.y,
                        direction.x,
                        direction.y,
                        ending,
                    ]);
                }
            }
        }
        map.into_flattened()
    }

    fn draw<const CHANNELS: usize>(&self, minutiae: &[Minutia]) -> Vec<[f32; CHANNELS]> {
        let mut map = vec![[0.0; CHANNELS]; self.width * self.height];
        for minutia in minutiae {
            let weights = self.direction_weights(minutia.radians);
            for (pixel, _, height) in self.spot(minutia) {
                map[pixel].iter_mut().zip(weights).for_each(|(value, weight)| *value += height * weight);
            }
        }
        map
    }

    /// The sum of the directions' channels at the top of a minutia's spot.
    pub fn peak_heat(&self) -> f32 {
        self.direction_weights(0.0).iter().sum()
    }

    /// Finds the minutiae in `map`, plain or refined, in image pixels, the surest first.
    pub fn decode(&self, map: &[f32]) -> Vec<Minutia> {
        let pixels: Vec<&[f32]> = map.chunks_exact(map.len() / (self.width * self.height)).collect();
        let perfect = self.peak_heat();
        let values = pixels.iter().map(|pixel| pixel[..MAP_CHANNELS].iter().sum::<f32>() / perfect).collect();
        let heat = Plane { width: self.width, height: self.height, values };
        let mut minutiae: Vec<Minutia> = (0..pixels.len())
            .filter(|&index| heat.values[index] >= LOWEST_PEAK && is_peak(&heat, index))
            .map(|index| {
                let peak = Point::in_grid(index, self.width);
                let (offset, direction) = match pixels[index][MAP_CHANNELS..] {
                    [x, y, cos, sin, _] => {
                        (Point::new(x.clamp(-1.0, 1.0), y.clamp(-1.0, 1.0)), Point::new(cos, sin))
                    }
                    _ => (summit(&heat, peak), mean_direction(pixels[index])),
                };
                Minutia {
                    position: (peak + offset) * self.stride + Point::new(self.origin, self.origin),
                    radians: direction.radians(),
                    confidence: heat.values[index].min(1.0),
                    kind: match pixels[index][MAP_CHANNELS..] {
                        [.., ending] if ending > 0.0 => MinutiaKind::Ending,
                        [_, ..] => MinutiaKind::Bifurcation,
                        [] => MinutiaKind::Other,
                    },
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

/// The offset from `peak` to the top of the Gaussian through it and its neighbours.
fn summit(heat: &Plane, peak: Point) -> Point {
    let along = |step: Point| {
        let [before, top, after] =
            [peak - step, peak, peak + step].map(|at| libm::logf(heat.at(at).max(0.02)));
        (0.5 * (after - before) / (2.0 * top - before - after).max(1e-3)).clamp(-0.5, 0.5)
    };
    Point::new(along(Point::new(1.0, 0.0)), along(Point::new(0.0, 1.0)))
}

fn mean_direction(channels: &[f32]) -> Point {
    let pulls =
        channels.iter().enumerate().map(|(channel, &value)| Point::towards(channel_radians(channel)) * value);
    pulls.fold(Point::default(), |sum, pull| sum + pull)
}
