//! `ridgeprint bench`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use burn::tensor::Device;
use clap::Args;
use rayon::prelude::*;
use ridgeprint::network::compact::Sizes;
use ridgeprint::network::{Architecture, with_burns_convolution};
use ridgeprint::{Engine, Template};
use serde::Serialize;

use super::Options;
use ridgeprint_baseline::Minutiae;
use ridgeprint_trainer::evaluation::Timing;
use ridgeprint_trainer::training::probe::Setup;
use ridgeprint_trainer::{dataset, files};

/// Prints timed from each folder, so that no one sensor decides the medians.
const PRINTS_PER_FOLDER: usize = 40;

/// Runs of the stages that take about a second.
const LONG_RUNS: usize = 5;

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
    peer_name: &'static str,
    peer: Timing,
    /// The ratio of the medians.
    times_as_fast: f64,
}

/// Milliseconds that Ridgeprint and its peer each took over the same work, run back to back.
#[derive(Default)]
struct Race([Vec<f64>; 2]);

impl Race {
    fn run<A, B>(&mut self, ours: impl FnOnce() -> A, theirs: impl FnOnce() -> B) -> (A, B) {
        (Timing::add(&mut self.0[0], ours), Timing::add(&mut self.0[1], theirs))
    }

    fn summary(self, stage: &'static str, peer_name: &'static str) -> Result<Stage> {
        let runs = self.0[0].len();
        ensure!(
            runs > 0,
            "there is nothing to time for: {stage}; give at least two impressions of two fingers"
        );
        let [ridgeprint, peer] = self.0.map(Timing::of);
        Ok(Stage {
            stage,
            runs,
            times_as_fast: peer.median_ms / ridgeprint.median_ms,
            ridgeprint,
            peer_name,
            peer,
        })
    }
}

impl Bench {
    pub fn run(self, options: &Options) -> Result<()> {
        let engine = Engine::new(&options.model()?)?;
        let (mut paths, extract) =
            (Vec::new(), |path: &PathBuf| engine.extract(&files::read_image(path, options.dpi).ok()?).ok());
        let [mut extraction, mut genuine, mut impostor]: [Race; 3] = Default::default();
        for folder in &self.folders {
            let mut prints: Vec<(usize, Template, Minutiae)> = Vec::new();
            for (finger, path) in dataset::paths(folder, false)?.into_iter().take(PRINTS_PER_FOLDER) {
                let image = || files::read_image(&path, options.dpi).ok();
                let both = extraction.run(|| extract(&path), || Minutiae::detect(&image()?));
                paths.push(path);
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
        let mut batch = Race::default();
        for _ in 0..LONG_RUNS {
            batch.run(
                || paths.par_iter().filter_map(extract).count(),
                || paths.iter().filter_map(extract).count(),
            );
        }
        let stages = [
            extraction.summary("file to template", "mindtct")?,
            impostor.summary("impostor pair", "bozorth3")?,
            genuine.summary("genuine pair", "bozorth3")?,
            batch.summary("all files, all cores", "one thread")?,
            training_steps()?.summary("training step", "burn-flex")?,
        ];
        options.print(&stages, || {
            let timing = |Timing { median_ms, p95_ms }: &Timing| format!("{median_ms:11.3}{p95_ms:10.3}");
            let line = |Stage { stage, runs, ridgeprint, peer_name, peer, times_as_fast }: &Stage| {
                let (ours, theirs) = (timing(ridgeprint), timing(peer));
                format!("\n{stage:20}{runs:6} |{ours} | {peer_name:10}{theirs} |{times_as_fast:6.2}×")
            };
            let header = "ms                    runs |     median       p95 | peer           median       p95 |   speed";
            format!("{header}{}", stages.iter().map(line).collect::<String>())
        })
    }
}

/// The same steps with Ridgeprint's convolution and with burn's, on one thread.
fn training_steps() -> Result<Race> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        let student = || Setup::new(Architecture::Compact(Sizes::STUDENT)).on(&[Device::flex()]);
        let (mut race, mut ours, mut theirs) = (Race::default(), student()?, student()?);
        for _ in 0..LONG_RUNS {
            let (ours, theirs) = race.run(|| ours.steps(1), || with_burns_convolution(|| theirs.steps(1)));
            ours.and(theirs)?;
        }
        Ok(race)
    })
}
