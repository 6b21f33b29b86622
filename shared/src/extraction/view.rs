//! What the `compact` network says of a window.

use super::{Inference, Window};
use crate::Result;
use crate::image::Plane;
use crate::network::compact::Outputs;
use crate::template::{Cell, cells_on_finger};

/// The finger under one pose.
pub struct View {
    /// Where it was cut from the input.
    pub window: Window,
    /// Logit that the pattern is skin.
    pub detector_logit: f32,
    /// Of unit length.
    pub embedding: Vec<f32>,
    /// The window's pixels.
    pub aligned: Plane,
    /// The minutiae map.
    pub map: Vec<f32>,
    /// Those that lie on the finger, row by row.
    pub cells: Vec<Cell>,
}

impl View {
    /// Runs the trunk and the embedder on `window` of `input`.
    pub async fn describe(network: &Inference, window: Window, input: &Plane) -> Result<Self> {
        let aligned = window.cut(input);
        let Outputs { detector_logit, embedding, map, descriptors, mask, reliability } =
            network.describe(&aligned).await?;
        let cells = cells_on_finger(window.cells_across(), &descriptors, &mask, &reliability);
        Ok(Self { window, detector_logit, embedding, aligned, map, cells })
    }
}
