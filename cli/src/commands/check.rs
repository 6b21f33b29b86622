//! `ridgeprint check`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use ridgeprint::{Damage, Model};
use ridgeprint_core::WritableStore;
use serde::Serialize;

use super::{EXIT_NO, Options};
use crate::store::{Access, Place};

#[derive(Args)]
pub struct Check {
    /// A gallery file or a postgresql:// URL
    gallery: PathBuf,
    /// Rebuild what can be rebuilt, and drop the entries that cannot be read
    #[arg(long)]
    repair: bool,
}

#[derive(Serialize)]
struct Report {
    entries: usize,
    /// What is damaged still.
    damaged: Vec<Damage>,
    /// What `--repair` rebuilt or dropped.
    repaired: Vec<Damage>,
}

impl Check {
    pub fn run(self, options: &Options) -> Result<ExitCode> {
        let store =
            Place::parse(&self.gallery)?.open(if self.repair { Access::Repair } else { Access::Check })?;
        let (mut damaged, mut repaired) = (damage_in(&*store)?, Vec::new());
        if self.repair {
            store.repair(&options.model_for(Some(store.model_id()))?.to_bytes())?;
            repaired = std::mem::replace(&mut damaged, damage_in(&*store)?);
            repaired.retain(|damage| !damaged.contains(damage));
        }
        let report = Report { entries: store.count()?, damaged, repaired };
        options.print(&report, || self.text(&report))?;
        Ok(if report.damaged.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(EXIT_NO) })
    }

    fn text(&self, Report { entries, damaged, repaired }: &Report) -> String {
        let repaired = repaired.iter().map(|damage| format!("repaired: {damage}\n"));
        let lines: String = repaired.chain(damaged.iter().map(|damage| format!("{damage}\n"))).collect();
        let verdict = match (damaged.is_empty(), self.repair) {
            (true, _) => "whole",
            (false, false) => "damaged; restore a backup, or drop what cannot be read with --repair",
            (false, true) => "still damaged; give the file of its model with --model, or restore a backup",
        };
        format!("{lines}the gallery holds {entries} entries, and is {verdict}")
    }
}

fn damage_in(store: &dyn WritableStore) -> Result<Vec<Damage>> {
    let mut damage = store.check()?;
    // The first release stored no checksum of the model, but its identity covers the weights.
    if !damage.contains(&Damage::Model) && Model::of_store(store).is_err() {
        damage.insert(0, Damage::Model);
    }
    Ok(damage)
}
