//! `ridgeprint gpu-check`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use burn::tensor::{Device, Distribution, Tensor};
use clap::{Args, ValueEnum};
use ridgeprint::extraction::Backend;
use ridgeprint::network::compact::Sizes;
use ridgeprint::network::paper::Design;
use ridgeprint::network::{Architecture, with_burns_convolution};
use ridgeprint::{Engine, Image, Model};
use ridgeprint_trainer::synthesis::Population;
use ridgeprint_trainer::training::GROUP_IMAGES;
use ridgeprint_trainer::training::probe::{Setup, worst_difference};
use serde::Serialize;

use super::Options;
use super::devices::DeviceChoice;
use super::train::{GPU_ECHOES, GPU_GROUPS};

/// The share by which a GPU's loss or gradient may differ from the CPU's.
const TOLERANCE: f32 = 0.02;
/// The CPU extracts in integers, and a GPU in floats.
const LEAST_COSINE: f32 = 0.99;
const PRINTS: u64 = 8;
const PAPER_BATCH: u64 = 30;
/// Batches are of windows the size of a large finger's.
const WINDOWS: [usize; 4] = [64, 224, 176, 1];

#[derive(Args)]
pub struct GpuCheck {
    /// A labelled folder of prints for the paper preset to train on; `synth` makes one
    #[arg(value_name = "DIR")]
    data: PathBuf,
    /// How long to time each stage for
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = humantime::parse_duration)]
    each: Duration,
    /// Run only these stages
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Stage>,
    /// Groups in a step of the compact preset
    #[arg(long, value_name = "N", default_value_t = GPU_GROUPS, value_parser = clap::value_parser!(u64).range(1..=64))]
    groups: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
enum Stage {
    /// A compact student's losses and gradients, against the CPU's
    Gradients,
    /// Templates, against the CPU's
    Templates,
    /// Training the compact student
    Student,
    /// The same with burn's own convolution
    StudentByBurn,
    /// Training the compact teacher
    Teacher,
    /// Training the paper's teacher
    Paper,
    /// Extracting one print after another
    Single,
    /// The trunk and the embedder, on batches of windows
    Batched,
}

#[derive(Serialize)]
struct Outcome {
    stage: Stage,
    value: f64,
    measure: &'static str,
}

impl GpuCheck {
    pub fn run(self, options: &Options) -> Result<()> {
        let (gpu, model) = (DeviceChoice::Gpu.open()?.remove(0), options.model()?);
        for &stage in
            Stage::value_variants().iter().filter(|stage| self.only.is_empty() || self.only.contains(stage))
        {
            let started = Instant::now();
            let outcome = self.stage(stage, &model, &gpu);
            // A software driver crashes if the process ends while it is still working.
            gpu.sync()?;
            let (value, measure) = outcome?;
            let name = stage.to_possible_value().map(|name| name.get_name().to_owned()).unwrap_or_default();
            let seconds = started.elapsed().as_secs_f32();
            options.print(&Outcome { stage, value, measure }, || {
                format!("{name:16}{value:12.5} {measure} ({seconds:.0} s)")
            })?;
        }
        Ok(())
    }

    fn stage(&self, stage: Stage, model: &Model, gpu: &Device) -> Result<(f64, &'static str)> {
        let compact = |sizes| {
            let setup =
                Setup { groups: self.groups, echoes: GPU_ECHOES, ..Setup::new(Architecture::Compact(sizes)) };
            self.training_rate(setup, self.groups * GROUP_IMAGES as u64, gpu)
        };
        let rate = match stage {
            Stage::Gradients => return Ok((worst_gradient(gpu)?.into(), "at most, as a share of the CPU's")),
            Stage::Templates => {
                return Ok((least_cosine(model, gpu)?.into(), "at least, in cosine with the CPU's"));
            }
            Stage::Student => compact(Sizes::STUDENT),
            Stage::StudentByBurn => with_burns_convolution(|| compact(Sizes::STUDENT)),
            Stage::Teacher => compact(Sizes::TEACHER),
            Stage::Paper => {
                let (data, paper) = (std::slice::from_ref(&self.data), Architecture::Paper(Design::TEACHER));
                self.training_rate(Setup { batch: PAPER_BATCH, data, ..Setup::new(paper) }, PAPER_BATCH, gpu)
            }
            Stage::Single => {
                let (engine, prints) = (Engine::on(model, Backend::Device(gpu.clone()))?, prints());
                let mut prints = prints.iter().cycle();
                self.rate(1, |count| {
                    Ok(prints
                        .by_ref()
                        .take(count as usize)
                        .try_for_each(|print| engine.extract(print).map(drop))?)
                })
            }
            Stage::Batched => self.batched_rate(model, gpu),
        };
        Ok((rate?, "images a second"))
    }

