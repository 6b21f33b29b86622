//! A template, and the stages that led to it.

use super::Window;
use crate::geometry::Point;
use crate::image::Plane;
use crate::matching::RigidTransform;
use crate::minutiae::{Minutia, RecordView};
use crate::template::Cell;
use crate::{Dpi, Fingertip, PhotoAdvice, Standard, Template};

/// A template and the stages that led to it, under the likeliest pose. Of a hand or a slap, the stages are
/// those of its clearest finger.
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
    /// Of a photo, every fingertip that was found, in the order in which they would lie on a reader.
    pub fingertips: Vec<Fingertip>,
    pub(super) photo_advice: Option<PhotoAdvice>,
    /// See [`ridge_period`](Self::ridge_period).
    pub(super) period: f32,
}

impl Analysis {
    /// The aligned print as 8-bit grey, for showing to people.
    pub fn aligned_pixels(&self) -> Vec<u8> {
        self.aligned.values.iter().map(|value| (200.0 + 110.0 * value) as u8).collect()
    }

    /// How far clockwise of upright the finger lies in the image.
    pub fn radians(&self) -> f32 {
        let distance = |fingertip: &&Fingertip| (fingertip.centre - self.middle).length();
        let fingertip = self.fingertips.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        fingertip.map_or(self.window.direction, Fingertip::right).radians()
    }

    /// The minutiae as an ISO/IEC 19794-2:2005 record.
    pub fn iso_record(&self) -> Vec<u8> {
        self.record(Standard::Iso)
    }

    /// The minutiae as a record of either `standard`. Those of a photo are given as a reader of 500 dpi
    /// would have seen them.
    pub fn record(&self, standard: Standard) -> Vec<u8> {
        let (minutiae, size, dpi) = if self.fingertips.is_empty() {
            (self.minutiae.clone(), self.image_size, self.dpi)
        } else {
            let doubled = self.aligned_minutiae.iter().map(|minutia| minutia.moved(|pixel| pixel * 2.0));
            (doubled.collect(), self.window.size.map(|side| 2 * side), Dpi::default())
        };
        RecordView { position: None, size, dpi, minutiae }.to_record(standard, self.template.quality())
    }

    /// The typical distance between ridges, in the pixels of `aligned`.
    pub fn ridge_period(&self) -> f32 {
        self.period
    }
}
