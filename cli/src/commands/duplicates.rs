//! `ridgeprint duplicates`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use ridgeprint_core::{Duplicate, duplicates};

use super::Options;
use super::recogniser::Recogniser;
use crate::store::{Access, Place, warn_of};

#[derive(Args)]
pub struct Duplicates {
    /// A gallery file or a postgresql:// URL
    gallery: PathBuf,
}

impl Duplicates {
    pub fn run(self, options: &Options) -> Result<()> {
        let store = Place::parse(&self.gallery)?.open(Access::Search)?;
        let found = duplicates(
            &*store,
            Recogniser::for_store(&*store, options)?.engine.comparer(),
            options.threshold,
        )?;
        warn_of(&found.damage);
        options.print(&found.pairs, || {
            let line = |Duplicate { ids: [a, b], score }: &_| format!("score {score:5.1}  {a:?}  {b:?}\n");
            let lines: String = found.pairs.iter().map(line).collect();
            format!("{lines}pairs of ids that share a finger: {}", found.pairs.len())
        })
    }
}
