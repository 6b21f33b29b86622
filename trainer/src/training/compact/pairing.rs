//! Laying a real finger's impressions over each other with the shipped model, so that training sees
//! how the same skin really differs from one touch to the next.

use anyhow::Result;
use rayon::prelude::*;
use ridgeprint::Model;
use ridgeprint::extraction::{Backend, Inference, View, Window, locate};
use ridgeprint::geometry::Point;
use ridgeprint::matching::{Correspondence, Matcher, RigidTransform};
use ridgeprint::network::compact::CELL_STRIDE;
use ridgeprint::template::Cell;

use super::capture::to_impression_pixel;
use super::pool::{RealFinger, RealPrint};
use crate::synthesis::{Field, Skin, remap};

/// A pair is trusted when its evidence is this far above what impostors reach.
const MARGIN_OVER_IMPOSTORS: f32 = 0.15;
/// How far a pair of cells speaks for the skin around it, in pixels.
const REACH: f32 = 14.0;
/// Prints are given roughly upright, so a guess that one leans further than this is taken to be wrong.
const MOST_LEAN_RADIANS: f32 = 0.6;

struct Described {
    window: Window,
    cells: Vec<Cell>,
}

impl Described {
    /// This also notes how the print leans.
    fn new(print: &mut RealPrint, network: &Inference) -> Result<Self> {
        let window = Window::upright([print.input.width, print.input.height]);
        let guesses = pollster::block_on(locate(network, &print.input))?.windows;
        let lean =
            guesses.iter().map(|guess| guess.direction.radians()).find(|lean| lean.abs() < MOST_LEAN_RADIANS);
        (print.flow.lean, print.skin.lean) = (lean.unwrap_or(0.0), lean.unwrap_or(0.0));
        Ok(Self { window, cells: pollster::block_on(View::describe(network, window, &print.input))?.cells })
    }

    fn pixel(&self, place: Point) -> Point {
        to_impression_pixel(self.window.to_input(place * CELL_STRIDE as f32))
    }

    fn pair_with(&self, other: &Self) -> (Vec<Correspondence>, f32) {
        Matcher::PLAIN.register([&self.cells, &other.cells])
    }
}

/// Registers every finger, and returns how many have a pair.
pub fn register_all(fingers: &mut [RealFinger]) -> Result<usize> {
    let network = Inference::new(&Model::shipped(), Backend::Cpu)?;
    let describe = |finger: &mut RealFinger| {
        finger.prints.iter_mut().map(|print| Described::new(print, &network)).collect()
    };
    let described: Vec<Vec<Described>> = fingers.par_iter_mut().map(describe).collect::<Result<_>>()?;
    let mut impostors: Vec<f32> = described.windows(2).map(|two| two[0][0].pair_with(&two[1][0]).1).collect();
    impostors.sort_by(f32::total_cmp);
    let Some(impostors_reach) = impostors.get(impostors.len() * 98 / 100) else { return Ok(0) };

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
            (evidence > impostors_reach + MARGIN_OVER_IMPOSTORS)
                .then(|| redrawn(&print.skin, &finger.prints[0].skin, &ties))
        });
        finger.registered = registered.collect();
    });
    Ok(fingers.iter().filter(|finger| !finger.registered.is_empty()).count())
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
    Skin {
        ridges: remap(&skin.ridges, &x, &y),
        area: Field(remap(&skin.area.0, &sources[0].in_nodes(), &sources[1].in_nodes())).closed(),
        centre: first.centre,
        lean: first.lean,
        minutiae: None,
        is_real: true,
    }
}
