//! A finger's ridges, apart from any one impression of them.

use ridgeprint::geometry::Point;
use ridgeprint::image::{Plane, Preprocessing};
use ridgeprint::{Image, Minutia};

use super::field::{Grain, Undulation, add_noise};
use super::growth::Bed;
use super::{DPI, Field, Flow};
use crate::random::Random;

/// An upright finger.
#[derive(Clone)]
pub struct Skin {
    /// About 1 on a ridge and −1 in a valley.
    pub ridges: Plane,
    /// 1 on the finger and 0 off it.
    pub area: Field,
    /// See [`Flow::centre`].
    pub centre: Point,
    /// See [`Flow::lean`].
    pub lean: f32,
    /// Known exactly for a synthetic finger, and for a real one only from its labels.
    pub minutiae: Option<Vec<Minutia>>,
    pub is_real: bool,
}

impl Skin {
    /// An endless family of fingers that share `flow` and a ridge period, and differ in minutiae.
    pub fn twins<'a>(flow: &'a Flow, random: &mut Random) -> impl Fn(&mut Random) -> Self + use<'a> {
        let typical = (9.2 + random.normal(1.15)).clamp(6.8, 12.0);
        let variation = Undulation::new(50.0, random.between(0.03, 0.08), random);
        // Ridges are finer towards the tip than towards the joint.
        let widening = random.between(0.0, 0.15);
        let period = Field::from_fn(flow.width, flow.height, |pixel| {
            typical
                * (1.0
                    + variation.at(pixel)
                    + widening * ((pixel.y - flow.centre.y) / 150.0).clamp(-0.5, 1.0))
        });
        let bed = Bed::new(flow, &period);
        move |random| {
            let (mut ridges, mut minutiae) = bed.grow(random);
            minutiae.retain(|minutia| flow.area.at(minutia.position) > 0.5);
            // Real ridges swell and narrow in the same places at every touch.
            add_noise(&mut ridges, Grain::Speckle, random.between(0.0, 0.2), random);
            Self {
                ridges,
                area: flow.area.clone(),
                centre: flow.centre,
                lean: flow.lean,
                minutiae: Some(minutiae),
                is_real: false,
            }
        }
    }

    /// The skin that a real print shows, given its [estimated](Flow::estimate) flow.
    pub fn of_print(image: &Image, flow: &Flow) -> Self {
        let levelling =
            Preprocessing { dpi: DPI, mean_radius: 10, deviation_radius: 16, deviation_floor: 0.01 };
        let ridges = levelling.apply(image).map(|value| -0.8 * value);
        Self {
            ridges,
            area: flow.area.clone(),
            centre: flow.centre,
            lean: flow.lean,
            minutiae: None,
            is_real: true,
        }
    }

    /// 1 if the line that begins at `minutia` is a ridge, which makes it an ending; −1 if it is a
    /// valley, which makes it a bifurcation; and between them if pressure could make it either.
    pub fn ending(&self, minutia: &Minutia) -> f32 {
        let ahead = |pixels: f32| self.ridges.at(minutia.position + Point::towards(minutia.radians) * pixels);
        (ahead(4.0) + ahead(7.0)).clamp(-1.0, 1.0)
    }

    /// A random point on the finger, or its centre if it has hardly any area.
    pub fn some_point(&self, random: &mut Random) -> Point {
        let mut tries = (0..50).map(|_| random.point_in(self.ridges.width, self.ridges.height));
        tries.find(|&point| self.area.at(point) > 0.9).unwrap_or(self.centre)
    }
}

#[cfg(test)]
mod tests {
    use ridgeprint::Dpi;

    use super::*;
    use crate::evaluation::agreeing;
    use crate::synthesis::Pattern;

    /// What mindtct, which shares no code with the generator, finds on the bare skin.
    fn detected(skin: &Skin) -> Vec<Minutia> {
        let image = Image::from_plane(&skin.ridges.map(|ridge| 0.5 - ridge / 2.0), Dpi::default()).unwrap();
        ridgeprint_baseline::detect(&image).unwrap()
    }

    #[test]
    fn the_labelled_minutiae_are_really_there_and_a_twin_has_others() {
        let random = &mut Random::keyed(&[3]);
        let flow = Pattern::RightLoop.flow(random);
        let grow = Skin::twins(&flow, random);
        let (skin, twin) = (grow(random), grow(random));
        let labels = skin.minutiae.as_ref().unwrap();
        let share = |skin: &Skin| agreeing(&detected(skin), labels) as f32 / labels.len() as f32;
        assert!(
            labels.len() > 20 && share(&skin) > 0.6 && share(&twin) < 0.3,
            "{} and {}",
            share(&skin),
            share(&twin)
        );
    }
}
