//! From an image to a template.

mod window;

use burn::tensor::{Device, Tensor};

use crate::geometry::Point;
use crate::image::{Image, Plane, Preprocessing};
use crate::minutiae::{MapLayout, Minutia, iso_record};
use crate::network::{CELL_STRIDE, Network, tensor};
use crate::template::{Cell, select_cells};
use crate::{Dpi, Error, ModelId, Result, Template};
pub use window::Window;

/// The longest side of an image, in inches. Past this it is not one finger at the stated dpi.
const LONGEST_SIDE_INCHES: f32 = 6.0;
/// The least skin that is called a fingerprint: about 4.5 mm square.
const FEWEST_CELLS: usize = 30;
/// An input with no normalised value beyond this has nothing on it.
const FAINTEST_DETAIL: f32 = 0.3;

/// A template and the stages that led to it.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// What is kept of the print.
    pub template: Template,
    /// The print as the network saw it: upright and normalised, with values of about ±2.
    pub aligned: Plane,
    /// Where `aligned` was cut from the network's input.
    pub window: Window,
    /// The minutiae in the pixels of `aligned`, the surest first.
    pub aligned_minutiae: Vec<Minutia>,
    /// The same minutiae in the pixels of the image.
    pub minutiae: Vec<Minutia>,
    /// The image's width and height.
    pub image_size: [usize; 2],
    /// The resolution that the image was taken to have.
    pub dpi: Dpi,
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
}

pub(crate) async fn analyse(
    network: &Network,
    preprocessing: &Preprocessing,
    model: ModelId,
    image: &Image,
    device: &Device,
) -> Result<Analysis> {
    check_extent(image)?;
    let input = preprocessing.apply(image);
    if input.values.iter().all(|value| value.abs() < FAINTEST_DETAIL) {
        return Err(Error::BlankImage);
    }
    let input = input.into_tensor(device);
    let window = Window::locate(&network.aligner, input.clone()).await?.ok_or(Error::NoFingerprint)?;
    let aligned = window.cut(input);
    let features = network.trunk.forward(aligned.clone());
    let embedding = network.embedder.forward(features.placed(window.places(device)));
    let [aligned, embedding, descriptors, mask, reliability, map] = read_back([
        aligned.flatten(0, 3),
        embedding.flatten(0, 1),
        features.descriptors.flatten(0, 2),
        features.mask.flatten(0, 2),
        features.reliability.flatten(0, 2),
        features.map.flatten(0, 3),
    ])
    .await?;

    let cells = select_cells(window.cells_across(), &descriptors, &mask, &reliability);
    if cells.len() < FEWEST_CELLS {
        return Err(Error::NoFingerprint);
    }
    let [width, height] = window.size;
    let mut aligned_minutiae = MapLayout::compact(width, height).decode(&map);
    aligned_minutiae.retain(|minutia| is_on(&cells, minutia.position));
    let to_image = |pixel| image.pixel_at(window.to_input(pixel), preprocessing.dpi);
    Ok(Analysis {
        template: Template::new(model, &embedding, cells).ok_or(Error::NoFingerprint)?,
        aligned: Plane { width, height, values: aligned },
        window,
        minutiae: aligned_minutiae.iter().map(|minutia| minutia.moved(to_image)).collect(),
        aligned_minutiae,
        image_size: [image.width(), image.height()],
        dpi: image.dpi(),
    })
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
