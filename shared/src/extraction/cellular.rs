//! Extraction with the `compact` preset, which describes a print cell by cell.

use burn::tensor::{Device, Tensor};

use super::read_back::{Parts, read_back};
use super::{Analysis, Window, locate};
use crate::geometry::Point;
use crate::image::{Image, Plane, Preprocessing};
use crate::minutiae::MapLayout;
use crate::network::compact::{CELL_STRIDE, CellFeatures, Network};
use crate::template::{Cell, cells_on_finger};
use crate::{ModelId, Result, Template};

/// The least skin that is called a fingerprint: about 4.5 mm square.
const FEWEST_CELLS: usize = 30;
/// The gate's logits summed over the cells, so that a small patch has to be surer than a large one.
const LEAST_GATE_EVIDENCE: f32 = 60.0;
/// Cells of one finger that lie this many apart are seldom alike. The typical cell's nearest stays
/// under 0.5 in real prints, where in waves that pass the gate it is mostly over 0.7.
const FAR_CELLS: u8 = 4;
const REPEATED_SIMILARITY: f32 = 0.58;
/// Cells enough for a steady median.
const SAMPLED_CELLS: usize = 48;

pub struct Cellular<'a> {
    pub network: &'a Network,
    pub preprocessing: Preprocessing,
    pub model: ModelId,
    pub device: &'a Device,
}

impl Cellular<'_> {
    /// Runs the network on the `input` prepared from `image`. `None` if it finds no fingerprint.
    pub async fn describe(&self, image: &Image, input: Plane) -> Result<Option<Analysis>> {
        let Network { aligner, trunk, embedder } = self.network;
        let input = input.into_tensor(self.device);
        let windows = locate(aligner.as_ref(), input.clone()).await?;
        let (Some(&window), rival) = (windows.first(), windows.get(1)) else { return Ok(None) };

        let aligned = window.cut(input.clone());
        let features = trunk.forward(aligned.clone());
        let (gate, embedding) =
            (features.print_logit().flatten(0, 2), embedder.forward(&features).flatten(0, 1));
        let rival_outputs = rival.map(|rival| cell_outputs(&trunk.forward(rival.cut(input))));
        let outputs = [gate, embedding, aligned.flatten(0, 3), features.map.clone().flatten(0, 3)];
        let all_cells = [Some(cell_outputs(&features)), rival_outputs].into_iter().flatten().flatten();
        let mut parts = read_back(outputs.into_iter().chain(all_cells)).await?;

        let [gate, embedding, aligned, map] = std::array::from_fn(|_| parts.next());
        let cells = next_cells(&window, &mut parts);
        let rival_cells = rival.map(|rival| next_cells(rival, &mut parts)).unwrap_or_default();
        if cells.len() < FEWEST_CELLS
            || gate[0] * (cells.len() as f32) < LEAST_GATE_EVIDENCE
            || repeats_itself(&cells)
        {
            return Ok(None);
        }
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
    Ok(next_cells(window, &mut read_back(cell_outputs(features)).await?))
}

fn cell_outputs(features: &CellFeatures) -> [Tensor<1>; 3] {
    [&features.descriptors, &features.mask, &features.reliability].map(|output| output.clone().flatten(0, 2))
}

fn next_cells(window: &Window, parts: &mut Parts) -> Vec<Cell> {
    cells_on_finger(window.cells_across(), &parts.next(), &parts.next(), &parts.next())
}

/// Whether most cells have a double elsewhere. The gate sees only a few ridges at a time, and so
/// can take a gentle, regular wave for skin.
fn repeats_itself(cells: &[Cell]) -> bool {
    let has_double = |cell: &&Cell| {
        let is_far =
            |other: &Cell| cell.row.abs_diff(other.row) + cell.column.abs_diff(other.column) >= FAR_CELLS;
        cells.iter().any(|other| cell.similarity(other) > REPEATED_SIMILARITY && is_far(other))
    };
    let sampled = cells.iter().step_by(cells.len().div_ceil(SAMPLED_CELLS));
    2 * sampled.clone().filter(has_double).count() > sampled.count()
}

fn is_on(cells: &[Cell], pixel: Point) -> bool {
    let index = |at: f32| (at / CELL_STRIDE as f32 + 0.5) as u8;
    cells.binary_search_by_key(&(index(pixel.y), index(pixel.x)), |cell| (cell.row, cell.column)).is_ok()
}
