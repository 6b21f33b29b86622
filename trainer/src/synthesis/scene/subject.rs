//! A synthetic person's hand, and everyday photos of it, each reproducible from a seed.

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use ridgeprint::geometry::Point;
use ridgeprint::photo::Fingertip;

use super::{Anatomy, Gesture, Lens, Scene};
use crate::random::Random;
use crate::synthesis::{Population, Skin};

/// One hand. Its index, middle, ring and little fingers are four consecutive fingers of a
/// [`Population`], so there are a reader's prints of them too.
pub struct Subject {
    anatomy: Anatomy,
    skins: Vec<Skin>,
}

/// How a photo is taken.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub gesture: Gesture,
    pub size: [usize; 2],
    pub pixels_per_millimetre: f32,
    /// How far clockwise of upright the fingers point.
    pub radians: f32,
    pub lens: Lens,
    /// The JPEG's, from 1 to 100.
    pub quality: u8,
}

pub struct Photo {
    pub jpeg: Vec<u8>,
    /// The pads that face the camera, the index finger first.
    pub fingertips: Vec<Fingertip>,
}

impl Shot {
    /// A fair photo at any angle: 3 megapixels of a hand, or 1 of a fingertip.
    pub fn draw(gesture: Gesture, random: &mut Random) -> Self {
        let (size, scale) = match gesture {
            Gesture::Fingertip => ([864, 1152], random.scale_between(13.0, 26.0)),
            _ => ([1512, 2016], random.scale_between(10.0, 14.0)),
        };
        let (radians, lens, quality) =
            (random.radians(), Lens::steady(random), random.between(80.0, 96.0) as u8);
        Self { gesture, size, pixels_per_millimetre: scale, radians, lens, quality }
    }
}

impl Subject {
    /// The hand whose index finger is number `first`.
    pub fn new(population: &Population, first: u64) -> Self {
        let skins = (0..4).map(|finger| population.finger(first + finger).into_skin()).collect();
        Self { anatomy: Anatomy::draw(&mut Random::keyed(&[population.seed, first, 1])), skins }
    }

    pub fn photograph(&self, shot: &Shot, random: &mut Random) -> Photo {
        Self::photograph_together(&[(self, Point::default())], shot, random)
    }

    /// Several hands, each with its fingertips so many millimetres from the middle of the photo.
    pub fn photograph_together(subjects: &[(&Self, Point)], shot: &Shot, random: &mut Random) -> Photo {
        let direction = Point::new(shot.radians.sin(), -shot.radians.cos());
        let hands = subjects.iter().map(|&(subject, place)| {
            let key = random.key();
            let posed = |top| subject.anatomy.posed(shot.gesture, top, direction, &mut Random::keyed(&[key]));
            let shown = if shot.gesture == Gesture::Fingertip { 1 } else { 4 };
            let centres = posed(Point::default())
                .fingers
                .into_iter()
                .take(shown)
                .map(|finger| finger.fingertip().centre);
            let middle = centres.fold(Point::default(), |sum, centre| sum + centre) * (shown as f32).recip();
            (posed(place - middle + random.offset(2.0)), &subject.skins[..])
        });
        let scene =
            Scene { size: shot.size, pixel: shot.pixels_per_millimetre.recip(), hands: hands.collect() };
        let ([width, height], mut jpeg) = (shot.size.map(|side| side as u32), Vec::new());
        JpegEncoder::new_with_quality(&mut jpeg, shot.quality)
            .encode(&scene.render(&shot.lens, random), width, height, ExtendedColorType::Rgb8)
            .expect("a scene has three bytes for each pixel");
        Photo { jpeg, fingertips: scene.pads() }
    }
}
