use burn::tensor::Device;
use ridgeprint::network::compact::{Sizes, StageSize};

use super::Course;
use crate::training::Recipe;
use crate::training::corpus::Corpus;
use crate::training::learner::{Learner, Measures};
use crate::training::tests::{Gradients, RECIPE, assert_alike, gpu, length, weight_gradients};

const STAGE: StageSize = StageSize { width: 16, blocks: 1 };
const TINY: Sizes =
    Sizes { filters: 16, aligner: Some(STAGE), fine: STAGE, coarse: STAGE, anchors: 256, ..Sizes::STUDENT };

fn learner(recipe: Recipe, devices: &[Device]) -> Learner<Course> {
    Learner::new(
        Course::new(TINY, recipe, Corpus::default(), false, None, devices).unwrap(),
        recipe,
        None,
        devices,
    )
}

fn gradients(learner: &Learner<Course>, group: u64) -> Gradients {
    weight_gradients(&learner.network, &learner.lesson(group).unwrap().gradients)
}

#[test]
fn gradients_reach_every_layer_of_the_aligner_and_the_trunk() {
    let gradients = gradients(&learner(RECIPE, &[Device::flex()]), 0);
    assert_eq!(gradients.iter().filter(|(path, _)| path.starts_with("aligner")).count(), 6);
    for (path, values) in gradients {
        assert!(length(values.into_iter()) > 0.0, "{path}");
    }
}

#[test]
fn training_lowers_the_losses_on_prints_it_has_not_seen() {
    let mut learner = learner(RECIPE, &[Device::flex()]);
    let unseen = |learner: &mut Learner<Course>| {
        let step = std::mem::replace(&mut learner.step, u64::MAX);
        let measures: Vec<Measures> = (0..4).map(|group| learner.lesson(group).unwrap().measures).collect();
        learner.step = step;
        ["cells", "mask", "minutiae", "centre", "outline"]
            .map(|name| (name, measures.iter().map(|losses| losses[name]).sum::<f32>()))
    };
    let before = unseen(&mut learner);
    for _ in 0..RECIPE.steps {
        learner.advance().unwrap();
    }
    for ((name, before), (_, after)) in before.into_iter().zip(unseen(&mut learner)) {
        assert!(after < 0.95 * before, "{name} went from {before} to {after}");
    }
}

/// The second group runs on wgpu, and about half of the parameters are updated there.
#[test]
fn steps_shared_with_a_wgpu_device_have_the_cpus_losses_and_gradients() {
    let [(cpu_gradients, cpu_losses), (shared_gradients, shared_losses)] =
        [Device::flex(), gpu()].map(|second| {
            let mut learner =
                learner(Recipe { steps: 10, groups: 2, ..RECIPE }, &[Device::flex(), second.clone()]);
            let gradients = gradients(&learner, 1);
            learner.advance().unwrap();
            let losses = learner.advance().unwrap();
            // A software driver crashes if the process ends while it is still working.
            second.sync().unwrap();
            (gradients, losses)
        });
    assert_alike(&cpu_gradients, &shared_gradients);
    for (name, loss) in cpu_losses {
        assert!((shared_losses[name] - loss).abs() < 0.02 * loss, "{name} after an update");
    }
}
