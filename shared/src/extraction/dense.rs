//! The dense extractor: the `compact` preset, which describes a print cell by cell.

use super::detector::is_fingerprint;
use super::residue::Touch;
use super::view::View;
use super::{Analysis, Backend, Inference, Window, check_detail, check_extent, locate, ridges, scale};
use crate::geometry::Point;
use crate::image::{Image, ImageSource, Plane, Preprocessing};
use crate::minutiae::MapLayout;
use crate::template::{CELL_STRIDE, Placement, Source};
use crate::{Error, Minutia, Model, ModelId, Result, Template};

/// The odds that a doubtful resolution is wrong. A second view counts for its odds in the embedding, so
/// that a search finds the print under either.
const ZOOM_ODDS: f32 = 0.4;

pub struct DenseExtractor {
    pub network: Inference,
    pub preprocessing: Preprocessing,
    pub model: ModelId,
}

impl DenseExtractor {
    pub fn new(model: &Model, backend: Backend) -> Result<Self> {
        let preprocessing = model.description().preprocessing;
        Ok(Self { network: Inference::new(model, backend)?, preprocessing, model: model.id() })
    }

    /// The stages from `image` to its template: normalise, align, describe, check and encode.
    /// `rival_zoom` is the ratio to the image's dpi of another that it may have.
    pub async fn extract(&self, image: &Image, rival_zoom: Option<f32>) -> Result<Analysis> {
        let (grey, input) = self.normalise(image)?;
        match image.source() {
            Some(ImageSource::Slap) => self.extract_slap(image, (&grey, input), rival_zoom).await,
            _ => self.extract_finger(image, (&grey, input), rival_zoom).await,
        }
    }

    pub(super) async fn extract_finger(
        &self,
        image: &Image,
        (grey, input): (&Plane, Plane),
        rival_zoom: Option<f32>,
    ) -> Result<Analysis> {
        let pose = locate(&self.network, &input).await?;
        let likeliest = *pose.windows.first().ok_or(Error::NoFingerprint)?;
        let mut view = View::describe(&self.network, likeliest, &input).await?;
        if !is_fingerprint(view.detector_logit, &view.cells, &view.aligned) {
            return Err(Error::NoFingerprint);
        }
        if pose.is_one_of_several {
            return Err(Error::SeveralFingers);
        }
        let touch = Touch::find(&view, grey).ok_or(Error::NoFingerprint)?;
        touch.remove_residue(&mut view);

        let period = ridges::period(&view.aligned, &view.cells);
        let zoom = rival_zoom.or_else(|| scale::doubted(period).filter(|_| image.dpi_is_hint()));
        let rotated = pose.windows.get(1).map(|&window| (window, pose.second_odds));
        let mut second = None;
        if let Some((window, odds)) = rotated.or(zoom.map(|zoom| (likeliest.zoomed(zoom), ZOOM_ODDS))) {
            let other = second.insert(View::describe(&self.network, window, &input).await?);
            touch.remove_residue(other);
            view.embedding.iter_mut().zip(&other.embedding).for_each(|(value, other)| *value += odds * other);
        }
        let template = self.encode(&view, second.as_ref(), touch.contrast).ok_or(Error::NoFingerprint)?;
        let to_image = |pixel| image.pixel_at(pixel, self.preprocessing.dpi);
        Ok(Self::analysis((image, to_image), template, view, (second.map(|second| second.window), period)))
    }

    /// The image at the network's resolution, before and after its contrast is evened out.
    fn normalise(&self, image: &Image) -> Result<(Plane, Plane)> {
        check_extent(image)?;
        let grey = image.resampled(self.preprocessing.dpi);
        let input = self.preprocessing.normalise(&grey);
        check_detail(&input)?;
        Ok((grey, input))
    }

    fn encode(&self, view: &View, second: Option<&View>, contrast: f32) -> Option<Template> {
        let template = Template::new(
            self.model,
            &view.embedding,
            [&view.cells, second.map_or(&[], |second| &second.cells)],
        )?;
        let placement = Placement::new(view.window.origin, view.window.direction, contrast);
        Some(template.captured(Source::Contact, Some(placement)))
    }

    /// `to_image` places the pixels of the network's input.
    pub(super) fn analysis(
        (image, to_image): (&Image, impl Fn(Point) -> Point),
        template: Template,
        view: View,
        (second, period): (Option<Window>, f32),
    ) -> Analysis {
        let aligned_minutiae = minutiae(&view);
        let View { window, aligned, cells, .. } = view;
        let to_image = |pixel| to_image(window.to_input(pixel));
        let middle = cells.iter().fold(Point::default(), |sum, cell| sum + cell.place())
            * (CELL_STRIDE as f32 / cells.len() as f32);
        Analysis {
            template: template.with_minutiae(&aligned_minutiae),
            aligned,
            window,
            second_pose: second.map(|second| second.transform_to(&window)),
            cells,
            minutiae: aligned_minutiae.iter().map(|minutia| minutia.moved(to_image)).collect(),
            aligned_minutiae,
            centre: to_image(window.centre),
            middle: to_image(middle),
            image_size: [image.width(), image.height()],
            dpi: image.dpi(),
            fingertips: Vec::new(),
            photo_advice: None,
            period,
        }
    }
}

/// The peaks of the minutiae map that lie on the finger.
fn minutiae(View { aligned, map, cells, .. }: &View) -> Vec<Minutia> {
    let index = |at: f32| (at / CELL_STRIDE as f32 + 0.5) as u8;
    let mut minutiae = MapLayout::compact(aligned.width, aligned.height).decode(map);
    minutiae.retain(|Minutia { position, .. }| {
        cells
            .binary_search_by_key(&(index(position.y), index(position.x)), |cell| (cell.row, cell.column))
            .is_ok()
    });
    minutiae
}
