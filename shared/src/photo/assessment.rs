//! A quick verdict on a camera's frame, which runs no recognition network.

use ridgeprint_core::PhotoAdvice;
use serde::Serialize;

use super::finder::{Candidate, WHOLE_SUPPORT};
use super::hand::one_hand;
use super::spectrum::wave_at;
use super::{Finder, Fingertip, Grid, Picture};
use crate::geometry::Point;

/// A finger's radius in pixels: under the first its ridges are finer than the pixels can show, and
/// under the second they are lost to a slight blur.
pub(super) const LEAST_RADIUS: f32 = 45.0;
const SMALL_RADIUS: f32 = 55.0;
const AMPLE_RADIUS: f32 = 75.0;
/// As a share of the picture's shorter side.
const STRAY_RADIUS: f32 = 0.07;
/// The mean level of a dark pad or picture, and the level at which a pixel is washed out.
const DARK_LEVEL: f32 = 0.16;
const WASHED_OUT_LEVEL: f32 = 0.95;
const WASHED_OUT_SHARE: f32 = 0.25;
/// The least sharpness of a frame that is worth extracting.
const LEAST_SHARPNESS: f32 = 0.15;
/// Where ridges are measured, in radii from a pad's centre.
const WINDOWS: [Point; 5] = [
    Point::new(0.0, -0.7),
    Point::new(-0.4, -0.3),
    Point::new(0.4, -0.3),
    Point::new(-0.3, 0.4),
    Point::new(0.3, 0.4),
];

/// Whether a frame is worth extracting.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Assessment {
    /// How to get a better frame; `None` if this one will do.
    pub advice: Option<PhotoAdvice>,
    /// How clear the ridges are, from 0 to 1.
    pub sharpness: f32,
    /// The fingertips of the hand, in the order in which they would lie on a reader.
    pub fingertips: Vec<Fingertip>,
}

impl Assessment {
    /// Its cost hardly depends on the picture's size.
    #[doc(hidden)]
    pub fn of(picture: &Picture, finder: &Finder) -> Self {
        let survey = finder.survey(picture);
        let mut candidates = survey.candidates();
        // Mere hints are looked at closely, as extraction would, or a usable frame would never be taken.
        if one_hand(&candidates, picture).is_err() {
            candidates =
                finder.close_ups(picture, &survey).iter().map(|close_up| close_up.candidate).collect();
        }
        let fingertips = match one_hand(&candidates, picture) {
            Ok(fingertips) => fingertips,
            Err(advice) => return Self { advice: Some(advice), sharpness: 0.0, fingertips: Vec::new() },
        };
        let windows = fingertips.iter().flat_map(|fingertip| {
            let shows = move |&&window: &&Point| picture.contains(fingertip.unrolled_to_picture(window));
            WINDOWS.iter().filter(shows).map(move |&window| wave_at(picture, fingertip, window).clarity)
        });
        let sharpness = mean(windows);
        let will_do = sharpness >= LEAST_SHARPNESS && mean_radius(&fingertips) >= SMALL_RADIUS;
        let advice = (!will_do).then(|| without_ridges(picture, &fingertips, &candidates));
        Self { advice, sharpness, fingertips }
    }
}

pub(super) fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / f32::max(count, 1.0)
}

fn mean_radius(fingertips: &[Fingertip]) -> f32 {
    mean(fingertips.iter().map(|fingertip| fingertip.radius))
}

fn levels(picture: &Picture, grid: Grid) -> impl Iterator<Item = f32> + use<> {
    picture
        .thumbnail(&grid)
        .pixels
        .into_iter()
        .flatten()
        .map(|[red, green, blue]| 0.3 * red + 0.59 * green + 0.11 * blue)
}

/// The advice for a picture in which no pad was found.
pub fn without_a_hand(picture: &Picture) -> PhotoAdvice {
    let is_black = levels(picture, picture.overview(32 * 32)).all(|level| level < DARK_LEVEL);
    if is_black { PhotoAdvice::MoreLight } else { PhotoAdvice::ShowFingertips }
}

/// The advice for `fingertips` that show no ridges. Beside a nail, they are likelier knuckles than blurred pads,
/// and a small one alone is likelier some other thing.
pub fn without_ridges(picture: &Picture, fingertips: &[Fingertip], found: &[Candidate]) -> PhotoAdvice {
    let is_nail = |found: &Candidate| found.back > WHOLE_SUPPORT && !fingertips.contains(&found.fingertip);
    let is_stray =
        matches!(fingertips, [lone] if lone.radius < STRAY_RADIUS * picture.width.min(picture.height) as f32);
    if is_stray || found.iter().any(is_nail) {
        PhotoAdvice::ShowFingertips
    } else {
        likeliest_fault(picture, fingertips)
    }
}

/// Why the ridges of these `fingertips` are unclear.
pub fn likeliest_fault(picture: &Picture, fingertips: &[Fingertip]) -> PhotoAdvice {
    let of_pad = |fingertip: &Fingertip| {
        let step = fingertip.right() * (fingertip.radius / 8.0);
        levels(picture, Grid { origin: fingertip.place(Point::new(-0.6, -0.9)), step, size: [10, 16] })
    };
    let levels: Vec<f32> = fingertips.iter().flat_map(of_pad).collect();
    match mean_radius(fingertips) {
        ..SMALL_RADIUS => PhotoAdvice::Closer,
        _ if mean(levels.iter().copied()) < DARK_LEVEL => PhotoAdvice::MoreLight,
        _ if mean(levels.iter().map(|&level| f32::from(level > WASHED_OUT_LEVEL))) > WASHED_OUT_SHARE => {
            PhotoAdvice::LessGlare
        }
        ..AMPLE_RADIUS => PhotoAdvice::Closer,
        _ => PhotoAdvice::HoldStill,
    }
}
