//! The global extractor: the `paper` preset, which describes a print by its embedding alone.

use burn::tensor::Device;

use super::read_back::read_back;
use super::{Analysis, Window};
use crate::image::Plane;
use crate::network::paper::{INPUT_SIDE, Network, map_layout};
use crate::{Error, Image, ModelId, Result, Template};

/// About a ridge and a valley, in pixels.
const DETAIL_RADIUS: usize = 5;
/// The mean departure from the local level, of an input from −2 to 0, that shows ridges.
const RIDGE_CONTRAST: f32 = 0.05;
/// The least quality that is called a fingerprint.
const LEAST_COVERAGE: u8 = 5;

/// Runs the network on the middle of `input`, which is `image` at `dpi`.
pub async fn extract(
    network: &Network,
    (image, input, dpi): (&Image, Plane, f32),
    model: ModelId,
    device: &Device,
) -> Result<Analysis> {
    let (square, corner) = input.middle_square(INPUT_SIDE);
    let outputs = network.forward(square.into_tensor(device));
    let (side, embedding) = (outputs.aligned.dims()[1], outputs.embedding().flatten(0, 1));
    let parts = [outputs.pose.joined().flatten(0, 1), outputs.aligned.flatten(0, 3), embedding];
    let mut parts = read_back(parts.into_iter().chain(outputs.map.map(|map| map.flatten(0, 3)))).await?;
    let (pose, aligned, embedding) = (parts.next(), parts.next(), parts.next());

    let aligned = Plane { width: side, height: side, values: aligned };
    let window = Window::of_pose(&pose, side);
    let to_image = |pixel| image.pixel_at(window.to_input(pixel) + corner, dpi);
    let aligned_minutiae =
        Some(parts.next()).filter(|map| !map.is_empty()).map(|map| map_layout().decode(&map));
    let aligned_minutiae = aligned_minutiae.unwrap_or_default();
    let template = Template::without_cells(model, &embedding, coverage(&aligned));
    Ok(Analysis {
        template: template
            .filter(|template| template.quality() >= LEAST_COVERAGE)
            .ok_or(Error::NoFingerprint)?,
        aligned,
        window,
        is_one_of_several: false,
        second_pose: None,
        cells: Vec::new(),
        minutiae: aligned_minutiae.iter().map(|minutia| minutia.moved(to_image)).collect(),
        aligned_minutiae,
        centre: to_image(window.centre),
        middle: to_image(window.centre),
        image_size: [image.width(), image.height()],
        dpi: image.dpi(),
    })
}

/// The percentage of the window that has detail. These networks give no estimate of their own.
fn coverage(aligned: &Plane) -> u8 {
    let detail = aligned.zip(&aligned.box_mean(DETAIL_RADIUS), |value, mean| (value - mean).abs());
    let covered =
        detail.box_mean(DETAIL_RADIUS).values.iter().filter(|&&detail| detail > RIDGE_CONTRAST).count();
    (100 * covered / aligned.values.len()) as u8
}
