//! From the evidence of minutiae to one number.

use serde::{Deserialize, Serialize};

use super::{Evidence, FEATURES, Features, ROLES};
use crate::geometry::at_least;

/// A perceptron's hidden units.
pub const HIDDEN: usize = 8;

/// What one minutia counts for, by one layer of rectified units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Perceptron {
    /// From each feature to each unit.
    pub weights: [[f32; HIDDEN]; FEATURES],
    /// Of the units.
    pub biases: [f32; HIDDEN],
    /// From the units to the result.
    pub outputs: [f32; HIDDEN],
}

impl Perceptron {
    /// The units' values.
    pub fn hidden(&self, features: &Features) -> [f32; HIDDEN] {
        let mut sums = self.biases;
        for (feature, weights) in features.iter().zip(&self.weights) {
            sums = std::array::from_fn(|unit| sums[unit] + feature * weights[unit]);
        }
        sums.map(|sum| at_least(sum, 0.0))
    }

    fn result(&self, features: &Features) -> f32 {
        self.hidden(features).iter().zip(self.outputs).map(|(value, weight)| value * weight).sum()
    }
}

/// A perceptron for each role. Their results are summed over a pairing's minutiae, which gives
/// about a log-likelihood ratio, and so keeps impostors on one scale for few minutiae and for many.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScoreModel(pub [Perceptron; ROLES]);

impl ScoreModel {
    /// How strongly one pairing says that its prints are of one finger.
    pub fn weigh(&self, evidence: &Evidence) -> f32 {
        let of_role = |(perceptron, minutiae): (&Perceptron, &Vec<Features>)| -> f32 {
            minutiae.iter().map(|features| perceptron.result(features)).sum()
        };
        self.0.iter().zip(&evidence.0).map(of_role).sum()
    }

    /// That of the best of two prints' `pairings`.
    pub fn similarity(&self, pairings: &[Evidence]) -> f32 {
        pairings.iter().map(|evidence| self.weigh(evidence)).fold(f32::MIN, f32::max)
    }
}
