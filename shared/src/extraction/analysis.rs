//! A template, and the stages that led to it.

use super::Window;
use crate::geometry::Point;
use crate::image::Plane;
use crate::matching::RigidTransform;
use crate::minutiae::{Minutia, iso_record};
use crate::template::Cell;
use crate::{Dpi, Template};

/// A template and the stages that led to it, under the likeliest pose.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// What is kept of the print.
    pub template: Template,
    /// The print as the network saw it: upright and normalised, with values of about ±2.
    #[doc(hidden)]
    pub aligned: Plane,
    /// Where `aligned` was cut from the network's input.
    #[doc(hidden)]
    pub window: Window,
    /// What carries the pixels of the template's second view, if it has one, to those of `aligned`.
    #[doc(hidden)]
    pub second_pose: Option<RigidTransform>,
    /// Every cell of `aligned` that lies on the finger, row by row.
    #[doc(hidden)]
    pub cells: Vec<Cell>,
    /// The minutiae in the pixels of `aligned`, the surest first.
    pub aligned_minutiae: Vec<Minutia>,
    /// The same minutiae in the pixels of the image.
    pub minutiae: Vec<Minutia>,
    /// The point that the ridges arch over, in the pixels of the image.
    pub centre: Point,
    /// The middle of the skin that shows, in the same pixels.
    pub middle: Point,
    /// The image's width and height.
    pub image_size: [usize; 2],
    /// The resolution that was used: the one given, or the file's unless its ridges overruled that.
    pub dpi: Dpi,
    /// See [`ridge_period`](Self::ridge_period).
    pub(super) period: f32,
}

impl Analysis {
    /// The aligned print as 8-bit grey, for showing to people.
    pub fn aligned_pixels(&self) -> Vec<u8> {
        self.aligned.values.iter().map(|value| (200.0 + 110.0 * value) as u8).collect()
    }

    /// The minutiae as an ISO/IEC 19794-2:2005 record.
    pub fn iso_record(&self) -> Vec<u8> {
        iso_record(&self.minutiae, self.image_size, self.dpi, self.template.quality())
    }

    /// The typical distance between ridges, in the pixels of `aligned`.
    pub fn ridge_period(&self) -> f32 {
        self.period
    }
}
