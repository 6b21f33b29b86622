//! `ridgeprint eval`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use ridgeprint::Template;
use ridgeprint_baseline::Minutiae;
use ridgeprint_trainer::evaluation::{
    Accuracy, Estimate, Figures, Labelled, Outcome, PairScores, Protocol, REFUSED, report, suspect_labels,
};
use ridgeprint_trainer::{dataset, files};
use serde::Serialize;

use super::Options;
use super::compare::as_text;
use super::recogniser::Recogniser;

#[derive(Args)]
pub struct Eval {
    /// Each labelled folder, or CSV manifest, is a set
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Which pairs count
    #[arg(long, value_enum, default_value_t = Protocol::AllPairs)]
    protocol: Protocol,
    /// Also measure this matcher on the same pairs
    #[arg(long, value_enum)]
    baseline: Option<Baseline>,
    /// Also write a page with curves, histograms and the worst pairs
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also measure this model on the same pairs
    #[arg(long, value_name = "FILE")]
    versus: Option<PathBuf>,
    /// Also write every pair with its scores
    #[arg(long, value_name = "FILE.csv")]
    scores: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Baseline {
    /// NIST's mindtct and bozorth3
    Nbis,
}

#[derive(Serialize)]
struct Results {
    model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    versus: Option<String>,
    protocol: Protocol,
    threshold: f32,
    sets: Vec<Figures>,
    mean: Figures,
}

impl Eval {
    pub fn run(self, options: &Options) -> Result<()> {
        let (recogniser, threshold) = (Recogniser::new(options)?, options.threshold.score());
        let versus = self
            .versus
            .as_deref()
            .map(|path| Recogniser::of(super::named_model(path)?, options))
            .transpose()?;
        let (mut sets, mut sections, mut rows) =
            (Vec::new(), Vec::new(), csv::Writer::from_writer(Vec::new()));
        for (seed, folder) in (0..).zip(&self.folders) {
            let outcome = self.measure(folder, &recogniser, versus.as_ref(), options)?;
            let figures = files::naming(folder, || outcome.figures(options.threshold, seed))?;
            suspect_labels(&outcome.score)
                .iter()
                .for_each(|suspect| eprintln!("{}", suspect.describe(&outcome.paths)));
            if figures.decisions.fnmr_at_threshold > 0.5 {
                eprintln!(
                    "{}: a threshold of {threshold} rejects most genuine pairs; check the labels, the dpi and the model's calibration",
                    folder.display()
                );
            }
            if self.report.is_some() {
                sections.push(report::section(&outcome, &figures, threshold, options.dpi)?);
            }
            if self.scores.is_some() {
                write_pairs(&outcome, sets.is_empty(), &mut rows)?;
            }
            sets.push(figures);
        }
        if let Some(path) = &self.scores {
            files::write(path, &rows.into_inner()?)?;
        }
        let versus = versus.map(|versus| versus.model.id().to_string());
        let model = recogniser.model.id().to_string();
        let results =
            Results { model, versus, protocol: self.protocol, threshold, mean: Figures::mean(&sets), sets };
        options.print(&results, || table(&results))?;
        let Some(path) = &self.report else { return Ok(()) };
        let protocol = self.protocol.to_possible_value().expect("every protocol has a name");
        let models = [results.model].into_iter().chain(results.versus).collect::<Vec<_>>().join(" versus ");
        let about = format!("Model {models}, by the {} protocol.", protocol.get_name());
        files::write(path, report::page(&about, &results.mean, threshold, &sections).as_bytes())
    }

    fn measure(
        &self,
        folder: &Path,
        recogniser: &Recogniser,
        versus: Option<&Recogniser>,
        options: &Options,
    ) -> Result<Outcome> {
        let labelled = dataset::paths(folder, self.baseline.is_none())?;
        let (prints, refusals) = files::naming(folder, || recogniser.set(&labelled))?;
        let nbis = self.baseline.map(|Baseline::Nbis| {
            let detect = |(finger, path): &(usize, PathBuf)| Labelled {
                finger: *finger,
                template: files::read_image(path, options.dpi)
                    .ok()
                    .and_then(|image| Minutiae::detect(&image)),
            };
            let prints: Vec<_> = labelled.par_iter().map(detect).collect();
            PairScores::under(self.protocol, &prints, &prints, Minutiae::score)
        });
        let scores = |recogniser: &Recogniser, prints: &[Labelled]| {
            PairScores::under(self.protocol, prints, prints, |a, b| {
                recogniser.compare(a, b).map_or(REFUSED, |result| result.score)
            })
        };
        let versus =
            versus.map(|versus| anyhow::Ok(scores(versus, &versus.set(&labelled)?.0))).transpose()?;
        Ok(Outcome {
            name: folder.file_name().unwrap_or(folder.as_os_str()).display().to_string(),
            paths: labelled.into_iter().map(|(_, path)| path).collect(),
            refusals,
            score: scores(recogniser, &prints),
            cosine: PairScores::under(self.protocol, &prints, &prints, Template::cosine),
            nbis,
            versus,
        })
    }
}

/// A row for each pair that counts. A refused print leaves its pairs' scores empty.
fn write_pairs(outcome: &Outcome, with_header: bool, rows: &mut csv::Writer<Vec<u8>>) -> Result<()> {
    if with_header {
        let matchers = outcome.matchers().map(|(name, _)| name.to_lowercase());
        rows.write_record(["a", "b", "genuine"].map(String::from).into_iter().chain(matchers))?;
    }
    for pair in outcome.score.pairs() {
        let [a, b] = pair.prints;
        let paths = [a, b].map(|print| as_text(outcome.paths[print].display().to_string()));
        let cell = |score: f32| if score == REFUSED { String::new() } else { score.to_string() };
        let scores = outcome.matchers().map(|(_, scores)| cell(scores.score(a, b)));
        rows.write_record(paths.into_iter().chain([pair.is_genuine().to_string()]).chain(scores))?;
    }
    Ok(())
}

fn table(results: &Results) -> String {
    let row = |(matcher, estimate): (&str, &Estimate)| {
        let rates = estimate.rates.into_array().map(|rate| format!("{:12.2}", 100.0 * rate)).concat();
        let [low, high] = estimate.intervals.eer.map(|rate| 100.0 * rate);
        format!("  {matcher:6}{rates}    {low:.2} to {high:.2}\n")
    };
    let headings = Accuracy::<f64>::NAMES.map(|name| format!("{name:>12}")).concat();
    let block = |set: &Figures| {
        let (counts, rows) = (set.counts(results.threshold), set.matchers().map(row).collect::<String>());
        format!("{}: {counts}\n{:8}{headings}    EER's 95% interval\n{rows}\n", set.name, "")
    };
    let mean = Some(&results.mean).filter(|_| results.sets.len() > 1);
    results.sets.iter().chain(mean).map(block).collect::<String>()
        + "Rates are in percent, and each FNMR is at that FMR."
}
