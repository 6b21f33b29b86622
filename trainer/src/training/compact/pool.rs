//! The real fingers that are in memory. Making one ready costs far more than a view of it, so a
//! large corpus passes through in shifts, and each finger of a shift is drawn a few times.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use ridgeprint::image::{Plane, Preprocessing};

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
    pub prints: Vec<RealPrint>,
    /// Later impressions redrawn to lie exactly over the first, where the model could pair them.
    pub registered: Vec<Skin>,
}

pub struct Pool {
    pub fingers: Vec<RealFinger>,
    /// Its fingers are shuffled, and shifts take them in turn.
    corpus: Corpus,
    seed: u64,
    labelled: bool,
    shift_fingers: usize,
    shift_steps: u64,
    shift: Option<u64>,
}

impl Pool {
    /// An empty pool, for a run that draws this many fingers in a step.
    pub fn new(mut corpus: Corpus, recipe: &Recipe, draws: u64) -> Self {
        let all = corpus.fingers.len();
        corpus.fingers = Random::keyed(&[recipe.seed]).some_of(corpus.fingers, all);
        let prints: usize =
            corpus.fingers.iter().map(|finger| finger.prints.len().min(MOST_IMPRESSIONS)).sum();
        let shift_fingers = all.min(all * MOST_PRINTS / prints.max(1));
        let everything_fits = shift_fingers == all
            && corpus.fingers.iter().all(|finger| finger.prints.len() <= MOST_IMPRESSIONS);
        let shift_steps = if everything_fits {
            u64::MAX
        } else {
            (shift_fingers as u64 * DRAWS_PER_FINGER).div_ceil(draws)
        };
        let labelled = recipe.minutiae == MinutiaeTask::All;
        Self {
            fingers: Vec::new(),
            corpus,
            seed: recipe.seed,
            labelled,
            shift_fingers,
            shift_steps,
            shift: None,
        }
    }

    /// Loads the shift that `step` is in, and says whether that is a new one.
    pub fn load_for(&mut self, step: u64) -> Result<bool> {
        let shift = step / self.shift_steps;
        if self.shift.replace(shift) == Some(shift) {
            return Ok(false);
        }
        self.fingers.clear();
        let (all, first) = (&self.corpus.fingers, shift as usize * self.shift_fingers);
        let load =
            |turn: usize| self.load(&all[turn % all.len()], &mut Random::keyed(&[self.seed, turn as u64]));
        self.fingers =
            (first..first + self.shift_fingers).into_par_iter().map(load).collect::<Result<_>>()?;
        Ok(true)
    }

    fn load(&self, finger: &Finger, random: &mut Random) -> Result<RealFinger> {
        let print = |path: &PathBuf| {
            let image = self.corpus.image(path)?;
            let flow = Flow::estimate(&image);
            let minutiae = self.labelled.then(|| dataset::minutiae(path, &image, DPI)).transpose()?;
            let skin = Skin { minutiae, ..Skin::of_print(&image, &flow) };
            Ok(RealPrint { input: Preprocessing::COMPACT.apply(&image), flow, skin })
        };
        let paths = random.some_of(finger.prints.iter().collect(), MOST_IMPRESSIONS);
        Ok(RealFinger {
            prints: paths.into_iter().map(print).collect::<Result<_>>()?,
            registered: Vec::new(),
        })
    }
}