    fn training_rate(&self, setup: Setup, images: u64, gpu: &Device) -> Result<f64> {
        let mut probe = setup.on(std::slice::from_ref(gpu))?;
        self.rate(images, |steps| probe.steps(steps).map(drop))
    }

    fn batched_rate(&self, model: &Model, gpu: &Device) -> Result<f64> {
        let Architecture::Compact(sizes) = model.description().architecture else {
            bail!("batched extraction is timed for compact models only")
        };
        let network = model.fill(sizes.init(gpu))?;
        let windows =
            Tensor::<4>::random(WINDOWS, Distribution::Normal(0.0, 1.0), &Device::flex()).into_data();
        self.rate(WINDOWS[0] as u64, |batches| {
            for _ in 0..batches {
                let cells = network.trunk.forward(Tensor::from_data(windows.clone(), gpu));
                let outputs =
                    [network.embedder.forward(&cells).flatten::<1>(0, 1), cells.descriptors.flatten(0, 2)];
                Tensor::cat(outputs.into(), 0).into_data();
            }
            Ok(())
        })
    }

    /// Images a second, when `work(n)` does n times so many `images`. It is run for twice as many each
    /// time, and only the last run counts, so kernels have been compiled and queues have drained.
    fn rate(&self, images: u64, mut work: impl FnMut(u64) -> Result<()>) -> Result<f64> {
        work(1)?;
        let (began, mut count) = (Instant::now(), 1);
        loop {
            let started = Instant::now();
            work(count)?;
            if 2 * began.elapsed() >= self.each && (count > 4 || self.each.is_zero()) {
                return Ok((count * images) as f64 / started.elapsed().as_secs_f64());
            }
            count *= 2;
        }
    }
}

fn prints() -> Vec<Image> {
    (0..PRINTS)
        .flat_map(|finger| Population::new(0).finger(finger).impressions(1))
        .map(|print| print.image)
        .collect()
}

/// How far the GPU is from the CPU in the gradients of a step, and in the losses before and after an update.
fn worst_gradient(gpu: &Device) -> Result<f32> {
    let [on_cpu, on_gpu] = [&Device::flex(), gpu].map(|device| {
        let mut probe = Setup::new(Architecture::Compact(Sizes::STUDENT)).on(std::slice::from_ref(device))?;
        anyhow::Ok((probe.gradients()?, probe.steps(2)?))
    });
    let ((expected, cpu_losses), (found, gpu_losses)) = (on_cpu?, on_gpu?);
    let (path, mut worst) = worst_difference(&expected, &found);
    ensure!(worst <= TOLERANCE, "the gradient of {path} differs from the CPU's by {worst} of its length");
    for ((name, cpu), (_, gpu)) in cpu_losses.iter().flatten().zip(gpu_losses.iter().flatten()) {
        worst = worst.max((gpu - cpu).abs() / cpu);
        ensure!(worst <= TOLERANCE, "the {name} loss is {gpu}, where the CPU's is {cpu}");
    }
    Ok(worst)
}

fn least_cosine(model: &Model, gpu: &Device) -> Result<f32> {
    let (on_cpu, on_gpu) = (Engine::new(model)?, Engine::on(model, Backend::Device(gpu.clone()))?);
    let mut least = 1.0f32;
    for print in prints() {
        let (expected, found) = (on_cpu.extract(&print)?, on_gpu.extract(&print)?);
        least = least.min(expected.cosine(&found));
        ensure!(least >= LEAST_COSINE, "a template has a cosine of {least} with the CPU's");
        ensure!(
            on_cpu.compare(&expected, &found, Default::default())?.is_match,
            "a template does not match the CPU's"
        );
    }
    Ok(least)
}
