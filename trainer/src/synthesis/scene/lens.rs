//! What a phone does to the light: blur, exposure, white balance, a tone curve, noise and sharpening.

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::colour::Colour;
use crate::random::Random;

#[derive(Clone, Copy, Debug)]
pub struct Lens {
    /// The deviation of the blur, in pixels.
    pub blur: f32,
    /// The light that skin is exposed to give, where 1 is white.
    pub exposure: f32,
    /// The deviation of the noise, where 1 is white.
    pub noise: f32,
    pub sharpening: f32,
    pub saturation: f32,
    pub contrast: f32,
    /// The error of the white balance: the deviation of the logarithm of each channel's gain.
    pub cast: f32,
    /// The share of the range over which highlights roll off, instead of clipping.
    pub shoulder: f32,
}

impl Lens {
    /// Any phone in any hands.
    pub fn draw(random: &mut Random) -> Self {
        Self {
            blur: if random.chance(0.2) { random.between(0.6, 1.6) } else { random.between(0.2, 0.6) },
            exposure: if random.chance(0.3) {
                random.between(0.5, 1.3)
            } else {
                random.scale_between(0.025, 0.6)
            },
            noise: random.scale_between(0.001, 0.025),
            sharpening: random.between(-0.5, 0.8).max(0.0),
            saturation: if random.chance(0.08) { 0.0 } else { random.between(0.6, 1.5) },
            contrast: random.between(0.0, 0.6),
            cast: if random.chance(0.25) { 0.3 } else { 0.07 },
            shoulder: random.between(0.02, 0.5),
        }
    }

    /// A phone that is held still, in fair light.
    pub fn steady(random: &mut Random) -> Self {
        Self {
            blur: random.between(0.5, 0.9),
            exposure: random.scale_between(0.1, 0.45),
            noise: random.scale_between(0.003, 0.01),
            saturation: random.between(0.9, 1.15),
            cast: 0.07,
            ..Self::draw(random)
        }
    }

    /// Red, green and blue bytes of `light`, in which skin has this `luminance`.
    pub fn develop(&self, light: &[Colour], width: usize, luminance: f32, random: &mut Random) -> Vec<u8> {
        let cast = Colour::tint(self.cast, random);
        let gains = cast * (self.exposure / luminance / cast.luminance());
        let channels = [0, 1, 2].map(|channel| {
            let values = light.iter().map(|colour| colour.0[channel] * gains.0[channel]).collect();
            let plane =
                Plane { width, height: light.len() / width, values }.blurred(self.blur).map(|light| {
                    let excess = (light + self.shoulder - 1.0).max(0.0);
                    let level = (light - excess
                        + self.shoulder * excess / Point::new(excess, self.shoulder).length())
                    .max(0.0)
                    .sqrt();
                    level + self.contrast * (level * level * (3.0 - 2.0 * level) - level) * level
                });
            plane.zip(&plane.box_mean(1), |level, mean| level + self.sharpening * (level - mean))
        });
        let pixel = |index: usize| {
            let colour = Colour(channels.each_ref().map(|channel| channel.values[index]));
            let (colour, noise) = (
                Colour::grey(colour.luminance()).towards(colour, self.saturation),
                random.normal(self.noise),
            );
            colour.0.map(|level| ((level + noise) * 255.0 + 0.5) as u8)
        };
        (0..light.len()).map(pixel).collect::<Vec<_>>().into_flattened()
    }
}
