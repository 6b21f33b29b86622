//! `ridgeprint bench`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use ridgeprint::{Engine, Template};
use serde::Serialize;

use super::Options;
use crate::evaluation::Timing;
use crate::{dataset, files};
use ridgeprint_peer::Minutiae;

/// Prints timed from each folder, so that no one sensor decides the medians.
const PRINTS_PER_FOLDER: usize = 40;

#[derive(Args)]
pub struct Bench {
    /// Labelled folders of images
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Stage {
    stage: &'static str,
    runs: usize,
    ridgeprint: Timing,
    nbis: Timing,
    /// The ratio of the medians.
    times_as_fast: f64,
}

/// Milliseconds that Ridgeprint and NBIS each took over the same work, run back to back.
#[derive(Default)]
struct Race([Vec<f64>; 2]);

impl Race {
    fn run<A, B>(&mut self, ours: impl FnOnce() -> A, theirs: impl FnOnce() -> B) -> (A, B) {
        (Timing::add(&mut self.0[0], ours), Timing::add(&mut self.0[1], theirs))
    }

    fn summary(self, stage: &'static str) -> Result<Stage> {
        let runs = self.0[0].len();
        ensure!(
            runs > 0,
            "there is nothing to time for: {stage}; give at least two impressions of two fingers"
        );
        let [ridgeprint, nbis] = self.0.map(Timing::of);
        Ok(Stage { stage, runs, times_as_fast: nbis.median_ms / ridgeprint.median_ms, ridgeprint, nbis })
    }
}

impl Bench {
    pub fn run(self, options: &Options) -> Result<()> {
        let engine = Engine::new(&options.model()?)?;
        let [mut extraction, mut genuine, mut impostor]: [Race; 3] = Default::default();
        for folder in &self.folders {
            let mut prints: Vec<(usize, Template, Minutiae)> = Vec::new();
            for (finger, path) in dataset::paths(folder, false)?.into_iter().take(PRINTS_PER_FOLDER) {
                let image = || files::read_image(&path, options.dpi).ok();
                let both = extraction.run(|| engine.extract(&image()?).ok(), || Minutiae::detect(&image()?));
                let (Some(template), Some(minutiae)) = both else { continue };
                for other in &prints {
                    let race = if other.0 == finger { &mut genuine } else { &mut impostor };
                    race.run(
                        || engine.compare(&template, &other.1, options.threshold),
                        || minutiae.score(&other.2),
                    )
                    .0?;
                }
                prints.push((finger, template, minutiae));
            }
        }
        let stages = [
            extraction.summary("file to template")?,
            impostor.summary("impostor pair")?,
            genuine.summary("genuine pair")?,
        ];
        options.print(&stages, || {
            let timing = |Timing { median_ms, p95_ms }: &Timing| format!("{median_ms:9.3}{p95_ms:9.3}");
            let line = |one: &Stage| {
                format!(
                    "\n{:18}{:6} |{} |{} |{:6.1}×",
                    one.stage,
                    one.runs,
                    timing(&one.ridgeprint),
                    timing(&one.nbis),
                    one.times_as_fast
                )
            };
            let header = "ms on one thread    runs | Ridgeprint    p95 |     NBIS      p95 |  speed";
            format!("{header}{}", stages.iter().map(line).collect::<String>())
        })
    }
}
