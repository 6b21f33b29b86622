//! From an image to a template.

mod advice;
mod analysis;
mod pose;
mod ridges;
mod scale;
mod window;

use burn::tensor::{Device, Tensor};

use crate::geometry::Point;
use crate::image::{Image, Plane, Preprocessing};
use crate::minutiae::MapLayout;
use crate::network::{CELL_STRIDE, CellFeatures, Network, tensor};
use crate::template::{Cell, cells_on_finger};
use crate::{Error, ModelId, Result, Template};
pub use advice::Advice;
pub use analysis::Analysis;
pub use pose::locate;
pub use window::Window;

/// The longest side of an image, in inches. Past this it is not one finger at the stated dpi.
const LONGEST_SIDE_INCHES: f32 = 6.0;
/// The least skin that is called a fingerprint: about 4.5 mm square.
const FEWEST_CELLS: usize = 30;
/// The gate's logits summed over the cells, so that a small patch has to be surer than a large one.
const LEAST_GATE_EVIDENCE: f32 = 60.0;
/// An input with no normalised value beyond this has nothing on it.
const FAINTEST_DETAIL: f32 = 0.3;

pub(crate) struct Extractor {
    pub network: Network,
    pub preprocessing: Preprocessing,
    pub model: ModelId,
    pub device: Device,
}

impl Extractor {
    pub async fn analyse(&self, image: &Image) -> Result<Analysis> {
        check_extent(image)?;
        let input = self.preprocessing.apply(image);
        if input.values.iter().all(|value| value.abs() < FAINTEST_DETAIL) {
            return Err(Error::BlankImage);
        }
        let found = self.describe(image, input).await?;
        self.check_scale(image, found).await
    }

    /// Runs the network on the `input` prepared from `image`. `None` if it finds no fingerprint.
    async fn describe(&self, image: &Image, input: Plane) -> Result<Option<Analysis>> {
        let Network { aligner, trunk, embedder } = &self.network;
        let input = input.into_tensor(&self.device);
        let windows = locate(aligner, input.clone()).await?;
        let Some(&window) = windows.first() else { return Ok(None) };

        let aligned = window.cut(input.clone());
        let features = trunk.forward(aligned.clone());
        let cells = read_cells(&window, &features).await?;
        let [print_logit] = read_back([features.print_logit().flatten(0, 2)]).await?;
        if cells.len() < FEWEST_CELLS || print_logit[0] * (cells.len() as f32) < LEAST_GATE_EVIDENCE {
            return Ok(None);
        }
        let rival_cells = match windows.get(1) {
            Some(rival) => read_cells(rival, &trunk.forward(rival.cut(input))).await?,
            None => Vec::new(),
        };
        let embedding = embedder.forward(&features);
        let [aligned, embedding, map] =
            read_back([aligned.flatten(0, 3), embedding.flatten(0, 1), features.map.flatten(0, 3)]).await?;

        let [width, height] = window.size;
        let mut aligned_minutiae = MapLayout::compact(width, height).decode(&map);
        aligned_minutiae.retain(|minutia| is_on(&cells, minutia.position));
        let to_image = |pixel| image.pixel_at(window.to_input(pixel), self.preprocessing.dpi);
        let middle = cells.iter().fold(Point::default(), |sum, cell| sum + cell.place())
            * (CELL_STRIDE as f32 / cells.len() as f32);
        Ok(Template::new(self.model, &embedding, [&cells, &rival_cells]).map(|template| Analysis {
            template,
            aligned: Plane { width, height, values: aligned },
            window,
            cells,
            minutiae: aligned_minutiae.iter().map(|minutia| minutia.moved(to_image)).collect(),
            aligned_minutiae,
            centre: to_image(window.centre),
            middle: to_image(middle),
            image_size: [image.width(), image.height()],
            dpi: image.dpi(),
        }))
    }
}

/// The cells of `window` that lie on the finger, from the trunk's `features` of it.
pub async fn read_cells(window: &Window, features: &CellFeatures) -> Result<Vec<Cell>> {
    let outputs = [&features.descriptors, &features.mask, &features.reliability];
    let [descriptors, mask, reliability] =
        read_back(outputs.map(|output| output.clone().flatten(0, 2))).await?;
    Ok(cells_on_finger(window.cells_across(), &descriptors, &mask, &reliability))
}

fn check_extent(image: &Image) -> Result<()> {
    let dpi = image.dpi();
    let inches = f32::max(
        image.width() as f32 / f32::from(dpi.across()),
        image.height() as f32 / f32::from(dpi.down()),
    );
    if inches <= LONGEST_SIDE_INCHES {
        return Ok(());
    }
    Err(Error::ImageTooLarge(format!(
        "at {} dpi it is {inches:.1} inches long, where the limit is {LONGEST_SIDE_INCHES}; give its true dpi, or crop it to the finger",
        dpi.across()
    )))
}

fn is_on(cells: &[Cell], pixel: Point) -> bool {
    let index = |at: f32| (at / CELL_STRIDE as f32 + 0.5) as u8;
    cells.binary_search_by_key(&(index(pixel.y), index(pixel.x)), |cell| (cell.row, cell.column)).is_ok()
}

/// Brings tensors to the host in one transfer.
async fn read_back<const N: usize>(tensors: [Tensor<1>; N]) -> Result<[Vec<f32>; N]> {
    let lens = tensors.each_ref().map(|tensor| tensor.dims()[0]);
    let failed = |cause: &dyn std::fmt::Display| Error::Device(cause.to_string());
    let data = Tensor::cat(tensors.into(), 0).into_data_async().await.map_err(|cause| failed(&cause))?;
    let mut values = data.as_slice::<f32>().map_err(|cause| failed(&cause))?;
    Ok(lens.map(|len| values.split_off(..len).unwrap_or_default().to_vec()))
}

impl Plane {
    /// The plane as a batch of one image, `[1, height, width, 1]`.
    pub fn into_tensor(self, device: &Device) -> Tensor<4> {
        tensor(self.values, [1, self.height, self.width, 1], device)
    }
}
