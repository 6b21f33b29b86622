//! `ridgeprint calibrate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use rayon::prelude::*;
use ridgeprint::Template;
use ridgeprint::matching::{Calibration, Class, Measure, similarity};
use ridgeprint_trainer::calibration::{Census, Counted, Print, Scores};
use ridgeprint_trainer::evaluation::{PairScores, suspect_labels};
use ridgeprint_trainer::random::Random;
use ridgeprint_trainer::{dataset, files};
use serde::Serialize;

use super::Options;
use super::recogniser::Recogniser;

/// The scores at which a calibration's promise is checked.
const CHECKED_SCORES: [f32; 3] = [20.0, 30.0, 40.0];
const TOO_FEW: &str = "there are too few impostor pairs to calibrate; give at least 20 fingers";

#[derive(Args)]
pub struct Calibrate {
    /// Labelled folders, one for each sensor
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where to write the recalibrated model. Its identity, and so its templates, stay the same
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Points taken off every score, as an allowance for sensors and people unlike these
    #[arg(long, value_name = "POINTS", default_value_t = 3)]
    margin: u8,
}

/// How some pairs fare under a calibration: a set under one fitted to all the others, or some classes
/// or the mirror images under the one that was written.
#[derive(Serialize)]
struct Check {
    name: String,
    left_out: bool,
    impostor_pairs: usize,
    /// Impostor pairs that reach scores of 20, 30 and 40.
    false_matches: [usize; 3],
    fnmr_at_40: Option<f64>,
}

impl Check {
    fn new(name: String, left_out: bool, Scores { genuine, impostor }: &Scores) -> Self {
        let reaching = |scores: &[f32], least: f32| scores.iter().filter(|&&score| score >= least).count();
        let fnmr_at_40 =
            (!genuine.is_empty()).then(|| 1.0 - reaching(genuine, 40.0) as f64 / genuine.len() as f64);
        let false_matches = CHECKED_SCORES.map(|score| reaching(impostor, score));
        Self { name, left_out, impostor_pairs: impostor.len(), false_matches, fnmr_at_40 }
    }

    fn line(&self) -> String {
        let Self { name, left_out, impostor_pairs, false_matches: [at_20, at_30, at_40], fnmr_at_40 } = self;
        let left_out = if *left_out { " left out" } else { "" };
        let fnmr = fnmr_at_40.map(|fnmr| format!("; FNMR at 40 is {:.2}%", 100.0 * fnmr)).unwrap_or_default();
        format!(
            "{name}{left_out}: of {impostor_pairs} impostor pairs, {at_20} reach 20, {at_30} reach 30 and {at_40} reach 40{fnmr}\n"
        )
    }
}

impl Calibrate {
    pub fn run(self, options: &Options) -> Result<()> {
        // The old scale may be for another version of the matcher, and so be refused.
        let model = options.model()?.with_calibration(Calibration::default());
        let recogniser = Recogniser::without_warning(model, options)?;
        let sets = self.folders.iter().map(|folder| read(folder, &recogniser, options));
        let (prints, plain): (Vec<_>, Vec<_>) = sets.collect::<Result<_>>()?;
        let (calibration, checks) = match recogniser.model.description().architecture.measure() {
            Measure::Cells => self.of_cells(&Census::take(&prints)),
            Measure::Cosine => self.of_cosines(&plain),
        }
        .context(TOO_FEW)?;
        let model = recogniser.model.with_calibration(calibration);
        files::write(&self.output, &model.to_bytes())?;
        let cosine = model.comparer()?.cosine_threshold(options.threshold).context(TOO_FEW)?;
        options.print(&checks, || {
            let (checks, score) =
                (checks.iter().map(Check::line).collect::<String>(), options.threshold.score());
            format!(
                "{checks}a cosine of {cosine:.3} is as sure as a score of {score}\nwrote {}",
                self.output.display()
            )
        })
    }

    fn name(&self, set: usize) -> String {
        self.folders[set].display().to_string()
    }

    fn of_cells(&self, census: &Census) -> Option<(Calibration, Vec<Check>)> {
        let calibration = census.fit(|_| true, self.margin.into())?;
        let of_classes = |classes: Option<[Class; 2]>| {
            classes.map(|[a, b]| format!(", {a:?} against {b:?}").to_lowercase()).unwrap_or_default()
        };
        let mut checks = Vec::new();
        for set in 0..self.folders.len() {
            let Some(others) = census.fit(|other| other != set, self.margin.into()) else { continue };
            let scores = census.scores(&others, |other| other == set);
            checks.extend(
                scores.iter().map(|(&classes, scores)| {
                    Check::new(self.name(set) + &of_classes(classes), true, scores)
                }),
            );
        }
        let fitted = census.scores(&calibration, |_| true);
        checks.extend(fitted.iter().map(|(&classes, scores)| {
            Check::new(format!("as fitted{}", of_classes(classes)), false, scores)
        }));
        checks.extend(census.mirrored_scores(&calibration).iter().map(|(&classes, scores)| {
            Check::new(format!("against mirror images{}", of_classes(classes)), false, scores)
        }));
        Some((calibration, checks))
    }

    fn of_cosines(&self, sets: &[PairScores]) -> Option<(Calibration, Vec<Check>)> {
        let fit = |left_out: Option<usize>| {
            let included = sets.iter().enumerate().filter(|&(set, _)| Some(set) != left_out);
            Counted::of(included.flat_map(|(_, set)| set.compared_impostors()).collect())
                .curve(self.margin.into())
        };
        let check = |set: usize| {
            let others = fit(Some(set))?;
            let [genuine, impostor] = [sets[set].genuine(), sets[set].compared_impostors()]
                .map(|cosines| cosines.into_iter().map(|cosine| others.score(cosine)).collect());
            Some(Check::new(self.name(set), true, &Scores { genuine, impostor }))
        };
        Some((fit(None)?.into(), (0..sets.len()).filter_map(check).collect()))
    }
}

/// A set's prints, and their similarities before any calibration, without those whose labels are suspect.
fn read(folder: &Path, recogniser: &Recogniser, options: &Options) -> Result<(Vec<Print>, PairScores)> {
    let labelled = dataset::paths(folder, true)?;
    let (prints, measure) =
        (recogniser.set(&labelled)?.0, recogniser.model.description().architecture.measure());
    let has_records = prints.iter().flat_map(|print| &print.template).any(Template::is_record);
    anyhow::ensure!(
        !has_records,
        "{}: minutiae records have a scale of their own; give images",
        folder.display()
    );
    let scores =
        PairScores::measure(&prints, if measure == Measure::Cells { similarity } else { Template::cosine });
    let paths: Vec<PathBuf> = labelled.into_iter().map(|(_, path)| path).collect();
    let suspects = suspect_labels(&scores);
    suspects.iter().for_each(|suspect| eprintln!("{}; it is left out", suspect.describe(&paths)));

    let trusted = prints
        .into_par_iter()
        .enumerate()
        .filter(|(index, _)| suspects.iter().all(|suspect| suspect.print != *index));
    let prints = trusted.map(|(index, print)| {
        let has_forms = measure == Measure::Cells && print.template.is_some();
        let print = Print::of_template(print.finger, print.template.as_ref());
        match has_forms.then(|| files::read_image(&paths[index], options.dpi)) {
            Some(Ok(image)) => {
                print.with_forms(&image, &recogniser.engine, &mut Random::keyed(&[1, index as u64]))
            }
            _ => print,
        }
    });
    Ok((prints.collect(), scores.without(suspects.iter().map(|suspect| suspect.print))))
}
