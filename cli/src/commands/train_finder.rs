//! `ridgeprint train-finder`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use ridgeprint_trainer::files;
use ridgeprint_trainer::training::finder;
use serde_json::json;

use super::Options;

#[derive(Args)]
pub struct TrainFinder {
    /// The file to write the weights to
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Steps of training, each on 28 new scenes
    #[arg(long, value_name = "N", default_value_t = 12_000, value_parser = value_parser!(u64).range(1..))]
    steps: u64,
    /// Go on from these weights
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The same seed gives the same scenes
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl TrainFinder {
    pub fn run(self, options: &Options) -> Result<()> {
        let mut last = None;
        let read = |path: &PathBuf| files::naming(path, || Ok(std::fs::read(path)?));
        let from = self.from.as_ref().map(read).transpose()?;
        let network = finder::train(self.steps, self.seed, from.as_deref(), |step, losses| {
            let each: Vec<String> = losses.iter().map(|(name, loss)| format!("{name} {loss:.4}")).collect();
            eprintln!("step {step} of {}: {}", self.steps, each.join(", "));
            last = Some(losses);
        })?;
        files::write(&self.output, &network.to_bytes())?;
        options.print(&json!({ "steps": self.steps, "losses": last }), || {
            format!("wrote {}", self.output.display())
        })
    }
}
