//! Decoded pixels.

use image::DynamicImage;
use ridgeprint_core::Dpi;

/// An image of 8-bit samples, row by row from the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raster {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// 1 for grey, 2 with alpha, 3 for red, green and blue, and 4 for those with alpha.
    pub channels: usize,
    /// Each pixel's channels in turn.
    pub samples: Vec<u8>,
    /// The resolution that the file states, if a reader could have it.
    pub dpi: Option<Dpi>,
}

impl Raster {
    pub(crate) fn grey(width: usize, height: usize, samples: Vec<u8>) -> Self {
        Self { width, height, channels: 1, samples, dpi: None }
    }

    /// Of a `picture` that a decoder gave.
    pub(crate) fn of(picture: DynamicImage) -> Self {
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        let channels = picture.color().channel_count().into();
        let samples = match (picture.as_flat_samples_u16(), picture.as_flat_samples_f32()) {
            (Some(deep), _) => narrowed(deep.samples, channels),
            (_, Some(real)) => real.samples.iter().map(|sample| (sample * 255.0 + 0.5) as u8).collect(),
            _ => picture.into_bytes(),
        };
        Self { width, height, channels, samples, dpi: None }
    }

    /// The luma of the picture laid on white paper.
    pub fn luma(&self) -> Vec<u8> {
        let luma = |red: u8, green: u8, blue: u8| {
            ((2126 * u32::from(red) + 7152 * u32::from(green) + 722 * u32::from(blue) + 5000) / 10_000) as u8
        };
        let on_paper =
            |grey: u8, alpha: u8| 255 - ((u32::from(255 - grey) * u32::from(alpha) + 127) / 255) as u8;
        let samples = &self.samples;
        match self.channels {
            2 => samples.as_chunks().0.iter().map(|&[grey, alpha]| on_paper(grey, alpha)).collect(),
            3 => samples.as_chunks().0.iter().map(|&[r, g, b]| luma(r, g, b)).collect(),
            4 => {
                samples.as_chunks().0.iter().map(|&[r, g, b, alpha]| on_paper(luma(r, g, b), alpha)).collect()
            }
            _ => samples.clone(),
        }
    }
}

/// 16-bit samples as 8-bit ones. Readers store 10, 12 or 14 bits in the low end of 16.
pub fn narrowed(samples: &[u16], channels: usize) -> Vec<u8> {
    let colours = if channels.is_multiple_of(2) { channels - 1 } else { channels };
    let brightest = samples.chunks_exact(channels).flat_map(|pixel| &pixel[..colours]).max().unwrap_or(&0);
    let bits = (u16::BITS - brightest.leading_zeros()).next_multiple_of(2).max(8);
    let steps =
        (0..channels).map(|channel| 255.0 / ((1u32 << if channel < colours { bits } else { 16 }) - 1) as f32);
    let mut narrow = Vec::with_capacity(samples.len());
    narrow.extend(
        samples.iter().zip(steps.cycle()).map(|(&sample, step)| (f32::from(sample) * step + 0.5) as u8),
    );
    narrow
}
