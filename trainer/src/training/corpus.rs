//! The real prints that a run learns from, and those it is checked on. Only their paths are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use ridgeprint::extraction::check_extent;
use ridgeprint::{Dpi, Image};

use crate::dataset::{Dataset, Finger, LabelFile};
use crate::{files, progress};

/// One person in this many is held out.
const HELD_OUT_EVERY: usize = 8;
/// Validation compares every pair.
const MOST_HELD_OUT_PRINTS: usize = 400;

#[derive(Default)]
pub struct Corpus {
    pub fingers: Vec<Finger>,
    /// The fingers of people who are never trained on.
    pub held_out: Vec<Finger>,
    dpi: Option<Dpi>,
}

impl Corpus {
    /// Reads every print once, so that a bad file shows now and not hours later, and reports.
    pub fn survey(sources: &[PathBuf], dpi: Option<Dpi>) -> Result<Self> {
        let (mut fingers, labelled) = (Vec::new(), AtomicUsize::new(0));
        for source in sources {
            let dataset = Dataset::read(source, false)?;
            let bar = progress::bar(count(&dataset.fingers) as u64, 0, "prints checked");
            let dataset = dataset.checked(|path| {
                bar.inc(1);
                let image = files::read_image(path, dpi)?;
                files::naming(path, || Ok(check_extent(&image)?))?;
                let labels =
                    LabelFile::beside(path).map(|file| file.read(image.height(), image.dpi())).transpose()?;
                labelled.fetch_add(labels.is_some().into(), Ordering::Relaxed);
                Ok(())
            })?;
            drop(bar);
            eprintln!("{}", dataset.summary());
            fingers.extend(dataset.fingers);
        }
        let (prints, labelled) = (count(&fingers), labelled.into_inner());
        let held_people = people_to_hold_out(&fingers);
        let held_out: Vec<_> =
            fingers.extract_if(.., |finger| held_people.contains(&finger.person)).collect();
        if prints > 0 {
            eprintln!(
                "minutiae: from files beside {labelled} prints, and from mindtct for {}",
                prints - labelled
            );
            let (people, kept, trained) = (held_people.len(), count(&held_out), count(&fingers));
            eprintln!(
                "training on {trained} prints of {} fingers; {kept} prints of {people} people are held out",
                fingers.len()
            );
        }
        Ok(Self { fingers, held_out, dpi })
    }

    pub fn image(&self, path: &Path) -> Result<Image> {
        files::read_image(path, self.dpi)
    }
}

fn count(fingers: &[Finger]) -> usize {
    fingers.iter().map(|finger| finger.prints.len()).sum()
}

fn people_to_hold_out(fingers: &[Finger]) -> BTreeSet<String> {
    let mut prints = BTreeMap::<&String, usize>::new();
    fingers.iter().for_each(|finger| *prints.entry(&finger.person).or_default() += finger.prints.len());
    let mut room = MOST_HELD_OUT_PRINTS;
    let fits =
        |&(_, prints): &(&String, usize)| room.checked_sub(prints).inspect(|&left| room = left).is_some();
    let chosen = prints.into_iter().skip(HELD_OUT_EVERY - 1).step_by(HELD_OUT_EVERY).filter(fits);
    chosen.map(|(person, _)| person.clone()).collect()
}
