//! A channels-last convolution on plain slices, one image at a time so that it
//! stays in cache.

use super::product::{Gathered, Strided, add_product};
use crate::network::ConvConfig;

/// Where each patch and each of its taps lie in a padded image.
#[derive(Clone, Debug)]
pub struct Convolution {
    pub config: ConvConfig,
    pub input_shape: [usize; 4],
    pub output_shape: [usize; 4],
    pub patches: Vec<u32>,
    pub taps: Vec<u32>,
    pub output_rows: Vec<u32>,
}

/// The offsets of `count` rows that are `stride` apart.
pub fn offsets(count: usize, stride: usize) -> Vec<u32> {
    (0..count).map(|row| (row * stride) as u32).collect()
}

impl Convolution {
    pub fn new(config: ConvConfig, input_shape: [usize; 4]) -> Self {
        let ConvConfig { size, padding, stride, inputs, outputs, .. } = config;
        let [_, _, width, channels] = input_shape;
        assert_eq!(channels, inputs, "a layer was given the wrong number of channels");
        let output_shape @ [_, down, across, _] = config.output_shape(input_shape);
        let row = (width + 2 * padding[1]) * inputs;
        let grid = |rows: usize, row_step: usize, columns: usize, step: usize| {
            let mut grid = Vec::with_capacity(rows * columns);
            for y in 0..rows {
                grid.extend((0..columns).map(|x| (y * row_step + x * step) as u32));
            }
            grid
        };
        Self {
            config,
            input_shape,
            output_shape,
            patches: grid(down, stride * row, across, stride * inputs),
            taps: grid(size[0], row, size[1] * inputs, 1),
            output_rows: offsets(down * across, outputs),
        }
    }

    pub fn input_len(&self) -> usize {
        self.input_shape[1..].iter().product()
    }

    pub fn output_len(&self) -> usize {
        self.output_shape[1..].iter().product()
    }

    /// The length of a row of the input, and of the padded input.
    pub fn row_lens(&self) -> (usize, usize) {
        let [_, _, width, channels] = self.input_shape;
        (width * channels, (width + 2 * self.config.padding[1]) * channels)
    }

    /// A padded image of zeros.
    pub fn padded(&self) -> Vec<f32> {
        vec![0.0; (self.input_shape[1] + 2 * self.config.padding[0]) * self.row_lens().1]
    }

    /// The rows of the image inside its padding.
    pub fn interior<'a>(&self, padded: &'a mut [f32]) -> impl Iterator<Item = &'a mut [f32]> {
        let (row, padded_row) = self.row_lens();
        let (top, left) = (self.config.padding[0], self.config.padding[1] * self.config.inputs);
        let rows = padded.chunks_exact_mut(padded_row).skip(top).take(self.input_shape[1]);
        rows.map(move |padded| &mut padded[left..left + row])
    }

    pub fn pad(&self, image: &[f32], padded: &mut [f32]) {
        for (to, from) in self.interior(padded).zip(image.chunks_exact(self.row_lens().0)) {
            to.copy_from_slice(from);
        }
    }

    /// `input * weight + bias + skip`, rectified if the filter says so.
    pub fn forward(&self, [input, weight, bias]: [&[f32]; 3], skip: Option<&[f32]>) -> Vec<f32> {
        let (outputs, len) = (self.config.outputs, self.output_len());
        let weight = Strided { values: weight, stride: outputs, width: outputs };
        let mut padded = self.padded();
        let mut result = Vec::with_capacity(self.output_shape[0] * len);
        for image in input.chunks_exact(self.input_len()) {
            let start = result.len();
            match skip {
                Some(skip) => skip[start..start + len]
                    .chunks_exact(outputs)
                    .for_each(|pixel| result.extend(pixel.iter().zip(bias).map(|(a, b)| a + b))),
                None => self.patches.iter().for_each(|_| result.extend_from_slice(bias)),
            }
            self.pad(image, &mut padded);
            let patches = Gathered { values: &padded, rows: &self.patches, columns: &self.taps };
            add_product(patches, weight, &mut result[start..], &self.output_rows);
            if self.config.rectified {
                result[start..].iter_mut().for_each(|value| *value = if *value < 0.0 { 0.0 } else { *value });
            }
        }
        result
    }
}
