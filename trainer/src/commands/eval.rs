//! `ridgeprint eval`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use ridgeprint::Template;
use serde::Serialize;

use super::Options;
use super::recogniser::Recogniser;
use crate::evaluation::PairScores;

#[derive(Args)]
pub struct Eval {
    /// Each folder is a set, in which every pair of prints is compared once
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Add a 95% interval for each set's EER by score, from resampling its fingers
    #[arg(long)]
    intervals: bool,
}

/// Rates from 0 to 1.
#[derive(Serialize)]
struct Accuracy {
    eer: f64,
    #[serde(rename = "fnmr_at_fmr_1e-2")]
    fnmr_at_percent: f64,
    #[serde(rename = "fnmr_at_fmr_1e-3")]
    fnmr_at_permille: f64,
    rank_1: f64,
    rank_5: f64,
}

#[derive(Serialize)]
struct Figures {
    prints: usize,
    refused: usize,
    genuine_pairs: usize,
    impostor_pairs: usize,
    score: Accuracy,
    cosine: Accuracy,
    fmr_at_threshold: f64,
    fnmr_at_threshold: f64,
}

#[derive(Serialize)]
struct Set {
    name: String,
    eer_interval: Option<[f64; 2]>,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize)]
struct Report {
    model: String,
    threshold: f32,
    sets: Vec<Set>,
    /// Counts are summed, and rates averaged with every set counting alike.
    mean: Figures,
}

impl Eval {
    pub fn run(self, options: &Options) -> Result<()> {
        let recogniser = Recogniser::new(options)?;
        let sets = self
            .folders
            .iter()
            .map(|folder| measure(folder, self.intervals, &recogniser, options))
            .collect::<Result<Vec<_>>>()?;
        let report = Report {
            model: recogniser.model.id().to_string(),
            threshold: options.threshold.score(),
            mean: mean(&sets),
            sets,
        };
        options.print(&report, || table(&report))
    }
}

fn measure(folder: &Path, interval: bool, recogniser: &Recogniser, options: &Options) -> Result<Set> {
    let prints = recogniser.folder(folder)?;
    let scores = PairScores::measure(&prints, |a, b| recogniser.compare(a, b).score);
    let accuracy = |scores: &PairScores| {
        let too_few = || {
            format!("{}: error rates need two fingers, and two impressions of one of them", folder.display())
        };
        let tradeoff = scores.tradeoff().with_context(too_few)?;
        let accuracy = Accuracy {
            eer: tradeoff.equal_error_rate(),
            fnmr_at_percent: tradeoff.fnmr_at(1e-2),
            fnmr_at_permille: tradeoff.fnmr_at(1e-3),
            rank_1: scores.rank_rate(1),
            rank_5: scores.rank_rate(5),
        };
        anyhow::Ok((accuracy, tradeoff.rates(options.threshold.score())))
    };
    let (score, (fmr_at_threshold, fnmr_at_threshold)) = accuracy(&scores)?;
    let figures = Figures {
        prints: prints.len(),
        refused: prints.iter().filter(|print| print.template.is_none()).count(),
        genuine_pairs: scores.genuine().len(),
        impostor_pairs: scores.impostor().len(),
        score,
        cosine: accuracy(&PairScores::measure(&prints, Template::cosine))?.0,
        fmr_at_threshold,
        fnmr_at_threshold,
    };
    let eer_interval = interval.then(|| scores.eer_interval()).flatten();
    Ok(Set {
        eer_interval,
        name: folder.file_name().unwrap_or(folder.as_os_str()).display().to_string(),
        figures,
    })
}

fn mean(sets: &[Set]) -> Figures {
    let sum = |count: fn(&Figures) -> usize| sets.iter().map(|set| count(&set.figures)).sum();
    let mean = |rate: &dyn Fn(&Figures) -> f64| {
        sets.iter().map(|set| rate(&set.figures)).sum::<f64>() / sets.len() as f64
    };
    let accuracy = |of: fn(&Figures) -> &Accuracy| Accuracy {
        eer: mean(&|set| of(set).eer),
        fnmr_at_percent: mean(&|set| of(set).fnmr_at_percent),
        fnmr_at_permille: mean(&|set| of(set).fnmr_at_permille),
        rank_1: mean(&|set| of(set).rank_1),
        rank_5: mean(&|set| of(set).rank_5),
    };
    Figures {
        prints: sum(|set| set.prints),
        refused: sum(|set| set.refused),
        genuine_pairs: sum(|set| set.genuine_pairs),
        impostor_pairs: sum(|set| set.impostor_pairs),
        score: accuracy(|set| &set.score),
        cosine: accuracy(|set| &set.cosine),
        fmr_at_threshold: mean(&|set| set.fmr_at_threshold),
        fnmr_at_threshold: mean(&|set| set.fnmr_at_threshold),
    }
}

fn table(report: &Report) -> String {
    let width = report.sets.iter().map(|set| set.name.chars().count()).fold(4, usize::max);
    let accuracy = |rates: &Accuracy| {
        let rates = [rates.eer, rates.fnmr_at_percent, rates.fnmr_at_permille, rates.rank_1];
        rates.map(|rate| format!("{:>7.2}", 100.0 * rate)).concat()
    };
    let row = |name: &str, set: &Figures| {
        let (fmr, fnmr) = (100.0 * set.fmr_at_threshold, 100.0 * set.fnmr_at_threshold);
        format!(
            "{name:width$} {:>6} {:>7} |{} |{} |{fmr:>7.3}{fnmr:>7.2}",
            set.prints,
            set.refused,
            accuracy(&set.score),
            accuracy(&set.cosine)
        )
    };
    let (rates, at) = ("    EER    @1%  @0.1% rank-1", report.threshold);
    let mut lines = vec![
        format!("{:width$} {:14} | {:27} | {:27} | at score {at}", "", "", "by score", "by cosine"),
        format!("{:width$} prints refused |{rates} |{rates} |    FMR   FNMR", "set"),
    ];
    let interval = |[low, high]: [f64; 2]| format!("  EER {:.2} to {:.2}", 100.0 * low, 100.0 * high);
    lines.extend(
        report
            .sets
            .iter()
            .map(|set| row(&set.name, &set.figures) + &set.eer_interval.map(interval).unwrap_or_default()),
    );
    lines.push(row("mean", &report.mean));
    lines.push("Rates are in percent. @1% and @0.1% are the FNMR at those FMRs.".to_owned());
    lines.join("\n")
}
