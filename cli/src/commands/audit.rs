//! `ridgeprint audit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use ridgeprint::Engine;
use ridgeprint_trainer::dataset;
use ridgeprint_trainer::evaluation::{Detection, Tradeoff, Trial, Trials};
use serde::Serialize;

use super::Options;

const SYNTHETIC_PRINTS: u64 = 200;

#[derive(Args)]
pub struct Audit {
    /// Labelled folders of images, one for each sensor
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Also run bozorth3 on Ridgeprint's minutiae and on mindtct's, which is slow
    #[arg(long)]
    bozorth3: bool,
}

/// Rates are from 0 to 1, and are means over the sets.
#[derive(Serialize)]
struct Row {
    condition: String,
    refused: usize,
    eer: f64,
    #[serde(rename = "fnmr_at_fmr_1e-3")]
    fnmr_at_permille: f64,
    /// The share of impostors that reach scores of 20, 30 and 40.
    fmr_at_scores: Option<[f64; 3]>,
    fnmr_at_40: Option<f64>,
}

#[derive(Serialize)]
struct Report {
    conditions: Vec<Row>,
    minutiae: Detection,
}

impl Audit {
    pub fn run(self, options: &Options) -> Result<()> {
        let engine = Engine::new(&options.model()?)?;
        let mut sets = Vec::new();
        for folder in &self.folders {
            let trials = Trials { engine: &engine, prints: &dataset::images(folder, options.dpi)? };
            let mut set = trials.of_matching();
            set.extend(self.bozorth3.then(|| trials.of_minutiae()).into_iter().flatten());
            sets.push(set);
        }
        let conditions = (0..sets[0].len())
            .filter_map(|index| row(&sets.iter().map(|set| &set[index]).collect::<Vec<_>>()));
        let report = Report {
            conditions: conditions.collect(),
            minutiae: Detection::measure(&engine, SYNTHETIC_PRINTS),
        };
        options.print(&report, || table(&report))
    }
}

/// One condition over all the sets; `None` if none of them is large enough for it.
fn row(trials: &[&Trial]) -> Option<Row> {
    let tradeoffs: Vec<&Tradeoff> = trials.iter().filter_map(|trial| trial.tradeoff.as_ref()).collect();
    let mean = |rate: &dyn Fn(&Tradeoff) -> f64| {
        tradeoffs.iter().map(|tradeoff| rate(tradeoff)).sum::<f64>() / tradeoffs.len() as f64
    };
    let calibrated = trials[0].calibrated;
    (!tradeoffs.is_empty()).then(|| Row {
        condition: trials[0].condition.clone(),
        refused: trials.iter().map(|trial| trial.refused).sum(),
        eer: mean(&Tradeoff::equal_error_rate),
        fnmr_at_permille: mean(&|tradeoff| tradeoff.fnmr_at(1e-3)),
        fmr_at_scores: calibrated
            .then(|| [20.0, 30.0, 40.0].map(|score| mean(&|tradeoff| tradeoff.rates(score).0))),
        fnmr_at_40: calibrated.then(|| mean(&|tradeoff| tradeoff.rates(40.0).1)),
    })
}

fn table(Report { conditions, minutiae }: &Report) -> String {
    let mut lines =
        vec![format!("{:38} refused     EER   @0.1% |  FMR@20  FMR@30  FMR@40 FNMR@40", "condition")];
    for Row { condition, refused, eer, fnmr_at_permille, fmr_at_scores, fnmr_at_40 } in conditions {
        let fmr: String =
            fmr_at_scores.iter().flatten().map(|rate| format!("{:8.4}", 100.0 * rate)).collect();
        let fnmr = fnmr_at_40.map(|rate| format!("{:8.2}", 100.0 * rate)).unwrap_or_default();
        lines.push(format!(
            "{condition:38} {refused:7}{:8.2}{:8.2} |{fmr}{fnmr}",
            100.0 * eer,
            100.0 * fnmr_at_permille
        ));
    }
    lines.push("Rates are in percent, as means over the sets. @0.1% is the FNMR at that FMR.".to_owned());
    let (precision, recall) = (100.0 * minutiae.precision, 100.0 * minutiae.recall);
    lines.push(format!(
        "Minutiae on {} synthetic prints: precision {precision:.1}%, recall {recall:.1}%.",
        minutiae.prints
    ));
    lines.join("\n")
}
