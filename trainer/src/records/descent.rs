//! Fitting the minutiae's score model: logistic regression through its perceptrons, by Adam.

use ridgeprint::minutiae::matching::{Evidence, Perceptron, ScoreModel};

use crate::random::Random;

const BATCH: usize = 64;
const STEPS: usize = 6000;
const LEARNING_RATE: f32 = 0.01;
const WEIGHT_DECAY: f32 = 0.03;
/// The similarity at which a pair is as likely genuine as not.
const EVEN_ODDS: f32 = 4.0;
/// The share of a batch that is genuine. Impostors weigh more, since decisions are made in their tail.
const GENUINE_SHARE: f32 = 0.25;

/// The pairings of each pair of prints.
pub type Pairs = [Vec<Evidence>];

fn parameters(model: &mut ScoreModel) -> impl Iterator<Item = &mut f32> {
    model.0.iter_mut().flat_map(|Perceptron { weights, biases, outputs }| {
        weights.as_flattened_mut().iter_mut().chain(biases).chain(outputs)
    })
}

/// The model that best tells the `genuine` pairs from the `impostors`. Neither may be empty.
pub fn fit(genuine: &Pairs, impostors: &Pairs) -> ScoreModel {
    let (mut model, mut random) = (ScoreModel::default(), Random::keyed(&[1]));
    parameters(&mut model).for_each(|parameter| *parameter = random.normal(0.1));
    let mut moments = vec![(0.0, 0.0); parameters(&mut model).count()];
    for step in 1..=STEPS {
        let mut gradient = ScoreModel::default();
        for _ in 0..BATCH {
            let is_genuine = random.chance(GENUINE_SHARE);
            let pairs = if is_genuine { genuine } else { impostors };
            let weighed =
                pairs[random.below(pairs.len())].iter().map(|evidence| (model.weigh(evidence), evidence));
            if let Some((similarity, best)) = weighed.max_by(|a, b| a.0.total_cmp(&b.0)) {
                let error = 1.0 / (1.0 + (EVEN_ODDS - similarity).exp()) - f32::from(is_genuine);
                accumulate(&model, best, error, &mut gradient);
            }
        }
        let rate = LEARNING_RATE * (1.0 - step as f32 / STEPS as f32).min(step as f32 / 100.0);
        for ((parameter, &mut slope), (mean, square)) in
            parameters(&mut model).zip(parameters(&mut gradient)).zip(&mut moments)
        {
            (*mean, *square) = (0.9 * *mean + 0.1 * slope, 0.99 * *square + 0.01 * slope * slope);
            *parameter -= rate * (*mean / (square.sqrt() + 1e-6) + WEIGHT_DECAY * *parameter);
        }
    }
    model
}

/// Adds to `gradient` that of the model's weight for `evidence`, times `error`.
fn accumulate(model: &ScoreModel, evidence: &Evidence, error: f32, gradient: &mut ScoreModel) {
    for ((perceptron, slopes), minutiae) in model.0.iter().zip(&mut gradient.0).zip(&evidence.0) {
        for features in minutiae {
            let hidden = perceptron.hidden(features);
            let errors: [f32; _] =
                std::array::from_fn(
                    |unit| if hidden[unit] > 0.0 { error * perceptron.outputs[unit] } else { 0.0 },
                );
            add(&mut slopes.outputs, hidden, error);
            add(&mut slopes.biases, errors, 1.0);
            slopes.weights.iter_mut().zip(features).for_each(|(row, &feature)| add(row, errors, feature));
        }
    }
}

fn add<const N: usize>(sums: &mut [f32; N], values: [f32; N], factor: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * factor);
}
