//! `ridgeprint eval`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use ridgeprint::Template;
use ridgeprint_baseline::Minutiae;
use ridgeprint_trainer::evaluation::{
    Accuracy, Estimate, Figures, Labelled, Outcome, PairScores, Protocol, report, suspect_labels,
};
use ridgeprint_trainer::{dataset, files};
use serde::Serialize;

use super::Options;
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
}

#[derive(Clone, Copy, ValueEnum)]
enum Baseline {
    /// NIST's mindtct and bozorth3
    Nbis,
}

#[derive(Serialize)]
struct Results {
    model: String,
    protocol: Protocol,
    threshold: f32,
    sets: Vec<Figures>,
    mean: Figures,
}

impl Eval {
    pub fn run(self, options: &Options) -> Result<()> {
        let (recogniser, threshold) = (Recogniser::new(options)?, options.threshold.score());
        let (mut sets, mut sections) = (Vec::new(), Vec::new());
        for (seed, folder) in (0..).zip(&self.folders) {
            let outcome = self.measure(folder, &recogniser, options)?;
            let figures = files::naming(folder, || outcome.figures(threshold, seed))?;
            suspect_labels(&outcome.score)
                .iter()
                .for_each(|suspect| eprintln!("{}", suspect.describe(&outcome.paths)));
            if figures.fnmr_at_threshold > 0.5 {
                eprintln!(
                    "{}: a threshold of {threshold} rejects most genuine pairs; check the labels, the dpi and the model's calibration",
                    folder.display()
                );
            }
            if self.report.is_some() {
                sections.push(report::section(&outcome, &figures, threshold, options.dpi)?);
            }
            sets.push(figures);
        }
        let model = recogniser.model.id().to_string();
        let results = Results { model, protocol: self.protocol, threshold, mean: Figures::mean(&sets), sets };
        options.print(&results, || table(&results))?;
        let Some(path) = &self.report else { return Ok(()) };
        let protocol = self.protocol.to_possible_value().expect("every protocol has a name");
        let about = format!("Model {}, by the {} protocol.", results.model, protocol.get_name());
        files::write(path, report::page(&about, &results.mean, threshold, &sections).as_bytes())
    }

    fn measure(&self, folder: &Path, recogniser: &Recogniser, options: &Options) -> Result<Outcome> {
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
        Ok(Outcome {
            name: folder.file_name().unwrap_or(folder.as_os_str()).display().to_string(),
            paths: labelled.into_iter().map(|(_, path)| path).collect(),
            refusals,
            score: PairScores::under(self.protocol, &prints, &prints, |a, b| recogniser.compare(a, b).score),
            cosine: PairScores::under(self.protocol, &prints, &prints, Template::cosine),
            nbis,
        })
    }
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
