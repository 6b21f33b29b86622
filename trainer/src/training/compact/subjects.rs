//! The fingers that a step trains on: fresh synthetic twins, and real fingers made new.

use std::borrow::Cow;

use ridgeprint::geometry::Point;

use super::pool::RealFinger;
use crate::random::Random;
use crate::synthesis::{Pattern, Shape, Skin};

/// The share of synthetic fingers that follow a real print's flow, where there are any.
const REAL_FLOW_SHARE: f32 = 0.65;

/// A finger from which two views are to be made.
pub struct Subject<'a> {
    first: Cow<'a, Skin>,
    /// Another impression of a real finger, in the same frame.
    second: Option<&'a Skin>,
    /// The index of a real finger, which may be drawn more than once.
    pub real: Option<usize>,
    pub shape: Shape,
    /// A point of the skin. Twins share it, so that only their minutiae tell their crops apart.
    pub focus: Point,
}

impl<'a> Subject<'a> {
    /// `count` synthetic fingers with one flow.
    pub fn twins(real: &[RealFinger], count: usize, random: &mut Random) -> Vec<Self> {
        let borrowed = !real.is_empty() && random.chance(REAL_FLOW_SHARE);
        let (flow, shape) = if borrowed {
            let finger = random.pick(real);
            (Cow::Borrowed(&random.pick(&finger.prints).flow), Shape::of_another_finger(random))
        } else {
            (Cow::Owned(Pattern::draw(random).flow(random)), Shape::unchanged(random))
        };
        let grow = Skin::twins(&flow, random);
        let skins: Vec<Skin> = (0..count).map(|_| grow(random)).collect();
        let focus = skins[0].some_point(random);
        skins
            .into_iter()
            .map(|skin| Self { first: Cow::Owned(skin), second: None, real: None, shape, focus })
            .collect()
    }

    /// A real finger, or a synthetic one if there is none.
    pub fn real(real: &'a [RealFinger], random: &mut Random) -> Self {
        if real.is_empty() {
            return Self::twins(real, 1, random).remove(0);
        }
        let index = random.below(real.len());
        let finger = &real[index];
        let (first, second) = match finger.registered.len() {
            0 => (&random.pick(&finger.prints).skin, None),
            _ => (&finger.prints[0].skin, Some(random.pick(&finger.registered))),
        };
        let (shape, focus) = (Shape::of_another_finger(random), first.some_point(random));
        Self { first: Cow::Borrowed(first), second, real: Some(index), shape, focus }
    }

    /// The skin for each of the two views.
    pub fn skins(&self) -> [&Skin; 2] {
        [&self.first, self.second.unwrap_or(&self.first)]
    }
}
