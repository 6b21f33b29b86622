//! What each minutia says of a pairing.

use super::MinutiaSet;
use super::minutia_set::Landmark;
use super::neighbourhood::Neighbourhood;
use super::pairing::{Landing, Pairing};
use super::tuning::{OVERLAP_MARGIN, SEEDS, WEIGHED};
use crate::geometry::{Point, at_least};

/// The number of [`Features`].
pub const FEATURES: usize = 16;
/// A minutia is paired, or left over in the first print, or left over in the second.
pub const ROLES: usize = 3;
const PAIRED: usize = 0;
const SPARE_IN_FIRST: usize = 1;
const SPARE_IN_SECOND: usize = 2;

/// What is known of a minutia and its counterpart, which is its partner or else the nearest. Each is about ±1.
pub type Features = [f32; FEATURES];

/// The minutiae in the overlap of one pairing, by their role.
#[derive(Clone, Debug, Default)]
pub struct Evidence(pub [Vec<Features>; ROLES]);

impl Evidence {
    /// That of the likeliest ways to lay `a` on `b`.
    pub fn of(a: &MinutiaSet, b: &MinutiaSet) -> Vec<Self> {
        let similarities = Neighbourhood::similarities(&a.neighbourhoods, &b.neighbourhoods);
        let key = |(index, similarity): (usize, &f32)| !u64::from(similarity.to_bits()) << 32 | index as u64;
        let mut seeds: Vec<u64> = similarities.iter().enumerate().map(key).collect();
        if seeds.len() > SEEDS {
            seeds.select_nth_unstable(SEEDS);
            seeds.truncate(SEEDS);
        }
        seeds.sort_unstable();
        let mut pairings: Vec<Pairing> = Vec::new();
        for index in seeds.into_iter().map(|key| key as u32 as usize) {
            let [from, to] = [index / b.landmarks.len(), index % b.landmarks.len()];
            if pairings.iter().all(|pairing| pairing.landings[from].partner != Some(to)) {
                pairings.push(Pairing::grow([a, b], [from, to]));
            }
        }
        pairings.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let weighed = pairings.iter().take(WEIGHED);
        weighed.map(|pairing| Overlay { a, b, pairing, similarities: &similarities }.evidence()).collect()
    }
}

struct Overlay<'a> {
    a: &'a MinutiaSet,
    b: &'a MinutiaSet,
    pairing: &'a Pairing,
    similarities: &'a [f32],
}

/// The index rides in the low bits of the squared distance, so that there is no branch.
fn nearest(places: impl Iterator<Item = Point>, to: Point) -> usize {
    let keys =
        places.zip(0u32..).map(|(place, index)| ((place - to).dot(place - to).to_bits() & !0xff) | index);
    usize::from(keys.min().unwrap_or(0) as u8)
}

impl Overlay<'_> {
    fn evidence(&self) -> Evidence {
        let Self { a, b, pairing: Pairing { landings, rotation, .. }, .. } = *self;
        let (mut evidence, mut is_paired) = (Evidence::default(), vec![false; b.landmarks.len()]);
        for (from, landing) in landings.iter().enumerate() {
            let places = [a.landmarks[from].position, landing.place];
            if let Some(to) = landing.partner {
                is_paired[to] = true;
                evidence.0[PAIRED].push(self.features([from, to], places, PAIRED));
            } else if b.depth(landing.place) > -OVERLAP_MARGIN {
                let to = nearest(b.landmarks.iter().map(|landmark| landmark.position), landing.place);
                evidence.0[SPARE_IN_FIRST].push(self.features([from, to], places, SPARE_IN_FIRST));
            }
        }
        for (to, landmark) in b.landmarks.iter().enumerate().filter(|&(to, _)| !is_paired[to]) {
            let from = nearest(landings.iter().map(|landing| landing.place), landmark.position);
            let place = a.landmarks[from].position
                + (landmark.position - landings[from].place).rotated_back(*rotation);
            if a.depth(place) > -OVERLAP_MARGIN {
                evidence.0[SPARE_IN_SECOND].push(self.features(
                    [from, to],
                    [place, landmark.position],
                    SPARE_IN_SECOND,
                ));
            }
        }
        evidence
    }

    /// Of a minutia in each print, at one point of the skin that has these `places` in the two.
    fn features(&self, [from, to]: [usize; 2], places: [Point; 2], role: usize) -> Features {
        let Self { a, b, pairing: &Pairing { ref landings, rotation, .. }, similarities } = *self;
        let (ours, theirs, Landing { place, variance, .. }): (Landmark, Landmark, _) =
            (a.landmarks[from], b.landmarks[to], landings[from]);
        let (miss, direction) = (theirs.position - place, ours.direction.rotated(rotation));
        let cosine = direction.dot(theirs.direction);
        let flow = match role {
            SPARE_IN_SECOND => a
                .flow(places[0])
                .rotated(rotation)
                .rotated(rotation)
                .rotated_back(theirs.direction.rotated(theirs.direction)),
            _ => b.flow(places[1]).rotated_back(direction.rotated(direction)),
        };
        let near = |distance: f32, scale: f32| 1.0 / (1.0 + (distance / scale).powi(2));
        let depth = |depth: f32| (depth / 40.0).clamp(-1.0, 1.0);
        [
            // How surely each would have been found.
            ours.confidence,
            theirs.confidence,
            depth(a.depth(places[0])),
            depth(b.depth(places[1])),
            a.reliability(places[0]),
            // How well the two agree.
            near(miss.length(), 1.5 * variance.sqrt()),
            near(miss.cross(direction), variance.sqrt()),
            near((direction - theirs.direction).length(), 0.15),
            cosine,
            ours.ending * theirs.ending,
            similarities[from * b.landmarks.len() + to] / 3.0,
            // How well the warp and the ridges' flow are known there, and how far the minutia is off that flow.
            30.0 / (variance + 10.0),
            flow.length(),
            2.0 * at_least(flow.length() - flow.x, 0.0).sqrt(),
            // Crowded minutiae are often false.
            near(a.neighbourhoods[from].clearance(), 20.0),
            near(b.neighbourhoods[to].clearance(), 20.0),
        ]
    }
}
