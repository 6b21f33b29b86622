//! `ridgeprint train` and `ridgeprint distill`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use burn::tensor::Device;
use clap::{Args, ValueEnum, value_parser};
use ridgeprint::Model;
use ridgeprint::model::Precision;
use ridgeprint::network::Architecture;
use ridgeprint::network::compact::Sizes;
use ridgeprint::network::paper::Design;
use ridgeprint_trainer::files;
use ridgeprint_trainer::training::{MinutiaeTask, Recipe, Run};

use super::Options;
use super::devices::DeviceChoice;

/// Prints of the paper preset whose activations a CPU holds at once, on each core.
const CPU_GROUP_PRINTS: u64 = 5;
/// Groups of the compact preset in a step, and how often each is used, for each GPU.
pub const GPU_GROUPS: u64 = 6;
pub const GPU_ECHOES: u64 = 3;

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
    /// A labelled folder of prints, or a CSV manifest; may be repeated
    #[arg(long, value_name = "DIR")]
    data: Vec<PathBuf>,
    /// The network's design [default: that of --from or --teacher, else compact]
    #[arg(long, value_enum)]
    preset: Option<Preset>,
    /// Fine-tune this model; `shipped` is the one inside this command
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
    /// Steps of descent [default: 9000 for a compact teacher, 5000 for its student, 140000 for paper; a fifth with --from]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Steps between the validations that pick the best weights [default: a twentieth of the run, from 100 to 2000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    validate_every: Option<u64>,
    /// Parts of a step that run side by side. For compact each adds eight fingers; for paper they share the batch
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1024))]
    groups: Option<u64>,
    /// How often the compact preset uses each group that it renders [default: 1 on a CPU, 3 on a GPU]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=16))]
    echoes: Option<u64>,
    /// Prints in a step of the paper preset
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u64).range(1..=4096))]
    batch: u64,
    /// Show the paper preset its prints unchanged, to check that it can overfit a few
    #[arg(long)]
    no_augmentation: bool,
    /// Divide every Inception width of the paper preset by this, for a quick trial
    #[arg(long, value_name = "N", conflicts_with = "from", value_parser = value_parser!(u8).range(1..))]
    slim: Option<u8>,
    /// Fingers that the compact preset's embedding is refitted to at the end; 0 for none
    #[arg(long, value_name = "N", default_value_t = 8000)]
    embedding_fingers: u64,
    /// Leave out the aligner: one of the paper's ablations
    #[arg(long, conflicts_with = "from")]
    no_aligner: bool,
    /// Which prints teach the minutiae map
    #[arg(long, value_enum, default_value_t = MinutiaeTask::All)]
    minutiae: MinutiaeTask,
    /// The learning rate at its peak [default: 0.003 for compact, 0.001 for paper; a fifth with --from]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
    /// The seed of the first weights and of all the data
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Preset {
    /// The paper's plan at a size that suits a web page
    Compact,
    /// The published networks: Inception v4, distilled to Inception v3
    Paper,
}

impl Preset {
    fn of(model: &Model) -> Self {
        match model.description().architecture {
            Architecture::Compact(_) => Self::Compact,
            Architecture::Paper(_) => Self::Paper,
        }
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
        ensure!(options.model.is_none(), "to start from a model's weights, give it with --from");
        let read =
            |path: &Path| if path == "shipped" { Ok(Model::shipped()) } else { files::read_model(path) };
        let from = self.from.as_deref().map(read).transpose()?;
        let architecture = self.architecture(from.as_ref(), teacher.as_ref())?;
        let precision = match &from {
            _ if teacher.is_some() => Precision::Int8,
            Some(model) => model.precision(),
            None => Precision::F16,
        };
        // A compact student shares its aligner and its first layer with its teacher.
        let twin = teacher.clone().filter(|teacher| Preset::of(teacher) == Preset::Compact);
        let devices = self.device.open()?;
        let run = Run {
            recipe: self.recipe(architecture, teacher.is_some(), &devices)?,
            architecture,
            precision,
            start_from: from.or(twin),
            teacher,
            data: self.data,
            dpi: options.dpi,
            devices,
            folder: self.output,
            resume: self.resume,
            time_limit: self.time_limit,
        };
        let model = run.execute()?.display().to_string();
        options.print(&serde_json::json!({ "model": model }), || format!("wrote {model}"))
    }

