//! `ridgeprint search`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use ridgeprint_core::{Found, Hit, search};

use super::Options;
use super::recogniser::Recogniser;
use crate::store::{Access, Place, warn_of};

#[derive(Args)]
pub struct Search {
    /// A gallery file or a postgresql:// URL
    gallery: PathBuf,
    /// An image or a template
    image: PathBuf,
    /// How many entries to list, the best first
    #[arg(long, value_name = "K", default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    top: u32,
}

impl Search {
    pub fn run(self, options: &Options) -> Result<()> {
        let store = Place::parse(&self.gallery)?.open(Access::Search)?;
        let recogniser = Recogniser::for_store(&*store, options)?;
        let (probe, comparer) = (recogniser.template(&self.image)?, recogniser.engine.comparer());
        let Found { hits, among: entries, damage } =
            search(&*store, comparer, &probe, self.top as usize, options.threshold)?;
        warn_of(&damage);
        options.print(&hits, || {
            let line = |Hit { id, comparison }: &Hit| {
                // An id may have come over the network, and must not drive the terminal.
                let id = if id.contains(char::is_control) { format!("{id:?}") } else { id.clone() };
                let verdict = if comparison.is_match { "match" } else { "no match" };
                format!(
                    "{verdict:8}  score {:5.1}  cosine {:6.3}  {id}\n",
                    comparison.score, comparison.cosine
                )
            };
            let needed = options.threshold.among(entries).score();
            format!(
                "{}Among {entries} entries, a match needs a score of {needed:.1}.",
                hits.iter().map(line).collect::<String>()
            )
        })
    }
}
