//! The global extractor: the `paper` preset, which describes a print by its embedding alone.

use burn::tensor::Device;

use super::read_back::read_back;
use super::{Analysis, Backend, Window};
use crate::image::{Plane, Preprocessing};
use crate::network::paper::{Design, INPUT_SIDE, Network, map_layout};
use crate::{Error, Image, Model, ModelId, Result, Template};

pub struct GlobalExtractor {
    network: Network,
    preprocessing: Preprocessing,
    model: ModelId,
    device: Device,
}

impl GlobalExtractor {
    pub fn new(model: &Model, design: Design, backend: Backend) -> Result<Self> {
        let device = if let Backend::Device(device) = backend { device } else { Device::flex() };
        let (network, preprocessing) =
            (model.fill(design.init(0, &device))?, model.description().preprocessing);
        Ok(Self { network, preprocessing, model: model.id(), device })
    }

    /// Runs the network on the middle of `image`, in which the detector has `found` a print. The
    /// resolution and the quality are the detector's.
    pub async fn extract(&self, image: &Image, found: &Analysis) -> Result<Analysis> {
        let &Self { ref network, preprocessing, model, ref device } = self;
        let (image, dpi) = (&image.clone().with_dpi(found.dpi), preprocessing.dpi);
        let (square, corner) = preprocessing.apply(image).middle_square(INPUT_SIDE);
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
        let template = Template::without_cells(model, &embedding, found.template.quality());
        Ok(Analysis {
            template: template.ok_or(Error::NoFingerprint)?,
            aligned,
            window,
            second_pose: None,
            cells: Vec::new(),
            minutiae: aligned_minutiae.iter().map(|minutia| minutia.moved(to_image)).collect(),
            aligned_minutiae,
            centre: to_image(window.centre),
            middle: to_image(window.centre),
            image_size: [image.width(), image.height()],
            dpi: image.dpi(),
            fingertips: Vec::new(),
            photo_advice: None,
            period: found.period * dpi / Preprocessing::COMPACT.dpi,
        })
    }
}