    fn architecture(&self, from: Option<&Model>, teacher: Option<&Model>) -> Result<Architecture> {
        let mut presets =
            self.preset.into_iter().chain([from, teacher].into_iter().flatten().map(Preset::of));
        let preset = presets.next().unwrap_or(Preset::Compact);
        ensure!(
            presets.all(|other| other == preset),
            "--preset, --from and --teacher must all be of one preset"
        );
        ensure!(
            preset == Preset::Paper || self.slim.is_none() && !self.no_augmentation,
            "--slim and --no-augmentation are for the paper preset"
        );
        ensure!(
            preset == Preset::Compact || self.minutiae != MinutiaeTask::Synthetic,
            "the paper preset makes no synthetic prints; give --minutiae all or none"
        );
        let (aligner, minutiae) = (!self.no_aligner, self.minutiae != MinutiaeTask::None);
        let slim = self.slim.unwrap_or(1).into();
        Ok(match (from.map(|model| model.description().architecture), preset) {
            (Some(Architecture::Paper(design)), _) if design.student != teacher.is_some() => {
                bail!("with the paper preset, `train` goes on from a teacher and `distill` from a student")
            }
            (Some(Architecture::Paper(design)), _) => {
                Architecture::Paper(Design { minutiae: design.minutiae && minutiae, ..design })
            }
            (Some(compact), _) => compact,
            (None, Preset::Paper) if teacher.is_some() => {
                Architecture::Paper(Design { slim, ..Design::STUDENT })
            }
            (None, Preset::Paper) => {
                Architecture::Paper(Design { aligner, minutiae, slim, ..Design::TEACHER })
            }
            (None, Preset::Compact) => {
                let sizes = if teacher.is_some() { Sizes::STUDENT } else { Sizes::TEACHER };
                Architecture::Compact(Sizes { aligner: sizes.aligner.filter(|_| aligner), ..sizes })
            }
        })
    }

    fn recipe(&self, architecture: Architecture, distilling: bool, devices: &[Device]) -> Result<Recipe> {
        let Self { batch, embedding_fingers, minutiae, seed, .. } = *self;
        let (on_cpu, count) = (devices == [Device::flex()], devices.len() as u64);
        let (steps, rate, groups) = match architecture {
            Architecture::Compact(_) => {
                let groups = self.groups.unwrap_or(if on_cpu { 2 } else { GPU_GROUPS * count });
                (if distilling { 5_000 } else { 9_000 }, 0.003, groups)
            }
            Architecture::Paper(_) => {
                let least_groups = if on_cpu { batch.div_ceil(CPU_GROUP_PRINTS) } else { count };
                (140_000, 0.001, self.groups.unwrap_or(least_groups).min(batch))
            }
        };
        let gentler = if self.from.is_some() { 5 } else { 1 };
        let steps = self.steps.unwrap_or(steps / gentler);
        let learning_rate = self.learning_rate.unwrap_or(rate / gentler as f64);
        ensure!(learning_rate > 0.0 && learning_rate.is_finite(), "--learning-rate must be above 0");
        let validate_every = self.validate_every.unwrap_or((steps / 20).clamp(100, 2000));
        Ok(Recipe {
            steps,
            validate_every,
            groups,
            echoes: self.echoes.unwrap_or(if on_cpu { 1 } else { GPU_ECHOES }),
            batch,
            augmented: !self.no_augmentation,
            embedding_fingers,
            minutiae,
            learning_rate,
            seed,
        })
    }
}
