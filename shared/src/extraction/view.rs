//! What the `compact` network says of a window, brought to the host.

use burn::tensor::{Device, Tensor};

use super::read_back::read_back;
use super::{Window, frame};
use crate::Result;
use crate::image::Plane;
use crate::minutiae::MAP_PER_CELL;
use crate::network::compact::{CellFeatures, Network};
use crate::template::{CELL_STRIDE, Cell, cells_on_finger};

/// The finger under one pose.
pub struct View {
    pub window: Window,
    /// Logit that the pattern is skin.
    pub detector_logit: f32,
    pub embedding: Vec<f32>,
    pub aligned: Plane,
    pub map: Vec<f32>,
    pub cells: Vec<Cell>,
}

/// Of the grids among the [`outputs`], the rows of each to a row of cells.
const GRID_ROWS: [usize; 5] = [CELL_STRIDE, MAP_PER_CELL, 1, 1, 1];

impl View {
    /// Runs the trunk and the embedder on `window` of `input`.
    pub async fn describe(network: &Network, window: Window, input: Tensor<4>) -> Result<Self> {
        let in_frame = input.device() != Device::flex();
        Self::compute(network, window, input, in_frame).await
    }

    async fn compute(network: &Network, window: Window, input: Tensor<4>, in_frame: bool) -> Result<Self> {
        let (aligned, features) = if in_frame {
            frame::describe(&window, &network.trunk, input)
        } else {
            let aligned = window.cut(input);
            (aligned.clone(), network.trunk.forward(aligned))
        };
        let mut parts = read_back(outputs(network, aligned, &features)).await?;
        let (detector_logit, embedding) = (parts.next()[0], parts.next());
        let [values, map, descriptors, mask, reliability] = GRID_ROWS
            .map(|rows| if in_frame { frame::crop(&window, &parts.next(), rows) } else { parts.next() });
        let cells = cells_on_finger(window.cells_across(), &descriptors, &mask, &reliability);
        let [width, height] = window.size;
        Ok(Self { window, detector_logit, embedding, aligned: Plane { width, height, values }, map, cells })
    }
}

/// The cells of `window` that lie on the finger, from the trunk's `features` of it.
pub async fn read_cells(window: &Window, features: &CellFeatures) -> Result<Vec<Cell>> {
    let mut parts = read_back(cell_outputs(features)).await?;
    Ok(cells_on_finger(window.cells_across(), &parts.next(), &parts.next(), &parts.next()))
}

fn outputs(network: &Network, aligned: Tensor<4>, features: &CellFeatures) -> Vec<Tensor<1>> {
    let global = [features.print_logit().flatten(0, 2), network.embedder.forward(features).flatten(0, 1)];
    let pictures = [aligned, features.map.clone()].map(|picture| picture.flatten(0, 3));
    global.into_iter().chain(pictures).chain(cell_outputs(features)).collect()
}

fn cell_outputs(features: &CellFeatures) -> [Tensor<1>; 3] {
    [&features.descriptors, &features.mask, &features.reliability].map(|output| output.clone().flatten(0, 2))
}

#[cfg(all(test, feature = "shipped-model"))]
mod tests {
    use super::*;
    use crate::extraction::locate;
    use crate::geometry::Point;
    use crate::image::Preprocessing;
    use crate::network::Architecture;
    use crate::{Image, Model};

    #[test]
    fn a_frame_gives_what_its_window_gives_alone() {
        let (device, model) = (Device::flex(), Model::shipped());
        let Architecture::Compact(sizes) = model.description().architecture else { panic!("it is compact") };
        let network: Network = model.fill(sizes.init(&device)).unwrap();
        let print = Image::decode(include_bytes!("../../../web-demo/public/samples/1_1.png")).unwrap();
        let print = print.resampled(250.0);
        for (radians, side) in [(0.0, 200), (1.0, 280), (2.5, 90), (4.0, 130)] {
            let middle = Point::new(0.5, 0.5) * side as f32;
            let shade = |at: Point| {
                print.at((at - middle).rotated(Point::towards(radians)) + Point::new(88.0, 104.0))
            };
            let input =
                Preprocessing::COMPACT.normalise(&Plane::from_fn(side, side, shade)).into_tensor(&device);
            let window =
                pollster::block_on(locate(network.aligner.as_ref(), input.clone())).unwrap().windows[0];
            let [framed, alone] = [true, false].map(|in_frame| {
                pollster::block_on(View::compute(&network, window, input.clone(), in_frame)).unwrap()
            });

            assert!(framed.window.size[1] < 32 * CELL_STRIDE, "the window must be less than its frame");
            let numbers = |view: &View| {
                [&[view.detector_logit][..], &view.embedding, &view.aligned.values, &view.map].concat()
            };
            assert!(numbers(&framed).iter().zip(numbers(&alone)).all(|(a, b)| (a - b).abs() < 2e-3));
            assert_eq!(framed.cells.len(), alone.cells.len());
            let agree = |(a, b): (&Cell, &Cell)| a.place() == b.place() && a.similarity(b) > 0.9;
            assert!(framed.cells.iter().zip(&alone.cells).all(agree));
        }
    }
}
