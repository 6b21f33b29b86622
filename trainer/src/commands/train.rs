//! `ridgeprint train` and `ridgeprint distill`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use burn::tensor::{Device, DeviceKind};
use clap::{Args, ValueEnum, value_parser};
use ridgeprint::Model;
use ridgeprint::model::Precision;
use ridgeprint::network::Architecture;

use super::Options;
use crate::files;
use crate::training::{Recipe, Run};

const TEACHER_STEPS: u64 = 9_000;
const STUDENT_STEPS: u64 = 5_000;

#[derive(Args)]
pub struct Train {
    #[command(flatten)]
    training: Training,
}

#[derive(Args)]
pub struct Distill {
    /// The model to learn from
    #[arg(long, value_name = "FILE")]
    teacher: PathBuf,
    #[command(flatten)]
    training: Training,
}

#[derive(Args)]
struct Training {
    /// The run's folder; the result is model.safetensors in it
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A folder of real prints named [person_]finger_impression; may be repeated. Synthetic prints are always added
    #[arg(long, value_name = "DIR")]
    data: Vec<PathBuf>,
    /// The network's design
    #[arg(long, value_enum, default_value_t = Preset::Compact)]
    preset: Preset,
    /// Start from this model's weights [default: random ones, or for a student its teacher's]
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Where to train
    #[arg(long, value_enum, default_value_t = DeviceChoice::Auto)]
    device: DeviceChoice,
    /// Stop at the end of the first step after this long, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    time_limit: Option<Duration>,
    /// Go on from the checkpoint in the run's folder, if there is one
    #[arg(long)]
    resume: bool,
    /// Steps that train the cells and the aligner [default: 9000 for a teacher, 5000 for a student]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Fingers that the embedding is then fitted to
    #[arg(long, value_name = "N", default_value_t = 8000, value_parser = value_parser!(u64).range(2..))]
    embedding_fingers: u64,
    /// Batches of eight fingers in each step; they run side by side, so this many cores are used
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u64).range(1..=1024))]
    groups: u64,
    /// The learning rate at its peak
    #[arg(long, value_name = "RATE", default_value_t = 0.003)]
    learning_rate: f64,
    /// The seed of the first weights and of all the data
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// The paper's plan at a size that suits a web page
    Compact,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceChoice {
    /// A hardware GPU if there is one, else the CPU
    Auto,
    Cpu,
    /// Any Vulkan, Metal or DirectX 12 adapter, even a software one
    #[value(alias = "wgpu")]
    Gpu,
}

impl DeviceChoice {
    fn open(self) -> Result<Device> {
        let open = |kind| Device::wgpu_options().device_kind(kind).init();
        let hardware = || open(DeviceKind::DiscreteGpu(0)).or_else(|_| open(DeviceKind::IntegratedGpu(0)));
        let gpu = match self {
            Self::Auto => hardware().ok(),
            Self::Cpu => None,
            Self::Gpu => Some(
                hardware()
                    .or_else(|_| Device::wgpu_options().init())
                    .context("no GPU could be opened; try --device cpu")?,
            ),
        };
        match &gpu {
            Some(gpu) => eprintln!(
                "device: GPU, {}",
                gpu.identity().map_or("unnamed".to_owned(), |identity| identity.name.to_string())
            ),
            None => eprintln!("device: CPU"),
        }
        Ok(gpu.unwrap_or_else(Device::flex))
    }
}

impl Train {
    pub fn run(self, options: &Options) -> Result<()> {
        self.training.run(None, options)
    }
}

impl Distill {
    pub fn run(self, options: &Options) -> Result<()> {
        self.training.run(Some(files::read_model(&self.teacher)?), options)
    }
}

impl Training {
    fn run(self, teacher: Option<Model>, options: &Options) -> Result<()> {
        let Self { embedding_fingers, groups, learning_rate, seed, .. } = self;
        ensure!(options.model.is_none(), "to start from a model's weights, give it with --from");
        ensure!(learning_rate > 0.0 && learning_rate.is_finite(), "--learning-rate must be above 0");
        let (architecture, precision, steps) = match (self.preset, &teacher) {
            (Preset::Compact, None) => (Architecture::TEACHER, Precision::F16, TEACHER_STEPS),
            (Preset::Compact, Some(_)) => (Architecture::STUDENT, Precision::Int8, STUDENT_STEPS),
        };
        let run = Run {
            recipe: Recipe {
                steps: self.steps.unwrap_or(steps),
                embedding_fingers,
                groups,
                learning_rate,
                seed,
            },
            architecture,
            precision,
            start_from: self.from.as_deref().map(files::read_model).transpose()?.or(teacher.clone()),
            teacher,
            data: self.data,
            dpi: options.dpi,
            device: self.device.open()?,
            folder: self.output,
            resume: self.resume,
            time_limit: self.time_limit,
        };
        run.execute()?;
        let model = run.folder.join("model.safetensors").display().to_string();
        options.print(&serde_json::json!({ "model": model }), || format!("wrote {model}"))
    }
}
