//! `ridgeprint verify`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use ridgeprint_core::{person, renew, renewal};

use super::recogniser::Recogniser;
use super::{EXIT_NO, Options};
use crate::store::{Access, Place};

#[derive(Args)]
pub struct Verify {
    /// A gallery file or a postgresql:// URL
    gallery: PathBuf,
    /// The person whom the print should be of
    id: String,
    /// An image or a template
    print: PathBuf,
}

impl Verify {
    pub fn run(self, options: &Options) -> Result<ExitCode> {
        let place = Place::parse(&self.gallery)?;
        let store = place.open(Access::Search)?;
        let (person, recogniser) = (person(&*store, &self.id)?, Recogniser::for_store(&*store, options)?);
        let (probe, comparer) = (recogniser.template(&self.print)?, recogniser.engine.comparer());
        let verdict = person.verify(comparer, &probe, options.threshold)?;
        options.print(&verdict, || {
            let word = if verdict.is_match { "match" } else { "no match" };
            format!("{word}  score {:.1}  cosine {:.3}", verdict.score, verdict.cosine)
        })?;
        if renewal::is_confident(verdict.score, options.threshold, 1) && person.is_renewable(comparer.model())
        {
            let renewed = place
                .open(Access::Enrol)
                .and_then(|store| Ok(renew(&*store, comparer, (&self.id, &person), &probe)?));
            renewed.unwrap_or_else(|error| eprintln!("warning: the entry could not be upgraded: {error:#}"));
        }
        Ok(if verdict.is_match { ExitCode::SUCCESS } else { ExitCode::from(EXIT_NO) })
    }
}
