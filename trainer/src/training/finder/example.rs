//! One generated thumbnail, and the votes that it should get.

use ridgeprint::geometry::Point;
use ridgeprint::photo::finder::network::{UNIT_RADIUS, VOTE_STRIDE, channel};
use ridgeprint::photo::{Fingertip, Thumbnail};

use super::tinted_print::tinted_print;
use crate::random::Random;
use crate::synthesis::scene::{Anatomy, Gesture, Lens, Scene, Side};

/// A typical finger's radius, in millimetres.
const FINGER_RADIUS: f32 = 7.8;
/// Fingertips of a larger radius, in pixels, are left to a smaller thumbnail.
const LARGEST_RADIUS: f32 = 32.0;

/// The least radius of a finger that fills its thumbnail.
const CROPPED_RADIUS: f32 = 12.0;

pub struct Example {
    pub input: Vec<f32>,
    /// [`channel::USED`] values for each vote.
    pub targets: Vec<f32>,
    /// How much each of those counts.
    pub weights: Vec<f32>,
}

/// How the finder comes to see a thumbnail.
#[derive(Clone, Copy)]
pub enum Framing {
    /// A part of a photo, at any scale.
    Anywhere,
    /// A photo that was cropped to about one fingertip.
    Cropped,
    /// A fingertip that a first look has brought nearly upright, and to nearly one size.
    CloseUp,
}

impl Framing {
    pub fn size(self, random: &mut Random) -> [usize; 2] {
        match self {
            Self::Anywhere => *random.pick(&[[96, 96], [80, 112], [112, 80]]),
            Self::Cropped => {
                *random.pick(&[[96, 44], [84, 48], [76, 56], [64, 64], [56, 76], [48, 84], [44, 96]])
            }
            Self::CloseUp => [64, 96],
        }
    }

    /// A fingertip's pose, in pixels from the thumbnail's middle.
    fn pose(self, [width, height]: [usize; 2], random: &mut Random) -> Fingertip {
        let anywhere = random.point_in(width, height) - Point::new(width as f32, height as f32) * 0.5;
        let (centre, radians, radius) = match self {
            Self::Anywhere if random.chance(0.1) => {
                (anywhere * 1.5, random.radians(), random.scale_between(16.0, 70.0))
            }
            Self::Anywhere => (anywhere * 0.7, random.radians(), random.scale_between(4.0, 16.0)),
            Self::Cropped if random.chance(0.5) => {
                (anywhere * 0.6, random.radians(), random.scale_between(2.5, 28.0))
            }
            Self::Cropped => {
                let lengthwise =
                    Point::new(f32::from(width >= height), f32::from(width < height)) * random.sign();
                let radius = width.min(height) as f32 * random.between(0.28, 0.58);
                let centre = lengthwise * (random.between(-0.25, 0.5) * width.max(height) as f32);
                (centre + random.offset(0.15 * radius), lengthwise.radians() + random.normal(0.22), radius)
            }
            Self::CloseUp => {
                let centre = Point::new(-2.0, -8.0) + random.offset(4.0);
                (centre, -std::f32::consts::FRAC_PI_2 + random.normal(0.15), 16.0 * random.normal(0.14).exp())
            }
        };
        Fingertip { centre, direction: Point::towards(radians), radius }
    }
}

fn scene(framing: Framing, size: [usize; 2], mut pose: Fingertip, random: &mut Random) -> Scene<'static> {
    // Hard negatives: the lower parts of fingers, which have a pad's shape between two creases.
    if random.chance(0.2) {
        if matches!(framing, Framing::CloseUp) {
            pose.direction = pose.direction.rotated(Point::towards(random.normal(0.4))) * random.sign();
            pose.radius *= random.scale_between(0.5, 1.8);
        }
        pose.centre = pose.place(Point::new(random.normal(0.5), -random.between(2.0, 9.0)));
    }
    let pixel = FINGER_RADIUS / pose.radius;
    if random.chance(0.12) {
        return Scene { size, pixel, hands: Vec::new() };
    }
    let gesture = [Gesture::Hand, Gesture::Fingertip, Gesture::Back][random.weighted(&[0.62, 0.2, 0.18])];
    let (anatomy, key) = (Anatomy::draw(random), random.key());
    let posed = |top, direction| anatomy.posed(gesture, top, direction, &mut Random::keyed(&[key]));
    let fingers = posed(Point::default(), pose.direction).fingers;
    let shown: Vec<usize> =
        (0..fingers.len()).filter(|&index| fingers[index].side != Side::Neither).collect();
    let chosen = *random.pick(&shown);
    let direction = pose.direction.rotated(pose.direction.rotated_back(fingers[chosen].direction));
    let centre = posed(Point::default(), direction).fingers[chosen].fingertip().centre;
    Scene { size, pixel, hands: vec![(posed(pose.centre * pixel - centre, direction), &[])] }
}

