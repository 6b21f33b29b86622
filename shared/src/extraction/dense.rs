//! The dense extractor: the `compact` preset, which describes a print cell by cell.

use burn::tensor::{Device, Tensor};

use super::detector::is_fingerprint;
use super::view::{View, read_cells};
use super::{Analysis, Pose, Window, locate};
use crate::geometry::Point;
use crate::image::{Image, Plane, Preprocessing};
use crate::minutiae::MapLayout;
use crate::network::compact::Network;
use crate::template::{CELL_STRIDE, Cell};
use crate::{Minutia, ModelId, Result, Template};

pub struct DenseExtractor<'a> {
    pub network: &'a Network,
    pub preprocessing: Preprocessing,
    pub model: ModelId,
    pub device: &'a Device,
}

impl DenseExtractor<'_> {
    /// The stages from the normalised `input` of `image` to its template: align, describe, check and
    /// encode. `None` if it shows no fingerprint.
    pub async fn extract(&self, image: &Image, input: Plane) -> Result<Option<Analysis>> {
        let input = input.into_tensor(self.device);
        let pose = locate(self.network.aligner.as_ref(), input.clone()).await?;
        let Some(&likeliest) = pose.windows.first() else { return Ok(None) };
        let view = View::describe(self.network, likeliest, input.clone()).await?;
        if !is_fingerprint(view.detector_logit, &view.cells, &view.aligned) {
            return Ok(None);
        }
        let second_cells = self.cells_under(pose.windows.get(1), input).await?;
        let template = Template::new(self.model, &view.embedding, [&view.cells, &second_cells]);
        Ok(template.map(|template| self.analysis(image, template, view, &pose)))
    }

    async fn cells_under(&self, pose: Option<&Window>, input: Tensor<4>) -> Result<Vec<Cell>> {
        let Some(window) = pose else { return Ok(Vec::new()) };
        read_cells(window, &self.network.trunk.forward(window.cut(input))).await
    }

    fn analysis(&self, image: &Image, template: Template, view: View, pose: &Pose) -> Analysis {
        let aligned_minutiae = minutiae(&view);
        let View { window, aligned, cells, .. } = view;
        let to_image = |pixel| image.pixel_at(window.to_input(pixel), self.preprocessing.dpi);
        let middle = cells.iter().fold(Point::default(), |sum, cell| sum + cell.place())
            * (CELL_STRIDE as f32 / cells.len() as f32);
        Analysis {
            template,
            aligned,
            window,
            is_one_of_several: pose.is_one_of_several,
            second_pose: pose.windows.get(1).map(|second| second.transform_to(&window)),
            cells,
            minutiae: aligned_minutiae.iter().map(|minutia| minutia.moved(to_image)).collect(),
            aligned_minutiae,
            centre: to_image(window.centre),
            middle: to_image(middle),
            image_size: [image.width(), image.height()],
            dpi: image.dpi(),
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
