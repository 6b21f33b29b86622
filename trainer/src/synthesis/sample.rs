//! Whole synthetic fingers and their labelled impressions, each reproducible from a seed.

use ridgeprint::geometry::Point;
use ridgeprint::{Dpi, Image, Minutia};

use super::{Field, Flaws, Flow, Pattern, Sensor, Shape, Skin, Touch, Warp};
use crate::random::Random;

const SIZE: [usize; 2] = [352, 416];

/// What kind of fingers to make; whatever is left open is drawn at random.
#[derive(Clone, Copy)]
pub struct Population<'a> {
    pub seed: u64,
    /// Consecutive fingers that share a flow.
    pub twins: u64,
    pub pattern: Option<Pattern>,
    pub sensor: Option<Sensor>,
    /// Flows to use instead of the pattern classes.
    pub flows: &'a [Flow],
}

/// One finger of a [`Population`].
pub struct Sample {
    /// `None` for a flow taken from a real print.
    pub pattern: Option<Pattern>,
    skin: Skin,
    sensor: Sensor,
    random: Random,
}

/// An impression and the truth about it, in its own pixels.
pub struct LabelledPrint {
    pub image: Image,
    pub sensor: Sensor,
    pub centre: Point,
    /// How far clockwise of upright the finger lies.
    pub radians: f32,
    pub minutiae: Vec<Minutia>,
    pub mask: Field,
}

impl Population<'_> {
    /// Unrelated fingers of every class, on every sensor.
    pub fn new(seed: u64) -> Self {
        Self { seed, twins: 1, pattern: None, sensor: None, flows: &[] }
    }

    pub fn finger(&self, index: u64) -> Sample {
        let mut family = Random::keyed(&[self.seed, index / self.twins]);
        let pattern = self.flows.is_empty().then(|| self.pattern.unwrap_or(Pattern::draw(&mut family)));
        let flow = match pattern {
            Some(pattern) => pattern.flow(&mut family),
            None => family.pick(self.flows).clone(),
        };
        let mut random = Random::keyed(&[self.seed, index, 0]);
        let skin = Skin::twins(&flow, &mut family)(&mut random);
        Sample { pattern, skin, sensor: self.sensor.unwrap_or(Sensor::draw(&mut random)), random }
    }
}

impl Sample {
    pub fn into_skin(self) -> Skin {
        self.skin
    }

    /// `count` everyday touches on one sensor.
    pub fn impressions(mut self, count: u64) -> impl Iterator<Item = LabelledPrint> {
        (0..count).map(move |_| self.impression())
    }

    fn impression(&mut self) -> LabelledPrint {
        let Self { skin, sensor, random, .. } = self;
        let [width, height] = SIZE;
        let middle = Point::new(width as f32, height as f32) * 0.5;
        let warp = Warp {
            pixel: middle + random.offset(12.0),
            anchor: skin.centre + Point::new(0.0, 15.0) + random.offset(22.0),
            radians: random.normal(0.17),
            touch: Shape::of_touch(random.between(0.2, 0.9), random),
            finger: Shape::unchanged(random),
        };
        let wear = random.between(0.1, 0.7);
        let touch = Touch { size: SIZE, warp, pressed: warp.pixel, wear, flaws: Flaws::default() };
        let impression = touch.impress(skin, *sensor, random);

        let shows = |minutia: &Minutia| {
            let Point { x, y } = minutia.position;
            (0.0..=width as f32 - 1.0).contains(&x)
                && (0.0..=height as f32 - 1.0).contains(&y)
                && impression.mask.at(minutia.position) > 0.5
        };
        let minutiae =
            skin.minutiae.iter().flatten().map(|minutia| minutia.moved(|point| warp.to_impression(point)));
        LabelledPrint {
            image: Image::from_plane(&impression.grey, Dpi::default()).expect("the impression has this size"),
            sensor: *sensor,
            centre: warp.to_impression(skin.centre),
            radians: warp.radians,
            minutiae: minutiae.filter(shows).collect(),
            mask: impression.mask,
        }
    }
}
