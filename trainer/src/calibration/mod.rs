//! Fitting a model's score scales to labelled prints. `docs/model-card.md` has the method.

mod pairs;
mod regression;
mod tail;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use ridgeprint::matching::{Calibration, Class, Scale, ScoreModel};

use pairs::Pair;
pub use pairs::Print;
pub use tail::{Counted, KNOT_SPACING};

/// Turns the plain model's evidence into about a logit.
const PLAIN_LOGITS: f32 = 10.0;
/// A pair of classes with fewer impostors than this takes the general scale.
const FEWEST_IMPOSTORS: usize = 2_000;

/// The registered pairs of some sets, from which scales are fitted and tested with no more comparing.
pub struct Census {
    within_sets: Vec<Pair>,
    against_mirrors: Vec<Pair>,
}

/// The scores of some pairs.
#[derive(Default)]
pub struct Scores {
    pub genuine: Vec<f32>,
    pub impostor: Vec<f32>,
}

type Classes = Option<[Class; 2]>;

impl Census {
    pub fn take(sets: &[Vec<Print>]) -> Self {
        Self { within_sets: pairs::within_sets(sets), against_mirrors: pairs::against_mirrors(sets) }
    }

    /// The scales of the sets that are `included`, pooled, less `margin` points. `None` if there
    /// are too few impostors to show a tail.
    pub fn fit(&self, included: impl Fn(usize) -> bool + Sync, margin: f32) -> Option<Calibration> {
        let select = |pairs, classes: Classes| -> Vec<&Pair> {
            let wanted = |pair: &&Pair| {
                included(pair.set) && classes.map_or(pair.is_whole, |classes| pair.classes == classes)
            };
            <[Pair]>::iter(pairs).filter(wanted).collect()
        };
        let fit = |classes: Classes, prior| {
            let (within, mirrored) =
                (select(&self.within_sets, classes), select(&self.against_mirrors, classes));
            let score_model = regression::fit(&within, prior);
            let [own, wider] = [&within, &mirrored].map(|pairs| impostors(pairs, &score_model));
            if classes.is_some() && own.len().max(wider.len()) < FEWEST_IMPOSTORS {
                return None;
            }
            let [own, wider] = [own, wider].map(Counted::of);
            Some(Scale { classes, score_model, curve: own.or_higher(&wider).curve(margin)? })
        };
        let general = fit(None, ScoreModel::PLAIN.weights.map(|weight| weight * PLAIN_LOGITS))?;
        let classes: BTreeSet<[Class; 2]> =
            self.within_sets.iter().chain(&self.against_mirrors).map(|pair| pair.classes).collect();
        let mut scales: Vec<Scale> = classes
            .par_iter()
            .filter_map(|&classes| fit(Some(classes), general.score_model.weights))
            .collect();
        scales.push(general);
        let [own, wider] = [&self.within_sets, &self.against_mirrors].map(|pairs| {
            let impostors = select(pairs, None).into_iter().filter(|pair| !pair.is_genuine);
            Counted::of(impostors.map(|pair| pair.cosine).collect())
        });
        Some(Calibration::of_scales(scales).with_cosines(own.or_higher(&wider).curve(margin)?))
    }

    /// What the pairs within the `included` sets score: under `None` the whole prints, and then each pair of classes.
    pub fn scores(
        &self,
        calibration: &Calibration,
        included: impl Fn(usize) -> bool,
    ) -> BTreeMap<Classes, Scores> {
        score_all(self.within_sets.iter().filter(|pair| included(pair.set)), calibration)
    }

    /// The same of the pairs with a mirror image.
    pub fn mirrored_scores(&self, calibration: &Calibration) -> BTreeMap<Classes, Scores> {
        score_all(self.against_mirrors.iter(), calibration)
    }
}

fn impostors(pairs: &[&Pair], model: &ScoreModel) -> Vec<f32> {
    pairs.iter().filter(|pair| !pair.is_genuine).map(|pair| pair.similarity(model)).collect()
}

fn score_all<'a>(
    pairs: impl Iterator<Item = &'a Pair>,
    calibration: &Calibration,
) -> BTreeMap<Classes, Scores> {
    let mut all = BTreeMap::<Classes, Scores>::new();
    for pair in pairs {
        let scale = calibration.scale(Some(pair.classes)).or_else(|| calibration.scale(None));
        let score = scale.map_or(0.0, |scale| scale.curve.score(pair.similarity(&scale.score_model)));
        for classes in [Some(pair.classes)].into_iter().chain(pair.is_whole.then_some(None)) {
            let scores = all.entry(classes).or_default();
            if pair.is_genuine { &mut scores.genuine } else { &mut scores.impostor }.push(score);
        }
    }
    all
}
