//! The prints of each micro-batch, read from disk. Each epoch takes every print once.

use anyhow::Result;
use rayon::prelude::*;

use super::example::Example;
use crate::random::Random;
use crate::training::Recipe;
use crate::training::corpus::Corpus;

pub struct Batch {
    pub examples: Vec<Example>,
    /// For dropout. It is keyed by the step, so that a resumed run draws the same masks.
    pub random: Random,
}

pub struct Loader {
    pub corpus: Corpus,
    recipe: Recipe,
    /// Whether minutiae are wanted.
    labelled: bool,
    /// The prints of all the fingers up to and including each.
    prints_so_far: Vec<usize>,
}

impl Loader {
    pub fn new(corpus: Corpus, recipe: Recipe, labelled: bool) -> Self {
        let totals = corpus.fingers.iter().scan(0, |total, finger| {
            *total += finger.prints.len();
            Some(*total)
        });
        Self { prints_so_far: totals.collect(), corpus, recipe, labelled }
    }

    /// The share of a `step` that falls to this `group`.
    pub fn batch(&self, step: u64, group: u64) -> Result<Batch> {
        let Recipe { batch, groups, seed, augmented, .. } = self.recipe;
        let (prints, mut random) =
            (self.prints_so_far[self.prints_so_far.len() - 1], Random::keyed(&[seed, step, group]));
        let turns: Vec<usize> =
            (group..batch).step_by(groups as usize).map(|place| (step * batch + place) as usize).collect();
        let mut drawn = Vec::new();
        for turns in turns.chunk_by(|a, b| a / prints == b / prints) {
            let order =
                Random::keyed(&[seed, (turns[0] / prints) as u64]).some_of((0..prints).collect(), prints);
            drawn.extend(turns.iter().map(|turn| (order[turn % prints], random.split())));
        }
        let example = |(print, mut random): (usize, Random)| {
            let finger = self.prints_so_far.partition_point(|&total| total <= print);
            let path = &self.corpus.fingers[finger].prints[self.prints_so_far[finger] - 1 - print];
            Example::read(&self.corpus, path, finger, self.labelled, augmented.then_some(&mut random))
        };
        Ok(Batch { examples: drawn.into_par_iter().map(example).collect::<Result<_>>()?, random })
    }
}
