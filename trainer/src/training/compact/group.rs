//! A few fingers that are told apart from one another, each captured twice; and some non-prints.

use super::capture::{Capture, Picture, WINDOW_SIDE};
use super::pool::RealFinger;
use super::subjects::Subject;
use crate::random::Random;
use crate::synthesis::{Touch, non_print};

/// The sizes of the families of twins.
const TWINS: [usize; 2] = [3, 2];
pub const REAL_FINGERS: usize = 3;
pub const GROUP_FINGERS: usize = TWINS[0] + TWINS[1] + REAL_FINGERS;
const NON_PRINTS: usize = 2;
/// The images of a group that pass through the trunk.
pub const GROUP_IMAGES: usize = 2 * GROUP_FINGERS + NON_PRINTS;
/// The share of non-prints that are the residue of a touch.
const RESIDUE_SHARE: f32 = 0.15;

pub struct Finger {
    pub captures: [Capture; 2],
    /// See [`Subject::family`].
    pub family: u64,
    pub is_real: bool,
}

pub struct Group {
    pub fingers: Vec<Finger>,
    pub non_prints: [Picture; NON_PRINTS],
}

impl Group {
    pub fn render(real: &[RealFinger], random: &mut Random) -> Self {
        let mut subjects: Vec<Subject> =
            TWINS.iter().flat_map(|&count| Subject::twins(real, count, random)).collect();
        subjects.extend(Subject::neighbours(real, REAL_FINGERS, random));
        let finger = |subject: &Subject| {
            // Most touches of a finger are near one another, and some hardly overlap.
            let spread = if random.chance(0.3) { 50.0 } else { 20.0 };
            let captures = subject.skins().map(|skin| {
                let mut anchors = (0..4).map(|_| subject.focus + random.offset(spread));
                let anchor = anchors.find(|&anchor| skin.area.at(anchor) > 0.5).unwrap_or(subject.focus);
                Capture::render(skin, subject.shape, anchor, random)
            });
            Finger { captures, family: subject.family, is_real: subject.skins()[0].is_real }
        };
        let fingers = subjects.iter().map(finger).collect();
        let non_prints = std::array::from_fn(|_| {
            let side = 2 * WINDOW_SIDE;
            let impression = if random.chance(RESIDUE_SHARE) {
                let subject = random.pick(&subjects);
                let (skin, pose) = (subject.skins()[0], (subject.focus, random.normal(0.3)));
                Touch::draw(skin, subject.shape, side, pose, random).residue(skin, random)
            } else {
                non_print([side; 2], random)
            };
            Picture::new(impression)
        });
        Self { fingers, non_prints }
    }
}
