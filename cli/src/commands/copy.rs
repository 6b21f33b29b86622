//! `ridgeprint copy`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use ridgeprint::Model;
use ridgeprint_core::for_each_page;

use super::Options;
use crate::store::{Access, Place, warn_of};

#[derive(Args)]
pub struct CopyGallery {
    /// A gallery file or a postgresql:// URL
    from: PathBuf,
    /// Another, which is created with the first one's model if need be
    to: PathBuf,
}

impl CopyGallery {
    pub fn run(self, options: &Options) -> Result<()> {
        let (from, place) = (Place::parse(&self.from)?.open(Access::Search)?, Place::parse(&self.to)?);
        let to =
            place.create(&Model::of_store(&*from)?, &[])?.map_or_else(|| place.open(Access::Change), Ok)?;
        let (given, own) = (from.model_id(), to.model_id());
        ensure!(given == own, "the first gallery was made by model {given}, and the second by {own}");
        let mut added = 0;
        let damage = for_each_page(&*from, |mut people| {
            // Those who are there already are passed over, so a stopped run is finished by repeating it.
            let stored = to.get(&people.iter().map(|(id, _)| id.as_str()).collect::<Vec<_>>())?;
            people.retain(|(id, person)| !stored.get(id).is_some_and(|stored| stored.as_ref() == Ok(person)));
            added += people.len();
            to.add(&people)
        })?;
        warn_of(&damage);
        let entries = to.count()?;
        let result = serde_json::json!({ "added": added, "entries": entries });
        options.print(&result, || format!("added {added}; the gallery holds {entries}"))?;
        ensure!(damage.is_empty(), "the damaged entries were not copied");
        Ok(())
    }
}
