//! `ridgeprint enroll`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use ridgeprint::{EnrolOptions, Enrolment, Finger};
use ridgeprint_core::{Summary, check_id, enrol};

use super::Options;
use super::list::line;
use super::recogniser::Recogniser;
use crate::store::{Access, Place};

#[derive(Args)]
pub struct Enroll {
    /// A gallery file, which is created if need be, or a postgresql:// URL. It is not encrypted
    gallery: PathBuf,
    /// The person, who is new or keeps their other fingers
    id: String,
    /// 1 to 10 touches of one finger or hand, or one ten-print card
    #[arg(required = true, value_name = "PRINT")]
    prints: Vec<PathBuf>,
    /// The finger's name, such as right-index [default: what the print states, else "default"]
    #[arg(long, value_name = "NAME")]
    finger: Option<String>,
    /// Take the place of this person's finger of that name
    #[arg(long)]
    replace: bool,
    /// Enrol the finger even if another person has it
    #[arg(long)]
    allow_duplicate: bool,
}

impl Enroll {
    pub fn run(self, options: &Options) -> Result<()> {
        let Self { gallery, id, prints, finger, replace, allow_duplicate } = self;
        check_id(&id)?;
        Finger::check_touch_count(prints.len())?;
        let place = Place::parse(&gallery)?;
        let store = place.open_if_present(Access::Enrol)?;
        let recogniser = match &store {
            Some(store) => Recogniser::for_store(&**store, options)?,
            None => Recogniser::new(options)?,
        };
        let (comparer, prints) =
            (recogniser.engine.comparer(), prints.iter().map(|path| recogniser.person(path)));
        let fingers = Enrolment::enrol(comparer, prints.collect::<Result<_>>()?, finger.as_deref())?;
        let is_first =
            store.is_none() && place.create(&recogniser.model, &[(id.clone(), fingers.clone())])?.is_some();
        let person = if is_first {
            fingers
        } else {
            let store = store.map_or_else(|| place.open(Access::Enrol), Ok)?;
            let rules = EnrolOptions { replace, allow_duplicate, threshold: options.threshold };
            enrol(&*store, comparer, &id, &fingers, rules)?
        };
        let summary = Summary::of(id, &person, comparer.model());
        options.print(&summary, || line(&summary))
    }
}
