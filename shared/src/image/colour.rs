//! The colours of an image, which tell a photo from a reader's print, and in which fingers are found.

use ridgeprint_codecs::Raster;

use crate::geometry::Point;
use crate::photo::Picture;

/// The pixels that are looked at.
const SAMPLES: usize = 48 * 48;
/// A picture is in colour if this share of its pixels have channels so many levels apart.
const COLOURED_SHARE: f32 = 0.02;
const COLOURED_LEVELS: u8 = 6;
/// The root mean square distance of a tinted print's colours from a line, in levels.
const TINT_RESIDUAL: f32 = 2.0;
/// The root mean square difference between a print's pixels half a ridge apart, in levels.
const INK_CONTRAST: f32 = 16.0;

/// Red, green and blue bytes, with or without alpha.
#[derive(Clone, Debug, PartialEq)]
pub struct Colours(pub(super) Raster);

impl Colours {
    /// Gives `picture` back if it is grey, in whatever form it is stored.
    pub(super) fn of(picture: Raster) -> Result<Self, Raster> {
        if picture.channels < 3 {
            return Err(picture);
        }
        let colours = Self(picture);
        let picture = colours.picture();
        let spread = |[red, green, blue]: [u8; 3]| red.max(green).max(blue) - red.min(green).min(blue);
        let coloured =
            places(&picture).filter(|&place| spread(picture.colour(place)) > COLOURED_LEVELS).count();
        if coloured as f32 > COLOURED_SHARE * SAMPLES as f32 { Ok(colours) } else { Err(colours.0) }
    }

    pub(super) fn picture(&self) -> Picture<'_> {
        let Raster { width, height, channels, ref samples, .. } = self.0;
        Picture { width, height, channels, bytes: samples }
    }

    /// Whether all colours are mixtures of two, as those of ink and paper are.
    pub fn are_a_tint(&self) -> bool {
        let picture = self.picture();
        let pixels = picture.thumbnail(&picture.overview(SAMPLES)).pixels;
        let mean = |value: &dyn Fn([f32; 3]) -> f32| {
            pixels.iter().flatten().map(|&pixel| f64::from(value(pixel))).sum::<f64>()
                / pixels.iter().flatten().count() as f64
        };
        let covariance = |a: &dyn Fn([f32; 3]) -> f32, b: &dyn Fn([f32; 3]) -> f32| {
            mean(&|pixel| a(pixel) * b(pixel)) - mean(a) * mean(b)
        };
        // Each channel's variance, less what a line through the luma explains.
        let residual = |index: usize| {
            let channel = |pixel: [f32; 3]| pixel[index];
            covariance(&channel, &channel)
                - covariance(&channel, &luma).powi(2) / (covariance(&luma, &luma) + 1e-9)
        };
        ((0..3).map(residual).sum::<f64>() as f32) < (TINT_RESIDUAL / 255.0).powi(2) * 3.0
    }
}

impl Picture<'_> {
    /// Whether fine detail has the contrast of ink. On skin it is far fainter.
    pub(crate) fn has_ink(&self) -> bool {
        let picture = *self;
        let step = Point::new(1.0, 1.0) * (picture.width.min(picture.height) as f32 / 130.0).max(2.0);
        let level = |place| luma(picture.colour(place).map(f32::from));
        let squares: f32 = places(&picture).map(|place| (level(place + step) - level(place)).powi(2)).sum();
        squares > INK_CONTRAST.powi(2) * SAMPLES as f32
    }
}

fn luma([red, green, blue]: [f32; 3]) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn places(picture: &Picture) -> impl Iterator<Item = Point> + use<> {
    let side = SAMPLES.isqrt();
    let step = Point::new(picture.width as f32, picture.height as f32) * (side as f32).recip();
    (0..SAMPLES)
        .map(move |index| Point::in_grid(index, side))
        .map(move |at| Point::new(at.x * step.x, at.y * step.y))
}
