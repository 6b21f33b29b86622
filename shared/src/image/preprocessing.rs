//! From a scan to the network's input: one resolution, and the same contrast everywhere.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use serde::{Deserialize, Serialize};

use super::{Image, Plane};
use crate::geometry::Point;

/// How a model expects its input to be prepared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preprocessing {
    /// The resolution that the network sees.
    pub dpi: f32,
    /// The radius of the local mean that is subtracted, in pixels at that resolution. With 0,
    /// nothing is evened out: white becomes 0 and black −2.
    pub mean_radius: usize,
    /// The radius of the local deviation that is divided out.
    pub deviation_radius: usize,
    /// Added to the deviation, with pixels in 0..1, so that a blank area stays blank.
    pub deviation_floor: f32,
}

impl Preprocessing {
    /// What the `compact` preset is trained with.
    pub const COMPACT: Self = Self { dpi: 250.0, mean_radius: 4, deviation_radius: 8, deviation_floor: 0.02 };

    /// What the `paper` preset is trained with.
    pub const PAPER: Self = Self { dpi: 500.0, mean_radius: 0, deviation_radius: 0, deviation_floor: 1.0 };

    /// The network's input for `image`.
    pub fn apply(&self, image: &Image) -> Plane {
        self.normalise(&image.resampled(self.dpi))
    }

    /// Evens out the brightness and contrast of a plane that is already at [`dpi`](Self::dpi).
    pub fn normalise(&self, grey: &Plane) -> Plane {
        if self.mean_radius == 0 {
            return grey.map(|value| 2.0 * (value - 1.0));
        }
        let detail = grey.zip(&grey.box_mean(self.mean_radius), |value, mean| value - mean);
        let variance = detail.map(|value| value * value).box_mean(self.deviation_radius);
        detail.zip(&variance, |value, variance| value / (variance.sqrt() + self.deviation_floor))
    }

    pub(crate) fn is_reasonable(&self) -> bool {
        (100.0..=1000.0).contains(&self.dpi)
            && self.mean_radius.max(self.deviation_radius) <= 64
            && self.deviation_floor > 0.0
    }
}

impl Image {
    /// The pixels at another resolution, from 0 for black to 1 for white.
    #[doc(hidden)]
    pub fn resampled(&self, dpi: f32) -> Plane {
        let (across, down) = self.scale_to(dpi);
        // Rounding down and cropping the remainder keeps the scale exact.
        let side = |pixels: usize, scale: f64| ((pixels as f64 * scale) as u32).max(1);
        let (width, height) = (side(self.width, across), side(self.height, down));
        let covered = |side: u32, scale: f64, pixels: usize| (f64::from(side) / scale).min(pixels as f64);
        // A box filter takes whole pixels, so it is an area average only at whole ratios.
        let whole = [across, down].iter().all(|scale| scale.recip().fract() == 0.0);
        let filter = if whole { FilterType::Box } else { FilterType::Hamming };
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).crop(
            0.0,
            0.0,
            covered(width, across, self.width),
            covered(height, down, self.height),
        );
        let source = TypedImageRef::<U8>::from_buffer(self.width as u32, self.height as u32, self.pixels())
            .expect("an image holds width × height pixels");
        let mut target = TypedImage::<U8>::new(width, height);
        Resizer::new().resize_typed(&source, &mut target, &options).expect("the crop lies inside the image");
        let values = target.pixels().iter().map(|pixel| f32::from(pixel.0) / 255.0).collect();
        Plane { width: width as usize, height: height as usize, values }
    }

    /// The place in this image of a `point` of its [resampling](Self::resampled) to `dpi`.
    #[doc(hidden)]
    pub fn pixel_at(&self, point: Point, dpi: f32) -> Point {
        let (across, down) = self.scale_to(dpi);
        Point::new((point.x + 0.5) / across as f32 - 0.5, (point.y + 0.5) / down as f32 - 0.5)
    }

    /// The inverse of [`pixel_at`](Self::pixel_at).
    #[doc(hidden)]
    pub fn point_at(&self, pixel: Point, dpi: f32) -> Point {
        let (across, down) = self.scale_to(dpi);
        Point::new((pixel.x + 0.5) * across as f32 - 0.5, (pixel.y + 0.5) * down as f32 - 0.5)
    }

    /// Pixels at `dpi` to one pixel of this image, across and down.
    fn scale_to(&self, dpi: f32) -> (f64, f64) {
        (f64::from(dpi) / f64::from(self.dpi.across()), f64::from(dpi) / f64::from(self.dpi.down()))
    }
}
