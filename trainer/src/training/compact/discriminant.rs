//! The projection that best parts fingers, in closed form, from pairs of impressions.

use nalgebra::{DMatrix, DVector};

/// Added to every direction's variation within a finger, as a share of the mean, so that a
/// direction which merely happened to be quiet in the sample is not trusted too far.
const SHRINKAGE: f64 = 0.1;

/// Running sums over pairs of vectors. Its size does not grow with their number.
pub struct Scatter {
    pairs: usize,
    sum: DVector<f64>,
    total: DMatrix<f64>,
    within: DMatrix<f64>,
}

/// `input × weight + bias`, with `weight` stored row by row.
pub struct Projection {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Scatter {
    pub fn new(len: usize) -> Self {
        Self {
            pairs: 0,
            sum: DVector::zeros(len),
            total: DMatrix::zeros(len, len),
            within: DMatrix::zeros(len, len),
        }
    }

    /// Adds the vectors of two impressions of each of some fingers.
    pub fn add(&mut self, pairs: &[[&[f32]; 2]]) {
        let side = |side: usize| {
            DMatrix::from_fn(self.sum.len(), pairs.len(), |row, pair| f64::from(pairs[pair][side][row]))
        };
        let (first, second) = (side(0), side(1));
        let (middle, half_gap) = ((&first + &second) / 2.0, (first - second) / 2.0);
        let within = &half_gap * half_gap.transpose();
        self.total += &middle * middle.transpose() + &within;
        self.within += within * 2.0;
        self.sum += middle.column_sum();
        self.pairs += pairs.len();
    }

    /// The `outputs` directions in which fingers differ most for how much impressions do. `None` if
    /// the vectors were not finite.
    pub fn solve(&self, outputs: usize) -> Option<Projection> {
        let (len, count) = (self.sum.len(), self.pairs.max(1) as f64);
        let mean = &self.sum / count;
        let floor =
            DMatrix::identity(len, len) * (SHRINKAGE * self.within.trace() / (count * len as f64) + 1e-12);
        let total = self.total.clone() / count - &mean * mean.transpose() + &floor;
        let root = (&self.within / count + floor).cholesky().and_then(|factors| factors.l().try_inverse());
        let whiten = root?;
        let eigen = (&whiten * total * whiten.transpose()).symmetric_eigen();
        let mut order: Vec<usize> = (0..len).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        // The strongest directions are damped half-way to equal variance, or a few would decide
        // every cosine. The last factor only keeps the weights in a range that f16 holds well.
        let direction = |&index: &usize| {
            eigen.eigenvectors.column(index) * (eigen.eigenvalues[index].powf(-0.25) / (len as f64).sqrt())
        };
        let directions = DMatrix::from_columns(&order[..outputs].iter().map(direction).collect::<Vec<_>>());
        let project = directions.transpose() * whiten;
        let single = |values: &[f64]| values.iter().map(|&value| value as f32).collect();
        Some(Projection { bias: single((-&project * mean).as_slice()), weight: single(project.as_slice()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_projection_keeps_what_a_finger_repeats_and_ignores_louder_noise() {
        let mut random = Random::keyed(&[1]);
        let mut finger = || {
            let identity = random.normal(1.0);
            [(); 2].map(|()| [random.normal(3.0), 7.0 + identity + random.normal(0.1), random.normal(2.0)])
        };
        let fingers: Vec<_> = (0..2000).map(|_| finger()).collect();
        let mut scatter = Scatter::new(3);
        scatter.add(&fingers.iter().map(|[a, b]| [&a[..], &b[..]]).collect::<Vec<_>>());
        let Projection { weight, bias } = scatter.solve(1).unwrap();
        assert!(weight[1].abs() > 20.0 * weight[0].abs().max(weight[2].abs()), "{weight:?}");
        assert!((bias[0] / weight[1] + 7.0).abs() < 0.1, "the mean finger must project to zero");
    }
}
