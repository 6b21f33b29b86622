//! The stream of micro-batches.
//!
//! Rendering a group costs a CPU more than learning from it costs a GPU. So each group may be used
//! several times, some way apart and cut differently (data echoing: Choi and others, 2019).

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ridgeprint::network::compact::Sizes;

use super::batch::{Batch, Targets};
use super::group::Group;
use super::pool::{Pool, RealFinger};
use crate::random::Random;
use crate::training::prefetch::prefetched;
use crate::training::task::Batches;
use crate::training::{MinutiaeTask, Recipe};

/// New groups between one use of a group and the next.
const ECHO_LAG: u64 = 200;
/// The aligner sees two fingers side by side in one step of this many.
const CROWDED_EVERY: u64 = 4;

#[derive(Clone)]
pub struct Feed {
    pub pool: Arc<Pool>,
    pub recipe: Recipe,
    pub sizes: Sizes,
    pub micro_batches: u64,
}

/// A group, which is rendered by whichever of its uses comes first.
#[derive(Clone)]
struct Echo {
    key: [u64; 4],
    group: Arc<OnceLock<Group>>,
}

impl Feed {
    pub fn batches(self, first_step: u64) -> Batches<Batch> {
        let pool = self.pool.clone();
        Box::new(pool.shifts_from(first_step).flat_map(move |(shift, steps)| -> Batches<Batch> {
            match self.pool.load(shift) {
                Ok(real) => Box::new(self.clone().shift(real, shift, steps).map(Ok)),
                Err(error) => Box::new(std::iter::once(Err(error))),
            }
        }))
    }

    fn shift(self, real: Arc<Vec<RealFinger>>, shift: u64, steps: Range<u64>) -> impl Iterator<Item = Batch> {
        let Self { recipe: Recipe { seed, groups, echoes, minutiae, .. }, sizes, micro_batches, .. } = self;
        let mut waiting = HashMap::<u64, Arc<OnceLock<Group>>>::new();
        let mut echo = move |slot: u64| {
            let uses_left = echoes - 1 - slot % echoes;
            let number = slot / echoes + uses_left * ECHO_LAG;
            let group = waiting.remove(&number).unwrap_or_default();
            if uses_left > 0 {
                waiting.insert(number, group.clone());
            }
            Echo { key: [seed, shift, number, 0], group }
        };
        let parts = steps.flat_map(move |step| (0..micro_batches).map(move |part| (step, part)));
        prefetched(parts.map(move |(step, part)| {
            let slots = (part..groups).step_by(micro_batches as usize).map(|group| step * groups + group);
            let (echoes, real): (Vec<Echo>, _) = (slots.map(&mut echo).collect(), real.clone());
            let targets = Targets {
                pose: sizes.aligner.is_some(),
                crowded: step % CROWDED_EVERY == CROWDED_EVERY - 1,
                map: minutiae != MinutiaeTask::None,
                refined: sizes.separate_branches,
            };
            move || {
                let groups: Vec<&Group> = echoes
                    .iter()
                    .map(|Echo { key, group }| {
                        group.get_or_init(|| Group::render(&real, &mut Random::keyed(key)))
                    })
                    .collect();
                Batch::new(&groups, targets, &mut Random::keyed(&[seed, step, part]))
            }
        }))
    }
}
