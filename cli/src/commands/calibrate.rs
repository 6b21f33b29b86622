//! `ridgeprint calibrate`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use ridgeprint::matching::Calibration;
use ridgeprint_trainer::evaluation::{PairScores, suspect_labels};
use ridgeprint_trainer::{dataset, files};
use serde::Serialize;

use super::Options;
use super::recogniser::Recogniser;

/// The scores at which a calibration's promise is checked.
const CHECKED_SCORES: [f32; 3] = [20.0, 30.0, 40.0];

#[derive(Args)]
pub struct Calibrate {
    /// Labelled folders, one for each sensor. Only pairs of different fingers are used
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where to write the recalibrated model. Its identity, and so its templates, stay the same
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Points taken off every score, as an allowance for sensors and people unlike these
    #[arg(long, value_name = "POINTS", default_value_t = 5)]
    margin: u8,
}

/// How a set fares under a calibration fitted to all the others.
#[derive(Serialize)]
struct LeftOut {
    name: String,
    impostor_pairs: usize,
    /// Impostor pairs that reach scores of 20, 30 and 40.
    false_matches: [usize; 3],
    fnmr_at_40: f64,
}

impl Calibrate {
    pub fn run(self, options: &Options) -> Result<()> {
        // The old scale may be for another version of the matcher, and so be refused.
        let model = options.model()?.with_calibration(Calibration::unknown());
        let recogniser = Recogniser::without_warning(model, options)?;
        let similarity = recogniser.model.description().architecture.measure();
        let measure = |folder: &PathBuf| {
            let labelled = dataset::paths(folder, true)?;
            let scores = PairScores::measure(&recogniser.set(&labelled)?.0, similarity);
            let paths: Vec<PathBuf> = labelled.into_iter().map(|(_, path)| path).collect();
            let suspects = suspect_labels(&scores);
            suspects.iter().for_each(|suspect| eprintln!("{}; it is left out", suspect.describe(&paths)));
            Ok(scores.without(suspects.iter().map(|suspect| suspect.print)))
        };
        let sets = self.folders.iter().map(measure).collect::<Result<Vec<_>>>()?;
        let impostors: Vec<Vec<f32>> = sets.iter().map(PairScores::compared_impostors).collect();
        let fit = |sets: &[Vec<f32>]| Some(Calibration::fit(sets)?.lowered(self.margin));
        let calibration = fit(&impostors)
            .context("there are too few impostor pairs to calibrate; give at least 20 fingers")?;
        files::write(&self.output, &recogniser.model.with_calibration(calibration).to_bytes())?;

        let leave_out = |index: usize| {
            let others = fit(&[&impostors[..index], &impostors[index + 1..]].concat())?;
            let reaching = |values: &[f32], score: f32| {
                values.iter().filter(|&&value| others.score(value) >= score).count()
            };
            let genuine = sets[index].genuine();
            Some(LeftOut {
                name: self.folders[index].display().to_string(),
                impostor_pairs: impostors[index].len(),
                false_matches: CHECKED_SCORES.map(|score| reaching(&impostors[index], score)),
                fnmr_at_40: 1.0 - reaching(&genuine, 40.0) as f64 / genuine.len().max(1) as f64,
            })
        };
        let left_out: Vec<LeftOut> = (0..sets.len()).filter_map(leave_out).collect();
        options.print(&left_out, || {
            let lines = left_out.iter().map(|LeftOut { name, impostor_pairs, false_matches: [at_20, at_30, at_40], fnmr_at_40 }| {
                let fnmr = 100.0 * fnmr_at_40;
                format!("{name} left out: of {impostor_pairs} impostor pairs, {at_20} reach 20, {at_30} reach 30 and {at_40} reach 40; FNMR at 40 is {fnmr:.2}%\n")
            });
            format!("{}wrote {}", lines.collect::<String>(), self.output.display())
        })
    }
}
