//! One impression's minutiae and the skin that they were sought in, made ready for comparing.

use std::f32::consts::TAU;

use super::neighbourhood::Neighbourhood;
use super::tuning::{FLOW_PRIOR, FLOW_REACH};
use crate::geometry::{Point, at_least};
use crate::minutiae::{Minutia, MinutiaKind};
use crate::template::{CELL_STRIDE, Cell, GRID_SIDE, Template};

/// The sides of the polygon that stands for the convex hull.
const SIDES: usize = 16;
/// Pixels at 500 dpi between cells.
const CELL_PIXELS: f32 = 2.0 * CELL_STRIDE as f32;

/// A minutia with its direction as a unit vector.
#[derive(Clone, Copy, Debug)]
pub struct Landmark {
    pub position: Point,
    pub direction: Point,
    pub confidence: f32,
    /// 1 for an ending, −1 for a bifurcation, and 0 if it is not known.
    pub ending: f32,
}

/// The minutiae of one impression.
pub struct MinutiaSet {
    pub(super) landmarks: Vec<Landmark>,
    pub(super) neighbourhoods: Vec<Neighbourhood>,
    /// Each side's outward normal, and its distance from the origin.
    hull: [(Point, f32); SIDES],
    /// Of each cell, row by row. A record has none.
    reliabilities: Vec<f32>,
}

fn towards(radians: f32) -> Point {
    let (sin, cos) = libm::sincosf(radians);
    Point::new(cos, sin)
}

impl MinutiaSet {
    /// One for each impression that a finger's template has minutiae of.
    pub fn all_of(template: &Template) -> Vec<Self> {
        let cells = template.views().next().unwrap_or_default();
        let impressions = template.minutiae().iter();
        impressions.map(|packed| Self::new(packed.iter().map(|packed| packed.minutia()), cells)).collect()
    }

    fn new(minutiae: impl Iterator<Item = Minutia>, cells: &[Cell]) -> Self {
        let landmark = |Minutia { position, radians, confidence, kind }| {
            let ending = f32::from(kind == MinutiaKind::Ending) - f32::from(kind == MinutiaKind::Bifurcation);
            Landmark { position, direction: towards(radians), confidence, ending }
        };
        let landmarks: Vec<Landmark> = minutiae.map(landmark).collect();
        let skin: Vec<Point> = match cells {
            [] => landmarks.iter().map(|landmark| landmark.position).collect(),
            _ => cells.iter().map(|cell| cell.place() * CELL_PIXELS).collect(),
        };
        let hull = std::array::from_fn(|side| {
            let normal = towards(side as f32 * TAU / SIDES as f32);
            (normal, skin.iter().fold(f32::MIN, |reach, place| at_least(place.dot(normal), reach)))
        });
        let mut reliabilities = vec![0.0; GRID_SIDE * GRID_SIDE * cells.len().min(1)];
        for cell in cells {
            reliabilities[usize::from(cell.row) * GRID_SIDE + usize::from(cell.column)] = cell.reliability();
        }
        Self { neighbourhoods: Neighbourhood::all(&landmarks), landmarks, hull, reliabilities }
    }

    /// How far inside the skin's outline a `place` lies; negative outside.
    pub(super) fn depth(&self, place: Point) -> f32 {
        -self.hull.iter().fold(f32::MIN, |most, &(normal, reach)| at_least(place.dot(normal) - reach, most))
    }

    /// That of the cell at a `place`, or zero where there is none.
    pub(super) fn reliability(&self, place: Point) -> f32 {
        let index = |at: f32| Some(at / CELL_PIXELS + 0.5).filter(|at| (0.0..GRID_SIDE as f32).contains(at));
        let cell = || self.reliabilities.get(index(place.y)? as usize * GRID_SIDE + index(place.x)? as usize);
        cell().copied().unwrap_or(0.0)
    }

    /// The ridges' orientation at a `place` as a doubled angle, interpolated from the minutiae. It is
    /// shorter where they are far away or disagree.
    pub(super) fn flow(&self, place: Point) -> Point {
        let (sum, total) =
            self.landmarks.iter().fold((Point::default(), FLOW_PRIOR), |(sum, total), landmark| {
                let offset = (landmark.position - place) * (1.0 / FLOW_REACH);
                let weight = (1.0 + offset.dot(offset)).powi(-3);
                (sum + landmark.direction.rotated(landmark.direction) * weight, total + weight)
            });
        sum * total.recip()
    }
}
