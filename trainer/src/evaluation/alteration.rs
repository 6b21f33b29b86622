//! Ways in which a user's capture differs from a benchmark's.

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;
use ridgeprint::photo::Picture;
use ridgeprint::{Dpi, Image, Result};

use crate::random::Random;
use crate::synthesis::{DPI, Field, Flow};

/// How far from the middle of the finger a small sensor tends to be touched, in pixels.
const TOUCH_SPREAD: f32 = 20.0;
/// What files say. One that says nothing is taken as 500.
const LABELS: [f32; 6] = [255.0, 300.0, 500.0, 500.0, 700.0, 1000.0];

#[derive(Clone, Copy)]
pub enum Alteration {
    /// By any angle.
    Turned,
    Inverted,
    /// Left to right, which makes it another finger.
    Mirrored,
    /// Resampled to 700 dpi, and labelled so.
    Finer,
    /// Resampled to between 250 and 1,400 dpi, with a label that has nothing to do with it.
    Mislabelled,
    /// A square of this many pixels at 500 dpi, near the middle of the finger.
    Cropped(usize),
}

impl Alteration {
    pub fn apply(self, image: &Image, random: &mut Random) -> Result<Image> {
        match self {
            Self::Turned => {
                Image::from_plane(&rotated(&image.resampled(DPI), random.radians()), Dpi::default())
            }
            Self::Inverted => {
                let pixels = image.pixels().iter().map(|pixel| 255 - pixel).collect();
                Image::from_pixels(image.width(), image.height(), pixels, image.dpi())
            }
            Self::Mirrored => {
                let Picture { width, height, channels, bytes } = image.picture();
                let pixels =
                    bytes.chunks_exact(width * channels).flat_map(|row| row.chunks_exact(channels).rev());
                let rgba =
                    pixels.flat_map(|pixel| [pixel[0], pixel[1 % channels], pixel[2 % channels], u8::MAX]);
                Image::from_rgba(width, height, rgba.collect(), image.dpi())
            }
            Self::Finer => Image::from_plane(&image.resampled(700.0), Dpi::new(700.0)?),
            Self::Mislabelled => {
                let (grey, label) =
                    (image.resampled(random.scale_between(250.0, 1400.0)), *random.pick(&LABELS));
                Ok(Image::from_plane(&grey, Dpi::new(label)?)?.with_dpi_as_hint())
            }
            Self::Cropped(side) => {
                let (grey, middle) =
                    (image.resampled(DPI), middle_of_finger(image) + random.offset(TOUCH_SPREAD));
                let start = |middle: f32, len: usize| {
                    (middle - side as f32 / 2.0).min(len as f32 - side as f32).max(0.0).round()
                };
                let corner = Point::new(start(middle.x, grey.width), start(middle.y, grey.height));
                Image::from_plane(
                    &Plane::from_fn(side, side, |pixel| grey.at(corner + pixel)),
                    Dpi::default(),
                )
            }
        }
    }
}

/// The whole of `grey`, turned, on a ground of its top row's median shade.
fn rotated(grey: &Plane, radians: f32) -> Plane {
    let (direction, size) = (Point::towards(radians), Point::new(grey.width as f32, grey.height as f32));
    let (cos, sin) = (direction.x.abs(), direction.y.abs());
    let extent = Point::new(size.x * cos + size.y * sin, size.x * sin + size.y * cos);
    let mut top = grey.values[..grey.width].to_vec();
    let (_, &mut ground, _) = top.select_nth_unstable_by(grey.width / 2, f32::total_cmp);
    Plane::from_fn(extent.x.ceil() as usize, extent.y.ceil() as usize, |pixel| {
        let source = (pixel - extent * 0.5).rotated_back(direction) + size * 0.5;
        if (0.0..size.x).contains(&source.x) && (0.0..size.y).contains(&source.y) {
            grey.at(source)
        } else {
            ground
        }
    })
}

/// Found without the model, so that every model is given the same crops.
fn middle_of_finger(image: &Image) -> Point {
    let area = Flow::estimate(image).area.0;
    let moments =
        area.values.iter().enumerate().map(|(node, &share)| Point::in_grid(node, area.width) * share);
    moments.fold(Point::default(), |sum, moment| sum + moment)
        * (Field::STEP as f32 / (area.values.iter().sum::<f32>() + 1e-6))
}
