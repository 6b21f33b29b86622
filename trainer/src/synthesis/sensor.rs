//! How each kind of reader turns contact into grey levels.

use clap::ValueEnum;
use ridgeprint::image::Plane;
use serde::Serialize;

use super::field::{Grain, Undulation, add_noise};
use super::{Field, Impression, marks};
use crate::random::Random;

/// A way of capturing a print.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Sensor {
    /// Bright and a little soft, with the residue of earlier touches.
    Optical,
    /// Grey, low in contrast and noisy, with stripes.
    Capacitive,
    /// Ridges and valleys to either side of a mid-grey.
    Thermal,
    /// A card, with its lettering, rules and punch holes.
    Inked,
}

impl Sensor {
    pub fn draw(random: &mut Random) -> Self {
        *random.pick(&[
            Self::Optical,
            Self::Optical,
            Self::Optical,
            Self::Capacitive,
            Self::Capacitive,
            Self::Thermal,
            Self::Inked,
        ])
    }

    /// The picture of `ink`, which is 1 where a ridge touches and 0 where nothing does.
    pub(super) fn capture(self, ink: &Plane, mut mask: Field, random: &mut Random) -> Impression {
        let (paper, contrast, blur, noise) = match self {
            Self::Optical => (random.between(0.7, 1.1), random.between(0.3, 1.0), 1.5, 0.025),
            Self::Capacitive => (random.between(0.35, 0.85), random.between(0.15, 0.45), 1.0, 0.04),
            Self::Thermal => (random.between(0.2, 0.6), random.between(0.6, 1.4), 1.1, 0.03),
            Self::Inked => (random.between(0.85, 1.0), random.scale_between(0.15, 0.8), 1.2, 0.025),
        };
        // Readers overexpose their background, but not so far that the ridges go too.
        let paper = paper.min(1.0 + 0.1 * contrast);
        let mut ink = ink.blurred(random.between(0.4, blur));
        match self {
            Self::Optical => residue(&mut ink, random),
            Self::Capacitive => stripes(&mut ink, random),
            Self::Thermal => ink = ink.zip(&ink.box_mean(5), |ink, mean| ink - 0.85 * mean),
            Self::Inked => {}
        }
        let shading = Undulation::new(random.between(40.0, 150.0), random.between(0.0, 0.06), random);
        let paper = Field::from_fn(ink.width, ink.height, |pixel| paper + shading.at(pixel));
        let mut grey = ink.zip(&paper.expanded(ink.width, ink.height), |ink, paper| paper - contrast * ink);
        for grain in [Grain::White, Grain::Fine, Grain::Speckle] {
            add_noise(
                &mut grey,
                grain,
                noise * random.between(0.0, 1.0).powi(2) / (1.0 + grain as u8 as f32 / 2.0),
                random,
            );
        }
        dirt(&mut grey, random);
        if self == Self::Inked {
            card_printing(&mut grey, &mut mask, random);
        }
        Impression { grey: grey.map(|value| value.clamp(0.0, 1.0)), mask }
    }
}

/// A faint earlier print: this one, upside down.
fn residue(ink: &mut Plane, random: &mut Random) {
    if random.chance(0.35) {
        let strength = random.between(0.02, 0.08);
        let earlier: Vec<f32> = ink.values.iter().rev().copied().collect();
        ink.values.iter_mut().zip(earlier).for_each(|(ink, earlier)| *ink += strength * earlier);
    }
}

fn stripes(ink: &mut Plane, random: &mut Random) {
    let sigma = random.between(0.0, 0.07);
    let columns: Vec<f32> = (0..ink.width).map(|_| random.normal(sigma)).collect();
    for row in ink.values.chunks_exact_mut(ink.width) {
        let offset = random.normal(sigma / 3.0);
        row.iter_mut().zip(&columns).for_each(|(ink, column)| *ink += column + offset);
    }
}

/// Specks, and now and then the line of the sensor's frame.
fn dirt(grey: &mut Plane, random: &mut Random) {
    let shade = random.between(0.1, 0.6);
    for _ in 0..(grey.values.len() as f32 * random.between(0.0, 1.0).powi(6) / 400.0) as usize {
        let speck = marks::somewhere(grey, random.between(0.0, 4.0), random.radians(), random);
        marks::stroke(grey, speck, random.between(0.3, 2.0), shade);
    }
    if random.chance(0.12) {
        let line = marks::somewhere(grey, 900.0, random.radians(), random);
        marks::stroke(grey, line, random.between(0.5, 3.0), random.between(0.0, 1.0));
    }
}

fn card_printing(grey: &mut Plane, mask: &mut Field, random: &mut Random) {
    let black = random.between(0.05, 0.35);
    if random.chance(0.4) {
        let line = marks::somewhere(grey, random.between(100.0, 400.0), random.normal(0.2), random);
        marks::Font::draw(random.between(18.0, 40.0), random).write(grey, line, black, random);
    }
    if random.chance(0.08) {
        let (hole, radius) = (random.point_in(grey.width, grey.height), random.between(30.0, 65.0));
        marks::stroke(grey, [hole; 2], radius, black);
        let step = Field::STEP as f32;
        marks::stroke(&mut mask.0, [hole * step.recip(); 2], radius / step, 0.0);
    }
}
