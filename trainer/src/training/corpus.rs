//! The real prints that a run learns from, and those it is checked on.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use ridgeprint::{Dpi, Image};

use crate::synthesis::{Flow, Skin};
use crate::{dataset, files};

/// One person in this many is held out.
const HELD_OUT_EVERY: usize = 8;
const MOST_HELD_OUT_PRINTS: usize = 200;

pub struct RealPrint {
    pub image: Image,
    pub flow: Flow,
    pub skin: Skin,
}

pub struct RealFinger {
    pub prints: Vec<RealPrint>,
    /// Later impressions redrawn to lie exactly over the first, where the model could pair them.
    pub registered: Vec<Skin>,
}

#[derive(Default)]
pub struct Corpus {
    pub fingers: Vec<RealFinger>,
    /// The impressions of each finger that is never trained on.
    pub held_out: Vec<Vec<Image>>,
}

impl Corpus {
    pub fn load(folders: &[PathBuf], dpi: Option<Dpi>) -> Result<Self> {
        let mut fingers = Vec::new();
        for folder in folders {
            fingers.extend(dataset::fingers(folder, false)?);
        }
        let people: BTreeSet<_> = fingers.iter().map(|finger| finger.person.clone()).collect();
        let mut room = MOST_HELD_OUT_PRINTS;
        let mut held_people = BTreeSet::new();
        for person in people.into_iter().skip(HELD_OUT_EVERY - 1).step_by(HELD_OUT_EVERY) {
            let prints =
                fingers.iter().filter(|finger| finger.person == person).map(|finger| finger.prints.len());
            let Some(left) = room.checked_sub(prints.sum()) else { break };
            room = left;
            held_people.insert(person);
        }
        let (held_out, trained): (Vec<_>, Vec<_>) =
            fingers.into_iter().partition(|finger| held_people.contains(&finger.person));

        let images = |finger: &dataset::Finger| -> Result<Vec<Image>> {
            finger.prints.iter().map(|path| files::read_image(path, dpi)).collect()
        };
        let print = |image: Image| {
            let flow = Flow::estimate(&image);
            RealPrint { skin: Skin::of_print(&image, &flow), flow, image }
        };
        let real = |finger| {
            Ok(RealFinger {
                prints: images(finger)?.into_iter().map(print).collect(),
                registered: Vec::new(),
            })
        };
        Ok(Self {
            fingers: trained.par_iter().map(real).collect::<Result<_>>()?,
            held_out: held_out.par_iter().map(images).collect::<Result<_>>()?,
        })
    }
}
