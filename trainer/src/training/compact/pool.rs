//! The real fingers that are in memory. Making one ready costs far more than a capture of it, so a
//! large corpus passes through in shifts, and each finger of a shift is drawn a few times.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use rayon::prelude::*;
use ridgeprint::image::{Plane, Preprocessing};

use super::group::REAL_FINGERS;
use super::pairing;
use crate::dataset::{self, Finger};
use crate::random::Random;
use crate::synthesis::{DPI, Flow, Skin};
use crate::training::corpus::Corpus;
use crate::training::{MinutiaeTask, Recipe};

const MOST_PRINTS: usize = 1024;
/// A finger with more impressions than this brings other ones to each shift.
const MOST_IMPRESSIONS: usize = 4;
const DRAWS_PER_FINGER: u64 = 4;

pub struct RealPrint {
    /// The print as the network takes it.
    pub input: Plane,
    pub flow: Flow,
    pub skin: Skin,
}

pub struct RealFinger {
    pub person: String,
    pub prints: Vec<RealPrint>,
    /// Later impressions redrawn to lie exactly over the first, where they could be paired.
    pub registered: Vec<Skin>,
}

type Shift = (u64, Arc<Vec<RealFinger>>);

pub struct Pool {
    /// Its fingers are shuffled, and shifts take them in turn.
    corpus: Corpus,
    seed: u64,
    labelled: bool,
    shift_fingers: usize,
    shift_steps: u64,
    latest: Mutex<Option<Shift>>,
}

impl Pool {
    pub fn new(mut corpus: Corpus, recipe: &Recipe) -> Self {
        let all = corpus.fingers.len();
        corpus.fingers = Random::keyed(&[recipe.seed]).some_of(corpus.fingers, all);
        let prints: usize =
            corpus.fingers.iter().map(|finger| finger.prints.len().min(MOST_IMPRESSIONS)).sum();
        let shift_fingers = all.min(all * MOST_PRINTS / prints.max(1));
        let everything_fits = shift_fingers == all
            && corpus.fingers.iter().all(|finger| finger.prints.len() <= MOST_IMPRESSIONS);
        let shift_steps = match everything_fits {
            true => u64::MAX,
            false => (shift_fingers as u64 * DRAWS_PER_FINGER * recipe.echoes)
                .div_ceil(recipe.groups * REAL_FINGERS as u64),
        };
        let labelled = recipe.minutiae == MinutiaeTask::All;
        Self { corpus, seed: recipe.seed, labelled, shift_fingers, shift_steps, latest: Mutex::default() }
    }

    /// Each shift's number and steps, from `first_step` on.
    pub fn shifts_from(&self, first_step: u64) -> impl Iterator<Item = (u64, Range<u64>)> + use<> {
        let len = self.shift_steps;
        (first_step / len..)
            .map(move |shift| (shift, first_step.max(shift * len)..(shift + 1).saturating_mul(len)))
    }

    /// The fingers of a shift.
    pub fn load(&self, shift: u64) -> Result<Arc<Vec<RealFinger>>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(loaded, _)| *loaded != shift);
        if let Some((_, fingers)) = &*latest {
            return Ok(fingers.clone());
        }
        let (all, first) = (&self.corpus.fingers, shift as usize * self.shift_fingers);
        let read =
            |turn: usize| self.read(&all[turn % all.len()], &mut Random::keyed(&[self.seed, turn as u64]));
        let mut fingers: Vec<_> =
            (first..first + self.shift_fingers).into_par_iter().map(read).collect::<Result<_>>()?;
        let paired = pairing::register_all(&mut fingers)?;
        if shift == 0 && !fingers.is_empty() {
            eprintln!("paired the impressions of {paired} of {} real fingers", fingers.len());
        }
        Ok(latest.insert((shift, Arc::new(fingers))).1.clone())
    }

    fn read(&self, finger: &Finger, random: &mut Random) -> Result<RealFinger> {
        let print = |path: &PathBuf| {
            let image = self.corpus.image(path)?;
            let flow = Flow::estimate(&image);
            let minutiae = self.labelled.then(|| dataset::minutiae(path, &image, DPI)).transpose()?;
            let skin = Skin { minutiae, ..Skin::of_print(&image, &flow) };
            Ok(RealPrint { input: Preprocessing::COMPACT.apply(&image), flow, skin })
        };
        let paths = random.some_of(finger.prints.iter().collect(), MOST_IMPRESSIONS);
        let prints = paths.into_iter().map(print).collect::<Result<_>>()?;
        Ok(RealFinger { person: finger.person.clone(), prints, registered: Vec::new() })
    }
}
