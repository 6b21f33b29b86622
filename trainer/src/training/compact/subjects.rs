//! The fingers that a group is made of: fresh synthetic twins, and real fingers made new.

use std::borrow::Cow;

use ridgeprint::geometry::Point;

use super::pool::RealFinger;
use crate::random::Random;
use crate::synthesis::{Flow, Pattern, Shape, Skin};

/// The share of synthetic fingers that follow real prints' flows, where there are any.
const REAL_FLOW_SHARE: f32 = 0.7;
/// The flows among which one is found to blend another with.
const BLEND_CANDIDATES: usize = 4;

/// A finger from which two captures are to be made.
pub struct Subject<'a> {
    first: Cow<'a, Skin>,
    /// Another impression of a real finger, in the same frame.
    second: Option<&'a Skin>,
    /// Twins share it, as do two draws of one real finger.
    pub family: u64,
    pub shape: Shape,
    /// A point of the skin. Twins share it, so that only their minutiae tell their captures apart.
    pub focus: Point,
}

impl<'a> Subject<'a> {
    /// `count` synthetic fingers with one flow.
    pub fn twins(real: &[RealFinger], count: usize, random: &mut Random) -> Vec<Self> {
        let (flow, shape) = if !real.is_empty() && random.chance(REAL_FLOW_SHARE) {
            let mut some_flow = || {
                let finger = random.pick(real);
                &random.pick(&finger.prints).flow
            };
            let (flow, others): (_, [&Flow; BLEND_CANDIDATES]) =
                (some_flow(), std::array::from_fn(|_| some_flow()));
            (flow.blended(&others, random), Shape::of_another_finger(random))
        } else {
            (Pattern::draw(random).flow(random), Shape::unchanged(random))
        };
        let grow = Skin::twins(&flow, random);
        let skins: Vec<Skin> = (0..count).map(|_| grow(random)).collect();
        let (focus, family) = (focus(&skins[0], random), random.key());
        skins
            .into_iter()
            .map(|skin| Self { first: Cow::Owned(skin), second: None, family, shape, focus })
            .collect()
    }

    /// `count` real fingers, of one person as far as can be, since those are the likest impostors.
    /// Synthetic ones make up the number.
    pub fn neighbours(real: &'a [RealFinger], count: usize, random: &mut Random) -> Vec<Self> {
        let mut order = random.some_of((0..real.len()).collect(), real.len());
        let person = order.first().map(|&first| &real[first].person);
        order.sort_by_key(|&index| Some(&real[index].person) != person);
        let mut subjects: Vec<Self> =
            order.iter().take(count).map(|&index| Self::real(&real[index], index, random)).collect();
        while subjects.len() < count {
            subjects.extend(Self::twins(real, 1, random));
        }
        subjects
    }

    fn real(finger: &'a RealFinger, index: usize, random: &mut Random) -> Self {
        let (first, second) = match finger.registered.len() {
            0 => (&random.pick(&finger.prints).skin, None),
            _ => (&finger.prints[0].skin, Some(random.pick(&finger.registered))),
        };
        let (shape, focus) = (Shape::of_another_finger(random), focus(first, random));
        Self { first: Cow::Borrowed(first), second, family: index as u64, shape, focus }
    }

    /// The skin for each of the two captures.
    pub fn skins(&self) -> [&Skin; 2] {
        [&self.first, self.second.unwrap_or(&self.first)]
    }
}

/// Now and then a sensor catches only the tip, a side, or the skin above the joint.
fn focus(skin: &Skin, random: &mut Random) -> Point {
    match random.chance(0.3) {
        true => skin.centre + (skin.some_point(random) - skin.centre) * 0.8,
        false => skin.centre + Point::new(random.normal(25.0), 15.0 + random.normal(40.0)),
    }
}
