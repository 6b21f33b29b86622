//! From the fingertips that were found to those of one hand, in order.

use ridgeprint_core::PhotoAdvice;

use super::assessment::without_a_hand;
use super::finder::{Candidate, LEAST_SUPPORT, WHOLE_SUPPORT};
use super::{Fingertip, Picture};
use crate::geometry::Point;
use crate::template::HAND_FINGERS;

/// A neighbour that shows less than this share of what the clearest finger does is only in the way.
const LEAST_SHARE: f32 = 0.5;
/// Neighbouring fingers of a spread hand: their centres' distance in radii, the cosine between them,
/// and the ratio of their radii.
const FURTHEST_NEIGHBOUR: f32 = 7.5;
const LEAST_COSINE: f32 = 0.6;
const LARGEST_RATIO: f32 = 1.6;
/// In radii.
const FINGER_LENGTH: f32 = 9.0;
/// Other pads of this much support, and not much smaller than the hand's, are a second hand.
const SECOND_HAND_SUPPORT: f32 = 1.4;

fn are_neighbours(a: &Fingertip, b: &Fingertip) -> bool {
    (a.centre - b.centre).length() < FURTHEST_NEIGHBOUR * a.radius.midpoint(b.radius)
        && a.direction.dot(b.direction) > LEAST_COSINE
        && (LARGEST_RATIO.recip()..LARGEST_RATIO).contains(&(a.radius / b.radius))
}

/// Whether `found` is a lower part of the finger that ends in `other`.
fn is_further_down(found: &Candidate, other: &Candidate) -> bool {
    let at = other.fingertip.radii(found.fingertip.centre);
    // Two that point apart each lie behind the other.
    let share =
        if other.fingertip.direction.dot(found.fingertip.direction) > 0.0 { LEAST_SHARE } else { 1.0 };
    other.support() > share * found.support() && at.x.abs() < 1.0 && (1.0..FINGER_LENGTH).contains(&at.y)
}

/// The connected components of `pads` that face the camera, the one with the most skin first.
fn groups(pads: impl Iterator<Item = Candidate>) -> Vec<Vec<Candidate>> {
    let mut groups: Vec<Vec<Candidate>> = Vec::new();
    for pad in pads {
        let touches = |group: &mut Vec<Candidate>| {
            group.iter().any(|other| are_neighbours(&pad.fingertip, &other.fingertip))
        };
        let joined = groups.extract_if(.., touches).flatten().chain([pad]).collect();
        groups.push(joined);
    }
    // A washed-out pad can look like a nail, but a hand shows one side only.
    groups.retain(|group| group.iter().map(|found| found.pad - found.back).sum::<f32>() > 0.0);
    let area = |group: &[Candidate]| {
        group.iter().map(|pad| pad.support() * pad.fingertip.radius.powi(2)).sum::<f32>()
    };
    groups.sort_by(|a, b| area(b).total_cmp(&area(a)));
    groups
}

/// The pads of the hand among `candidates`, in the order in which they would lie on a reader.
pub fn one_hand(candidates: &[Candidate], picture: &Picture) -> Result<Vec<Fingertip>, PhotoAdvice> {
    let mut found: Vec<Candidate> =
        candidates.iter().copied().filter(|found| found.support() >= LEAST_SUPPORT).collect();
    // Where fingers leave the picture they look like pads that are cut off, so whole ones come first.
    let is_whole = |found: &Candidate| picture.contains(found.fingertip.place(Point::new(0.0, -1.0)));
    if found.iter().any(|found| is_whole(found) && found.support() > WHOLE_SUPPORT) {
        found.retain(is_whole);
    }
    let is_last = |this: &Candidate| !found.iter().any(|other| is_further_down(this, other));
    let mut groups = groups(found.iter().copied().filter(is_last)).into_iter();
    let mut hand = groups.next().ok_or_else(|| without_a_hand(picture))?;
    let clearest = *hand.iter().max_by(|a, b| a.pad.total_cmp(&b.pad)).expect("a group has a pad");
    let is_near = |other: &&Candidate| other.fingertip.radius > clearest.fingertip.radius / 2.0;
    let is_a_hand = |group: Vec<Candidate>| {
        group.iter().filter(is_near).map(|other| other.pad).sum::<f32>() > SECOND_HAND_SUPPORT
    };
    hand.retain(|found| {
        found.pad >= clearest.pad
            || found.support() > LEAST_SHARE * clearest.pad && picture.contains(found.fingertip.centre)
    });
    if hand.len() > HAND_FINGERS + 1 || groups.any(is_a_hand) {
        return Err(PhotoAdvice::OneHand);
    }
    let mut fingers: Vec<Fingertip> = hand.iter().map(|found| found.fingertip).collect();
    let up = fingers.iter().fold(Point::default(), |sum, finger| sum + finger.direction);
    // Of five, the thumb lies furthest back.
    fingers.sort_by(|a, b| b.centre.dot(up).total_cmp(&a.centre.dot(up)));
    fingers.truncate(HAND_FINGERS);
    // A print is the mirror image of a photo, so its fingers run from the photo's right to its left.
    fingers.sort_by(|a, b| up.cross(b.centre).total_cmp(&up.cross(a.centre)));
    Ok(fingers)
}
