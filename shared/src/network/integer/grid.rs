//! What passes between layers.

use crate::image::Plane;

/// Channels are padded with zeros to a multiple of this, the widest vector of any processor.
pub const VECTOR: usize = 16;

/// One image's features, channels-last.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Values to a pixel. A layer's output has zeros after its own, to fill whole vectors.
    pub channels: usize,
    /// `width × height × channels` values.
    pub values: Vec<f32>,
}

impl Grid {
    /// A single row of `pixels` that each have so many `channels`.
    pub fn row<'a>(channels: usize, pixels: impl Iterator<Item = &'a [f32]>) -> Self {
        let (channels, mut values) = (channels.next_multiple_of(VECTOR), Vec::new());
        for pixel in pixels {
            values.extend_from_slice(pixel);
            values.resize(values.len().next_multiple_of(channels), 0.0);
        }
        Self { width: values.len() / channels, height: 1, channels, values }
    }

    /// The channels of pixel `index`, counted row by row.
    pub fn pixel(&self, index: usize) -> &[f32] {
        &self.values[index * self.channels..][..self.channels]
    }

    /// The channels of each pixel, row by row.
    pub fn pixels(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.channels)
    }
}

impl From<Plane> for Grid {
    fn from(Plane { width, height, values }: Plane) -> Self {
        Self { width, height, channels: 1, values }
    }
}
