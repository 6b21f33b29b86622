//! `ridgeprint list`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use ridgeprint_core::{FingerSummary, Summary, for_each_page};

use super::Options;
use crate::store::{Access, Place, warn_of};

#[derive(Args)]
pub struct List {
    /// A gallery file or a postgresql:// URL
    gallery: PathBuf,
    /// List only those with a finger that is still known from minutiae records alone
    #[arg(long)]
    due: bool,
}

impl List {
    pub fn run(self, options: &Options) -> Result<()> {
        let (store, mut people) = (Place::parse(&self.gallery)?.open(Access::Search)?, Vec::new());
        warn_of(&for_each_page(&*store, |page| {
            let summaries = page.into_iter().map(|(id, person)| Summary::of(id, &person, store.model_id()));
            people.extend(summaries.filter(|person| person.due || !self.due));
            Ok(())
        })?);
        options.print(&people, || {
            let lines: String = people.iter().map(|person| line(person) + "\n").collect();
            format!("{lines}people listed: {}", people.len())
        })
    }
}

/// The id is quoted, since it may have come over the network with any characters in it.
pub fn line(Summary { id, fingers, .. }: &Summary) -> String {
    let finger = |FingerSummary { name, touches, quality, due }: &_| {
        format!("{name} (touches {touches}, quality {quality}{})", if *due { ", due" } else { "" })
    };
    format!("{id:?}: {}", fingers.iter().map(finger).collect::<Vec<_>>().join(", "))
}
