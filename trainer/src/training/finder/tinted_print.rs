//! A reader's print in colour, which the finder must not take for a finger.

use std::sync::LazyLock;

use ridgeprint::Image;
use ridgeprint::geometry::Point;
use ridgeprint::photo::{Grid, Picture, Thumbnail};

use crate::random::Random;
use crate::synthesis::Population;

static PRINTS: LazyLock<Vec<Image>> = LazyLock::new(|| {
    (0..64)
        .flat_map(|finger| Population::new(0).finger(finger).impressions(1))
        .map(|print| print.image)
        .collect()
});

/// A print in any ink on any paper, with its finger at about this `radius` in pixels.
pub fn tinted_print(size: [usize; 2], radius: f32, random: &mut Random) -> Thumbnail {
    let print = random.pick(&PRINTS);
    let picture =
        Picture { width: print.width(), height: print.height(), channels: 1, bytes: print.pixels() };
    let middle = |width: usize, height: usize| Point::new(width as f32, height as f32) * 0.5;
    let step = Point::towards(random.radians()) * (140.0 / radius);
    let origin =
        middle(picture.width, picture.height) + random.offset(30.0) - middle(size[0], size[1]).rotated(step);
    let grey = picture.thumbnail(&Grid { origin, step, size });
    let mut colours =
        [(0.0, 0.7), (0.6, 1.0)].map(|(least, most)| [(); 3].map(|()| random.between(least, most)));
    if random.chance(0.5) {
        colours.iter_mut().for_each(|colour| colour.sort_by(|a, b| b.total_cmp(a)));
    }
    colours.rotate_left(usize::from(random.chance(0.3)));
    let [ink, paper] = colours;
    let tinted =
        |level: f32| std::array::from_fn(|channel| ink[channel] + (paper[channel] - ink[channel]) * level);
    Thumbnail {
        size,
        pixels: grey.pixels.iter().map(|pixel| Some(tinted(pixel.map_or(1.0, |grey| grey[0])))).collect(),
    }
}
