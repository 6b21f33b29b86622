//! New flows between those of real prints. A network would learn a few hundred flows by heart, and
//! their ragged outlines too.

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::pattern::{HEIGHT, WIDTH, outline};
use super::{Field, Flow};
use crate::random::Random;

/// Likeness is judged at one node in this many.
const SAMPLED_NODES: usize = 7;

impl Flow {
    /// A whole, upright finger whose flow lies between this one and whichever of the `others`, or their
    /// mirror images, is most like it.
    pub fn blended(&self, others: &[&Self], random: &mut Random) -> Self {
        let area = outline(random).closed();
        let centre = Point::new(
            WIDTH as f32 / 2.0 + random.normal(10.0),
            HEIGHT as f32 / 2.0 - random.between(0.0, 50.0),
        );
        let laid = |flow: &Self, side: f32, step: usize| -> Vec<Point> {
            let offset = |node| Point::in_grid(node, area.0.width) * Field::STEP as f32 - centre;
            (0..area.0.values.len())
                .step_by(step)
                .map(|node| flow.upright_doubled(offset(node), side))
                .collect()
        };
        let sampled = laid(self, 1.0, SAMPLED_NODES);
        let likeness = |(other, side)| -> f32 {
            laid(other, side, SAMPLED_NODES).iter().zip(&sampled).map(|(a, b)| a.dot(*b)).sum()
        };
        let candidates = others.iter().flat_map(|&other| [(other, 1.0), (other, -1.0)]);
        let nearest =
            candidates.map(|candidate| (likeness(candidate), candidate)).max_by(|a, b| a.0.total_cmp(&b.0));
        let (other, side) = nearest.map_or((self, 1.0), |(_, candidate)| candidate);

        let (own, theirs, share) = (laid(self, 1.0, 1), laid(other, side, 1), random.between(0.05, 0.55));
        let mixed = |part: fn(Point) -> f32| {
            let values = own.iter().zip(&theirs).map(|(&a, &b)| part(a * (1.0 - share) + b * share));
            let known = Plane { values: values.collect(), ..area.0 };
            // Where neither print reaches, the ridges go on as they last ran.
            let beyond = known.blurred(4.0).zip(&known.blurred(10.0), |near, far| near + 0.1 * far);
            Field(known.blurred(0.7).zip(&beyond, |known, beyond| known + 0.1 * beyond))
        };
        let doubled = [mixed(|point| point.x), mixed(|point| point.y)];
        Self { width: WIDTH, height: HEIGHT, doubled, area, centre, lean: 0.0 }
    }

    /// The doubled angle at an `offset` from the centre, once this flow is upright, and mirrored if
    /// `side` is −1. It is of unit length on the finger, and zero off it.
    fn upright_doubled(&self, offset: Point, side: f32) -> Point {
        let lean = Point::towards(self.lean);
        let pixel = self.centre + Point::new(side * offset.x, offset.y).rotated(lean);
        let doubled =
            Point::new(self.doubled[0].at(pixel), self.doubled[1].at(pixel)).rotated_back(lean.rotated(lean));
        Point::new(doubled.x, side * doubled.y) * (self.area.at(pixel) / (doubled.length() + 1e-12))
    }
}
