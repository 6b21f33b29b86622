//! The command line: one file for each command.

#[cfg(feature = "trainer")]
mod audit;
#[cfg(feature = "trainer")]
mod bench;
#[cfg(feature = "trainer")]
mod bench_search;
#[cfg(feature = "trainer")]
mod calibrate;
#[cfg(feature = "trainer")]
mod calibrate_records;
mod check;
mod compare;
mod copy;
#[cfg(feature = "trainer")]
mod devices;
mod duplicates;
mod enroll;
#[cfg(feature = "trainer")]
mod eval;
mod extract;
#[cfg(feature = "trainer")]
mod gpu_check;
mod index;
#[cfg(feature = "trainer")]
mod labelled;
mod list;
mod recogniser;
mod remove;
mod search;
#[cfg(feature = "serve")]
mod serve;
#[cfg(feature = "trainer")]
mod synth;
#[cfg(feature = "trainer")]
mod train;
#[cfg(feature = "trainer")]
mod train_finder;
mod verify;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use ridgeprint::{Dpi, ImageSource, Model, ModelId, Threshold};
use ridgeprint_files as files;

/// No match, or a gallery that is not whole.
const EXIT_NO: u8 = 1;
pub const EXIT_ERROR: u8 = 2;

/// Fingerprint recognition: compare and search prints, measure accuracy, and train models.
#[derive(Parser)]
#[command(name = "ridgeprint", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Decide whether two prints are of one finger. Exits 0 for a match, 1 for none, 2 for an error
    Compare(compare::Compare),
    /// Turn images into templates
    Extract(extract::Extract),
    /// Add prints to a gallery, under their files' stems
    Index(index::Index),
    /// Find the entries of a gallery that are most like a print
    Search(search::Search),
    /// Give a finger to a person in a gallery, unless it is too poor or another person has it
    #[command(alias = "enrol")]
    Enroll(enroll::Enroll),
    /// Decide whether a print is of a person in a gallery. Exits 0 for a match, 1 for none, 2 for an error
    Verify(verify::Verify),
    /// List the people in a gallery, with their fingers
    List(list::List),
    /// List the ids in a gallery that share a finger
    Duplicates(duplicates::Duplicates),
    /// Add everybody in one gallery to another, such as from a file to PostgreSQL
    Copy(copy::CopyGallery),
    /// Erase people from a gallery, or one finger of each
    Remove(remove::Remove),
    /// Read all of a gallery and name what is damaged. Exits 0 if it is whole, 1 if not, 2 for an error
    Check(check::Check),
    /// Enrol, verify and identify over HTTP
    #[cfg(feature = "serve")]
    Serve(serve::Serve),
    #[cfg(feature = "trainer")]
    #[command(flatten)]
    Trainer(TrainerCommand),
}

#[cfg(feature = "trainer")]
#[derive(Subcommand)]
enum TrainerCommand {
    /// Measure error rates on labelled prints
    Eval(eval::Eval),
    /// Measure error rates with prints turned, inverted, rescaled and cropped
    Audit(audit::Audit),
    /// Time extraction, comparison and training, each beside its baseline
    Bench(bench::Bench),
    /// Time searches of a large gallery, and measure how often they find the finger
    BenchSearch(bench_search::BenchSearch),
    /// Fit a model's score scale to the impostor pairs in folders of prints
    Calibrate(calibrate::Calibrate),
    /// Fit the scales on which minutiae records are scored
    CalibrateRecords(calibrate_records::CalibrateRecords),
    /// Generate labelled synthetic prints
    Synth(synth::Synth),
    /// Train a teacher
    Train(train::Train),
    /// Distil a student from a teacher
    Distill(train::Distill),
    /// Train the network that finds fingertips in photos
    TrainFinder(train_finder::TrainFinder),
    /// Hold a GPU's losses, gradients and templates to the CPU's, and time it
    GpuCheck(gpu_check::GpuCheck),
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
struct Options {
    /// Print results as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Use this model instead of the shipped one: a file, or the identity of an earlier release's
    #[arg(long, global = true, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The images' resolution, whatever their files say [default: the file's own, else 500]
    #[arg(long, global = true, value_name = "N", value_parser = |text: &str| anyhow::Ok(Dpi::new(text.parse()?)?))]
    dpi: Option<Dpi>,
    /// What the images show: contact, slap or photo [default: a photo or one finger's print, by its content]
    #[arg(long, global = true, value_name = "KIND")]
    source: Option<ImageSource>,
    /// The score that counts as a match; 40 admits one impostor in 10,000
    #[arg(long, global = true, value_name = "N", default_value = "40", value_parser = |text: &str| anyhow::Ok(Threshold::new(text.parse()?)?))]
    threshold: Threshold,
}

impl Options {
    fn model(&self) -> Result<Model> {
        self.model_for(None)
    }

    /// The one that `--model` names, if any.
    fn named_model(&self) -> Result<Option<Model>> {
        self.model.as_deref().map(named_model).transpose()
    }

    /// The same, or else the released model that has this identity, or else the shipped one.
    fn model_for(&self, id: Option<ModelId>) -> Result<Model> {
        let released = || id.and_then(|id| Model::released(&id.to_string())).unwrap_or_else(Model::shipped);
        Ok(self.named_model()?.unwrap_or_else(released))
    }

    /// Prints a result, as JSON or as `text`.
    fn print(&self, result: &impl serde::Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let output = if self.json { serde_json::to_string(result)? } else { text() };
        print_bytes(format!("{output}\n").as_bytes())
    }
}

/// The model in a file, or the released one that has this identity.
fn named_model(name: &Path) -> Result<Model> {
    name.to_str().and_then(Model::released).map_or_else(|| files::read_model(name), Ok)
}

/// A reader that has seen enough, as `head` does, is no failure.
fn print_bytes(bytes: &[u8]) -> Result<()> {
    match std::io::stdout().write_all(bytes) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

impl Cli {
    /// Whether the command ends itself on Ctrl-C and `kill`.
    #[cfg(unix)]
    pub fn handles_signals(&self) -> bool {
        match self.command {
            #[cfg(feature = "serve")]
            Command::Serve(_) => true,
            _ => false,
        }
    }

    pub fn run(self) -> Result<ExitCode> {
        let options = &self.options;
        match self.command {
            Command::Compare(command) => return command.run(options),
            Command::Check(command) => return command.run(options),
            Command::Verify(command) => return command.run(options),
            Command::Enroll(command) => command.run(options),
            Command::List(command) => command.run(options),
            Command::Duplicates(command) => command.run(options),
            Command::Copy(command) => command.run(options),
            Command::Extract(command) => command.run(options),
            Command::Index(command) => command.run(options),
            Command::Search(command) => command.run(options),
            Command::Remove(command) => command.run(options),
            #[cfg(feature = "serve")]
            Command::Serve(command) => command.run(options),
            #[cfg(feature = "trainer")]
            Command::Trainer(command) => command.run(options),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

#[cfg(feature = "trainer")]
impl TrainerCommand {
    fn run(self, options: &Options) -> Result<()> {
        match self {
            Self::BenchSearch(command) => command.run(options),
            Self::Eval(command) => command.run(options),
            Self::Audit(command) => command.run(options),
            Self::Bench(command) => command.run(options),
            Self::Calibrate(command) => command.run(options),
            Self::CalibrateRecords(command) => command.run(options),
            Self::Synth(command) => command.run(options),
            Self::Train(command) => command.run(options),
            Self::Distill(command) => command.run(options),
            Self::TrainFinder(command) => command.run(options),
            Self::GpuCheck(command) => command.run(options),
        }
    }
}
