//! Checking a model on fingers that it never trains on, and fitting its first score scale to them.

use anyhow::Result;
use rayon::prelude::*;
use ridgeprint::matching::{Calibration, similarity};
use ridgeprint::{Engine, Image, Model};
use serde::Serialize;

use crate::evaluation::{Labelled, PairScores};
use crate::synthesis::Population;

/// With fewer real fingers than this held out, synthetic ones make up the number.
const FEWEST_FINGERS: usize = 40;
/// Apart from the seeds that people give `synth`, whose output may be the training data.
const SEED: u64 = u64::MAX;

#[derive(Serialize)]
pub struct Report {
    pub eer: f64,
    pub cosine_eer: f64,
    /// The score that nine genuine pairs in ten reach; it still moves when the EER is zero.
    pub weak_genuine_score: f32,
}

/// The impressions of each held-out finger.
pub struct Validation(Vec<Vec<Image>>);

impl Validation {
    pub fn new(mut fingers: Vec<Vec<Image>>) -> Self {
        let impressions = |finger| {
            Population::new(SEED).finger(finger as u64).impressions(2).map(|print| print.image).collect()
        };
        fingers.par_extend((fingers.len()..FEWEST_FINGERS).into_par_iter().map(impressions));
        Self(fingers)
    }

    /// `model` with a calibration, and how well it did.
    pub fn assess(&self, model: Model) -> Result<(Model, Option<Report>)> {
        let engine = Engine::new(&model)?;
        let images: Vec<_> = self
            .0
            .iter()
            .enumerate()
            .flat_map(|(finger, images)| images.iter().map(move |image| (finger, image)))
            .collect();
        let prints: Vec<Labelled> = images
            .into_par_iter()
            .map(|(finger, image)| Labelled { finger, template: engine.extract(image).ok() })
            .collect();
        let (scores, cosines) = (
            PairScores::measure(&prints, similarity),
            PairScores::measure(&prints, ridgeprint::Template::cosine),
        );
        let calibration = Calibration::fit(&[scores.compared_impostors()]).unwrap_or(Calibration::unknown());
        let mut genuine = scores.genuine();
        genuine.sort_by(f32::total_cmp);
        let report = scores.tradeoff().zip(cosines.tradeoff()).map(|(scores, cosines)| Report {
            eer: scores.equal_error_rate(),
            cosine_eer: cosines.equal_error_rate(),
            weak_genuine_score: calibration.score(genuine[genuine.len() / 10]),
        });
        Ok((model.with_calibration(calibration), report))
    }
}
