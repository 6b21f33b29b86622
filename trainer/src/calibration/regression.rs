//! Fitting a score model: logistic regression from an alignment's features to whether its pair is genuine.

use nalgebra::{SMatrix, SVector};
use ridgeprint::matching::{FEATURES, Features, ScoreModel, Trace};

use super::pairs::Pair;

/// The features and an intercept.
type Vector = SVector<f64, { FEATURES + 1 }>;

/// What all the genuine pairs weigh together, beside all the impostors. It puts the decision
/// boundary, where the fit is best, near a false match rate of 1 in 10,000.
const GENUINE_SHARE: f64 = 7e-4;
/// A genuine pair below this share of the impostors was not aligned at all, and teaches nothing.
const ALIGNED_BEYOND: f64 = 0.97;
/// The pull towards the prior's weights, in impostors for each squared logit by which a typical pair moves.
const PRIOR_STRENGTH: f64 = 0.03;
/// The best pair of views, and the aligned genuine pairs, depend on the weights.
const ROUNDS: usize = 2;
const NEWTON_STEPS: usize = 15;
/// With fewer of these, the prior is kept.
const FEWEST_GENUINE: usize = 100;
/// The share of promising pairs that the early exit may lose, and the share of impostors that are not promising.
const LOST_TO_EXIT: f64 = 0.005;
const UNPROMISING: f64 = 0.98;
/// The exit is never taken above this share of the impostors, so that low scores keep their order.
const MOST_EXITS: f64 = 0.85;

/// The model that best tells the genuine `pairs` from the rest, starting from a `prior` in logits.
pub fn fit(pairs: &[&Pair], prior: [f32; FEATURES]) -> ScoreModel {
    let mut model = ScoreModel { weights: prior, hopeless: f32::MIN };
    for _ in 0..ROUNDS {
        let best = best_traces(pairs, &model);
        let aligned = impostors_quantile(&best, |trace| model.evidence(trace.last), ALIGNED_BEYOND);
        let taught =
            best.iter().filter(|(is_genuine, trace)| !is_genuine || model.evidence(trace.last) > aligned);
        let examples: Vec<_> = taught.map(|&(is_genuine, trace)| (is_genuine, trace.last)).collect();
        model.weights = logistic(&examples, prior).unwrap_or(prior);
    }
    ScoreModel { hopeless: early_exit(&best_traces(pairs, &model), &model), ..model }
}

fn best_traces(pairs: &[&Pair], model: &ScoreModel) -> Vec<(bool, Trace)> {
    let order = |a: &&Trace, b: &&Trace| a.evidence(model).total_cmp(&b.evidence(model));
    pairs.iter().filter_map(|pair| Some((pair.is_genuine, *pair.traces.iter().max_by(order)?))).collect()
}

fn early_exit(best: &[(bool, Trace)], model: &ScoreModel) -> f32 {
    let promising = impostors_quantile(best, |trace| model.evidence(trace.last), UNPROMISING);
    let promising = best.iter().filter(|(_, trace)| model.evidence(trace.last) > promising);
    let least = quantile(promising.map(|(_, trace)| model.evidence(trace.first)).collect(), LOST_TO_EXIT);
    least.min(impostors_quantile(best, |trace| model.evidence(trace.first), MOST_EXITS))
}

fn impostors_quantile(best: &[(bool, Trace)], value: impl Fn(&Trace) -> f32, share: f64) -> f32 {
    quantile(
        best.iter().filter(|(is_genuine, _)| !is_genuine).map(|(_, trace)| value(trace)).collect(),
        share,
    )
}

fn quantile(mut values: Vec<f32>, share: f64) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return f32::MIN };
    *values.select_nth_unstable_by((share * last as f64) as usize, f32::total_cmp).1
}

/// Newton's method with a Gaussian prior.
fn logistic(examples: &[(bool, Features)], prior: [f32; FEATURES]) -> Option<[f32; FEATURES]> {
    let genuine = examples.iter().filter(|(is_genuine, _)| *is_genuine).count();
    if genuine < FEWEST_GENUINE {
        return None;
    }
    let genuine_weight = GENUINE_SHARE * (examples.len() - genuine) as f64 / genuine as f64;
    let extended = |values: [f32; FEATURES], last: f64| {
        Vector::from_fn(|at, _| values.get(at).map_or(last, |&value| value.into()))
    };
    let rows: Vec<Vector> = examples.iter().map(|(_, features)| extended(features.0, 1.0)).collect();
    let mean = rows.iter().sum::<Vector>() / rows.len() as f64;
    let variance =
        rows.iter().map(|row| (row - mean).map(|value| value * value)).sum::<Vector>() / rows.len() as f64;
    let (precision, prior) = (variance.add_scalar(1e-6) * PRIOR_STRENGTH, extended(prior, 0.0));

    // From zero, every step of Newton's method is short enough.
    let mut weights = Vector::zeros();
    for _ in 0..NEWTON_STEPS {
        let mut gradient = precision.component_mul(&(weights - prior));
        let mut hessian = SMatrix::from_diagonal(&precision);
        for (row, &(is_genuine, _)) in rows.iter().zip(examples) {
            let (chance, weight) =
                ((1.0 + (-row.dot(&weights)).exp()).recip(), if is_genuine { genuine_weight } else { 1.0 });
            gradient += row * (weight * (chance - f64::from(is_genuine)));
            hessian.ger(weight * chance * (1.0 - chance), row, row, 1.0);
        }
        weights -= hessian.cholesky()?.solve(&gradient);
    }
    Some(std::array::from_fn(|at| weights[at] as f32)).filter(|weights| weights[0] > 0.0)
}
