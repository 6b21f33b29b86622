//! Laying a real finger's impressions over each other with the model being trained, so that
//! training sees how the same skin really differs from one touch to the next.

use burn::tensor::Device;
use rayon::prelude::*;
use ridgeprint::extraction::{Window, read_cells};
use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;
use ridgeprint::matching::{Correspondence, RigidTransform, cell_evidence, register};
use ridgeprint::network::compact::{CELL_STRIDE, Trunk};
use ridgeprint::template::Cell;

use super::pool::{RealFinger, RealPrint};
use super::view::to_impression_pixel;
use crate::synthesis::{Field, Skin};

/// A pair is trusted when its evidence is this far above what strangers reach.
const MARGIN_OVER_STRANGERS: f32 = 0.15;
/// How far a pair of cells speaks for the skin around it, in pixels.
const REACH: f32 = 14.0;

struct Described {
    window: Window,
    cells: Vec<Cell>,
}

impl Described {
    fn new(print: &RealPrint, trunk: &Trunk, device: &Device) -> Self {
        let input = print.input.clone();
        let window = Window::upright([input.width, input.height]);
        let features = trunk.forward(window.cut(input.into_tensor(device)));
        Self { window, cells: pollster::block_on(read_cells(&window, &features)).unwrap_or_default() }
    }

    fn pixel(&self, place: Point) -> Point {
        to_impression_pixel(self.window.to_input(place * CELL_STRIDE as f32))
    }

    fn pair_with(&self, other: &Self) -> (Vec<Correspondence>, f32) {
        let pairs = register(&self.cells, &other.cells);
        let evidence = cell_evidence(&self.cells, &other.cells, &pairs);
        (pairs, evidence)
    }
}

/// Registers every finger afresh, and returns how many now have a pair.
pub fn register_all(fingers: &mut [RealFinger], trunk: &Trunk, device: &Device) -> usize {
    let describe =
        |prints: &[RealPrint]| prints.iter().map(|print| Described::new(print, trunk, device)).collect();
    let described: Vec<Vec<Described>> = fingers.par_iter().map(|finger| describe(&finger.prints)).collect();
    let mut strangers: Vec<f32> = described.windows(2).map(|two| two[0][0].pair_with(&two[1][0]).1).collect();
    strangers.sort_by(f32::total_cmp);
    let Some(strangers_reach) = strangers.get(strangers.len() * 98 / 100) else { return 0 };

    fingers.par_iter_mut().zip(&described).for_each(|(finger, described)| {
        let (first, later) = (&described[0], described.iter().zip(&finger.prints).skip(1));
        let registered = later.filter_map(|(other, print)| {
            let (pairs, evidence) = first.pair_with(other);
            let tie = |pair: &Correspondence| {
                (
                    first.pixel(first.cells[pair.from].place()),
                    other.pixel(pair.landing),
                    pair.strength() + 0.01,
                )
            };
            let ties: Vec<_> = pairs.iter().map(tie).collect();
            (evidence > strangers_reach + MARGIN_OVER_STRANGERS)
                .then(|| redrawn(&print.skin, &finger.prints[0].skin, &ties))
        });
        finger.registered = registered.collect();
    });
    fingers.iter().filter(|finger| !finger.registered.is_empty()).count()
}

/// `skin` in the frame of `first`, given weighted ties from points of `first` to points of `skin`.
fn redrawn(skin: &Skin, first: &Skin, ties: &[(Point, Point, f32)]) -> Skin {
    let (width, height) = (first.ridges.width, first.ridges.height);
    let rigid = RigidTransform::fit(ties.iter().copied());
    let source = |pixel: Point| {
        let (mut sum, mut total) = (Point::default(), 1e-4);
        for &(from, to, weight) in ties {
            let squared = (from - pixel).dot(from - pixel) / (REACH * REACH);
            let weight = weight / (1.0 + squared / 6.0).powi(4);
            sum += (to - rigid.apply(from)) * weight;
            total += weight;
        }
        rigid.apply(pixel) + sum * total.recip()
    };
    let sources = Field::of_points(width, height, source);
    let [x, y] = sources.each_ref().map(|coordinate| coordinate.expanded(width, height));
    let sampled =
        |x: &Plane, y: &Plane, value: &dyn Fn(Point) -> f32| x.zip(y, |x, y| value(Point::new(x, y)));
    Skin {
        ridges: sampled(&x, &y, &|point| skin.ridges.at(point)),
        area: Field(sampled(&sources[0].0, &sources[1].0, &|point| skin.area.at(point))).closed(),
        centre: first.centre,
        minutiae: None,
        is_real: true,
    }
}
