//! Fitting the scales on which minutiae records are scored. `docs/records.md` has the method.

mod descent;

use rayon::prelude::*;
use ridgeprint::Template;
use ridgeprint::matching::Curve;
use ridgeprint::minutiae::matching::{Evidence, MinutiaSet, Scale, ScoreModel};

use crate::calibration::{Counted, KNOT_SPACING, Scores};
use crate::random::Random;

/// Of each trial, the pairs of each kind that the score model learns from.
const LEARNT_GENUINE: usize = 600;
const LEARNT_IMPOSTORS: usize = 1_500;
/// The impostors of each trial that are counted.
const COUNTED_IMPOSTORS: usize = 8_000;

/// The prints of one set in one form, such as one vendor's records, each with its finger.
pub struct Form {
    pub name: String,
    prints: Vec<(usize, Option<MinutiaSet>)>,
}

impl Form {
    pub fn new(name: &str, prints: impl Iterator<Item = (usize, Option<Template>)>) -> Self {
        let prepared = |template: Template| MinutiaSet::all_of(&template).into_iter().next();
        Self {
            name: name.into(),
            prints: prints.map(|(finger, template)| (finger, template.and_then(prepared))).collect(),
        }
    }
}

/// Each print of a set in one form, against every other print in a second form.
pub struct Trial<'a> {
    pub set: usize,
    pub forms: [&'a Form; 2],
}

impl Trial<'_> {
    /// The result of `measure` on about `most` of the pairs of one kind, drawn by `seed`. A refused print has no pairings.
    fn sample<T: Send>(
        &self,
        (is_genuine, most): (bool, usize),
        seed: u64,
        measure: impl Fn(Vec<Evidence>) -> T + Sync,
    ) -> Vec<T> {
        let [a, b] = self.forms.map(|form| &form.prints);
        let all = (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j)));
        let mut pairs: Vec<_> = all.filter(|&(i, j)| i != j && (a[i].0 == b[j].0) == is_genuine).collect();
        let (share, mut random) = ((most as f32 / pairs.len() as f32).min(1.0), Random::keyed(&[seed]));
        pairs.retain(|_| random.chance(share));
        let pairings = |(i, j): (usize, usize)| Some(Evidence::of(a[i].1.as_ref()?, b[j].1.as_ref()?));
        pairs.into_par_iter().map(|pair| measure(pairings(pair).unwrap_or_default())).collect()
    }

    fn similarities(&self, model: &ScoreModel) -> Scores {
        let [genuine, impostor] = [(true, usize::MAX), (false, COUNTED_IMPOSTORS)]
            .map(|kind| self.sample(kind, 1, |pairings| model.similarity(&pairings)));
        Scores { genuine, impostor }
    }
}

/// A scale fitted to the trials whose sets are `included`, less `margin` points, and what every trial
/// scores on it. `None` if there are too few pairs.
pub fn fit(trials: &[Trial], included: impl Fn(usize) -> bool, margin: f32) -> Option<(Scale, Vec<Scores>)> {
    let learnt = |kind| -> Vec<Vec<Evidence>> {
        let trials = trials.iter().filter(|trial| included(trial.set)).zip(2..);
        trials.flat_map(|(trial, seed)| trial.sample(kind, seed, std::convert::identity)).collect()
    };
    let score_model = match [(true, LEARNT_GENUINE), (false, LEARNT_IMPOSTORS)].map(learnt) {
        [genuine, impostors] if !genuine.is_empty() && !impostors.is_empty() => {
            descent::fit(&genuine, &impostors)
        }
        _ => return None,
    };
    let mut all: Vec<Scores> = trials.iter().map(|trial| trial.similarities(&score_model)).collect();
    let counted = trials.iter().zip(&all).filter(|(trial, _)| included(trial.set));
    let impostors =
        counted.flat_map(|(_, scores)| &scores.impostor).filter(|&&similarity| similarity > f32::MIN);
    let knots = curve(Counted::of(impostors.copied().collect()), margin)?;
    for value in all.iter_mut().flat_map(|scores| scores.genuine.iter_mut().chain(&mut scores.impostor)) {
        *value = knots.score(*value);
    }
    Some((Scale { score_model, knots }, all))
}

/// The curve through the counts, less `margin` points. A log-likelihood ratio's tail is exponential, so
/// beyond them it is a straight line.
fn curve(Counted(mut similarities): Counted, margin: f32) -> Option<Curve> {
    let [first, _, _, last] = *similarities.get(1..)?.last_chunk()?;
    similarities.push(last + (last - first) / 3.0);
    // Low scores shrink instead, or most would be zero, and weak genuine pairs would tie with impostors.
    let scores =
        (0u8..).map(|knot| f32::from(knot) * KNOT_SPACING).map(|score| (score - margin).max(score / 4.0));
    similarities.into_iter().zip(scores).map(<[f32; 2]>::from).collect::<Vec<_>>().try_into().ok()
}
