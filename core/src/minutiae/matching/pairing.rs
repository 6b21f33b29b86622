//! Growing a pairing from one seed. The skin's displacement is a Gaussian process, so each new pair
//! tells where the other minutiae should land, and how surely.

use super::MinutiaSet;
use super::tuning::{CONCENTRATION, PAIR_GAIN, ROTATION_RATE, SCATTER, SHIFT, STRETCH, WARP, WARP_REACH};
use crate::geometry::Point;

/// A minutia of the first print, and where it lands on the second.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    /// For one that is paired, this and `variance` are what was expected before it was.
    pub place: Point,
    /// On each axis, with the extractors' own scatter.
    pub variance: f32,
    pub partner: Option<usize>,
}

/// The first print laid on the second.
pub struct Pairing {
    pub landings: Vec<Landing>,
    /// A unit vector.
    pub rotation: Point,
    /// The log-likelihood ratio of the pairs against chance.
    pub gain: f32,
}

/// The state of a growing pairing.
struct Growth<'a> {
    prints: [&'a MinutiaSet; 2],
    pairing: Pairing,
    /// The seed's place, about which stretch is measured.
    origin: Point,
    /// The columns of the covariance's Cholesky factor: one for each pair, over the first print's minutiae.
    factor: Vec<f32>,
    is_taken: Vec<bool>,
}

impl Pairing {
    /// Pairs minutiae one by one from `seed`, the likeliest first, while any is likelier than chance.
    pub fn grow([a, b]: [&MinutiaSet; 2], seed: [usize; 2]) -> Self {
        let (from, to) = (a.landmarks[seed[0]], b.landmarks[seed[1]]);
        let refinement = a.neighbourhoods[seed[0]].rotation_to(&b.neighbourhoods[seed[1]]);
        let rotation = to.direction.rotated_back(from.direction).rotated(refinement);
        let landing = |offset: Point| Landing {
            place: to.position + offset.rotated(rotation),
            variance: covariance(offset, offset) + SCATTER.powi(2),
            partner: None,
        };
        let landings =
            a.landmarks.iter().map(|landmark| landing(landmark.position - from.position)).collect();
        let mut growth = Growth {
            prints: [a, b],
            pairing: Self { landings, rotation, gain: 0.0 },
            origin: from.position,
            factor: Vec::new(),
            is_taken: vec![false; b.landmarks.len()],
        };
        let mut next = Some((seed, 0.0));
        while let Some((pair, gain)) = next {
            growth.add(pair, gain);
            next = growth.likeliest();
        }
        growth.pairing
    }
}

/// Of the displacements at two offsets from the seed: a shift, a stretch, and a smooth warp.
fn covariance(a: Point, b: Point) -> f32 {
    let apart = (a - b) * WARP_REACH.recip();
    SHIFT.powi(2) + STRETCH.powi(2) * a.dot(b) + WARP.powi(2) / (1.0 + apart.dot(apart))
}

impl Growth<'_> {
    /// Conditions every other landing on this pair.
    fn add(&mut self, [from, to]: [usize; 2], gain: f32) {
        let ([a, b], landings) = (self.prints, &mut self.pairing.landings);
        let scale = landings[from].variance.sqrt().recip();
        let surprise = (b.landmarks[to].position - landings[from].place) * scale;
        (landings[from].partner, self.is_taken[to]) = (Some(to), true);
        self.pairing.gain += gain;

        let offset = |at: usize| a.landmarks[at].position - self.origin;
        let mut column: Vec<f32> =
            (0..landings.len()).map(|at| covariance(offset(at), offset(from))).collect();
        for earlier in self.factor.chunks_exact(landings.len()) {
            column.iter_mut().zip(earlier).for_each(|(value, other)| *value -= other * earlier[from]);
        }
        for (landing, value) in landings.iter_mut().zip(&mut column) {
            *value *= scale;
            if landing.partner.is_none() {
                landing.place += surprise * *value;
                landing.variance -= *value * *value;
            }
        }
        self.factor.append(&mut column);

        let turned = b.landmarks[to].direction.rotated_back(a.landmarks[from].direction);
        let rotation = self.pairing.rotation + turned * ROTATION_RATE;
        self.pairing.rotation = rotation * rotation.length().recip();
    }

    /// The pair with the most gain, if any has some.
    fn likeliest(&self) -> Option<([usize; 2], f32)> {
        let ([a, b], mut best) = (self.prints, None);
        let mut most = 0.0;
        for (from, landing) in
            self.pairing.landings.iter().enumerate().filter(|(_, landing)| landing.partner.is_none())
        {
            let ceiling = PAIR_GAIN - libm::logf(landing.variance);
            if ceiling <= most {
                continue;
            }
            let (direction, precision) =
                (a.landmarks[from].direction.rotated(self.pairing.rotation), 0.5 / landing.variance);
            for (to, landmark) in b.landmarks.iter().enumerate() {
                let miss = landmark.position - landing.place;
                let gain = ceiling
                    - miss.dot(miss) * precision
                    - CONCENTRATION * (1.0 - landmark.direction.dot(direction));
                if gain > most && !self.is_taken[to] {
                    (most, best) = (gain, Some([from, to]));
                }
            }
        }
        best.map(|pair| (pair, most))
    }
}