/// Which pixels lie inside a photo that was cropped to about the fingertip at `pose`.
fn crop(pose: Fingertip, random: &mut Random) -> impl Fn(Point) -> bool + use<> {
    let rotation = Point::towards(random.normal(0.25));
    let reach = if random.chance(0.3) { random.between(1.0, 4.0) } else { 1.0 };
    let [left, right, top, bottom] = [(0.75, 1.8), (0.75, 1.8), (0.3, 3.5), (1.0, 4.0)]
        .map(|(least, most)| reach * random.between(least, most));
    move |pixel| {
        let at = pose.radii(pixel).rotated(rotation);
        (-left..right).contains(&at.x) && (-top..bottom).contains(&at.y)
    }
}

fn rendered(scene: &Scene, random: &mut Random) -> Thumbnail {
    let bytes = scene.render(&Lens::draw(random), random);
    let pixels = bytes.as_chunks().0.iter().map(|colour| Some(colour.map(|byte| f32::from(byte) / 255.0)));
    Thumbnail { size: scene.size, pixels: pixels.collect() }
}

/// What lies about a photo that was rotated, or laid on a page or on another photo.
fn margin(size: [usize; 2], random: &mut Random) -> Thumbnail {
    if random.chance(0.5) {
        return rendered(&Scene { size, pixel: 1.0, hands: Vec::new() }, random);
    }
    Thumbnail { size, pixels: vec![Some([random.between(-0.4, 1.4).clamp(0.0, 1.0); 3]); size[0] * size[1]] }
}

impl Example {
    pub fn draw(framing: Framing, size: [usize; 2], random: &mut Random) -> Self {
        let pose = framing.pose(size, random);
        let scene = scene(framing, size, pose, random);
        let mut thumbnail = if scene.hands.is_empty() && random.chance(0.35) {
            tinted_print(size, pose.radius, random)
        } else {
            rendered(&scene, random)
        };
        let middle = Point::new(size[0] as f32, size[1] as f32) * 0.5;
        let is_in_crop = crop(Fingertip { centre: pose.centre + middle, ..pose }, random);
        let margin = random.chance(0.15).then(|| margin(size, random));
        // A close-up often reaches past the photo's edge.
        let is_cut = margin.is_some() || matches!(framing, Framing::CloseUp) && random.chance(0.45);
        let is_inside = |place| !is_cut || is_in_crop(place);
        for (index, pixel) in thumbnail.pixels.iter_mut().enumerate() {
            if !is_inside(Point::in_grid(index, size[0])) {
                *pixel = margin.as_ref().and_then(|margin| margin.pixels[index]);
            }
        }
        let input = thumbnail.standardised();
        let [across, down] = size.map(|side| side.div_ceil(VOTE_STRIDE));
        let places = (0..across * down).map(|index| Point::in_grid(index, across) * VOTE_STRIDE as f32);
        let nothing = Scene { hands: Vec::new(), ..scene };
        let vote_at = |place| match is_inside(place) {
            true => vote(&scene, place),
            false if margin.is_some() => vote(&nothing, place),
            false => Default::default(),
        };
        let (targets, weights): (Vec<_>, Vec<_>) = places.map(vote_at).unzip();
        Self { input, targets: targets.into_flattened(), weights: weights.into_flattened() }
    }
}

fn shows(scene: &Scene, place: Point) -> bool {
    (0.0..scene.size[0] as f32).contains(&place.x) && (0.0..scene.size[1] as f32).contains(&place.y)
}

/// The vote that should be cast at `place`, and the weight of each of its channels.
fn vote(scene: &Scene, place: Point) -> ([f32; channel::USED], [f32; channel::USED]) {
    let truth = scene.truth(place, 1.5);
    let (mut target, mut weight) = ([0.0; channel::USED], [0.0; channel::USED]);
    target[channel::SKIN] = truth.skin;
    weight[..channel::OFFSET].copy_from_slice(&[1.5, 1.5, 0.3]);
    let Some((Fingertip { centre, direction, radius }, side, cover)) = truth.fingertip else {
        return (target, weight);
    };
    // Only a photo that is cropped to one fingertip may lack its end.
    let needed = centre + direction * (radius * if radius < CROPPED_RADIUS { 1.0 } else { -0.5 });
    if side == Side::Neither || radius > LARGEST_RADIUS || !shows(scene, needed) {
        // Whether these count as fingertips depends on what lies outside the thumbnail.
        weight[..channel::SKIN].fill(1.0 - cover * if side == Side::Neither { 0.95 } else { 0.4 });
        return (target, weight);
    }
    target[if side == Side::Pad { channel::PAD } else { channel::BACK }] = cover;
    let offset = (centre - place) * radius.recip();
    target[channel::OFFSET..].copy_from_slice(&[
        offset.x,
        offset.y,
        direction.x,
        direction.y,
        (radius / UNIT_RADIUS).ln(),
    ]);
    // A small fingertip has few votes, so each counts for more.
    let emphasis = cover * (UNIT_RADIUS / radius).min(2.0);
    weight[..channel::SKIN].fill(1.5 + 1.5 * emphasis * emphasis);
    weight[channel::OFFSET..].copy_from_slice(&[1.0, 1.0, 1.5, 1.5, 3.0].map(|weight| weight * emphasis));
    (target, weight)
}
