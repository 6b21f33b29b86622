use burn::tensor::Device;
use ridgeprint::geometry::Point;
use ridgeprint::network::Architecture;
use ridgeprint::network::compact::{Sizes, StageSize};

use super::CompactTask;
use super::capture::{Capture, WINDOW_SIDE, Window, grid};
use crate::random::Random;
use crate::synthesis::{Pattern, Shape, Skin};
use crate::training::Recipe;
use crate::training::corpus::Corpus;
use crate::training::probe::{Probe, Setup};
use crate::training::task::Task;
use crate::training::tests::{RECIPE, assert_alike, gpu};
use crate::training::trainer::{Measures, Start, Trainer};

const STAGE: StageSize = StageSize { width: 16, blocks: 1 };
const TINY: Sizes =
    Sizes { filters: 16, aligner: Some(STAGE), fine: STAGE, coarse: STAGE, anchors: 256, ..Sizes::STUDENT };

fn task(recipe: Recipe) -> CompactTask {
    CompactTask::new(TINY, recipe, Corpus::default(), &[Device::flex()])
}

#[test]
fn gradients_reach_every_layer() {
    let gradients =
        Setup::new(Architecture::Compact(TINY)).on(&[Device::flex()]).unwrap().gradients().unwrap();
    let layers = |part: &str| gradients.keys().filter(|path| path.starts_with(part)).count();
    assert_eq!(["aligner", "trunk", "embedder"].map(layers), [6, 12, 4]);
    for (path, values) in gradients {
        assert!(values.iter().any(|&value| value != 0.0), "{path}");
    }
}

#[test]
fn training_lowers_the_losses_on_prints_it_has_not_seen() {
    let recipe = Recipe { steps: 80, ..RECIPE };
    let mut trainer = Trainer::new(task(recipe), recipe, Start::default(), &[Device::flex()]).unwrap();
    let history = trainer.steps(recipe.steps).unwrap();
    for name in ["cells", "mask", "minutiae", "centre", "outline"] {
        let sum = |steps: &[Measures]| steps.iter().map(|losses| losses[name]).sum::<f32>();
        let (before, after) = (sum(&history[..6]), sum(&history[history.len() - 6..]));
        assert!(after < 0.95 * before, "{name} went from {before} to {after}");
    }
}

/// The second group runs on wgpu.
#[test]
fn steps_shared_with_a_wgpu_device_have_the_cpus_losses_and_gradients() {
    let [(cpu_gradients, cpu_losses), (shared_gradients, shared_losses)] =
        [Device::flex(), gpu()].map(|second| {
            let setup = Setup { groups: 2, ..Setup::new(Architecture::Compact(TINY)) };
            let mut probe = setup.on(&[Device::flex(), second.clone()]).unwrap();
            let found = (probe.gradients().unwrap(), probe.steps(2).unwrap().remove(1));
            // A software driver crashes if the process ends while it is still working.
            second.sync().unwrap();
            found
        });
    assert_alike(&cpu_gradients, &shared_gradients);
    for (name, loss) in cpu_losses {
        assert!((shared_losses[name] - loss).abs() < 0.02 * loss, "{name} after an update");
    }
}

#[test]
fn a_steps_data_is_the_same_wherever_the_run_began() {
    let task = task(Recipe { echoes: 3, ..RECIPE });
    let pixels = |first: u64, step: u64| {
        task.batches(first).nth((step - first) as usize).unwrap().unwrap().windows.values
    };
    assert!(pixels(0, 4) == pixels(4, 4) && pixels(3, 3) != pixels(4, 4));
}

#[test]
fn a_windows_labels_follow_its_pixels() {
    let random = &mut Random::keyed(&[5]);
    let flow = Pattern::Whorl.flow(random);
    let skin = Skin::twins(&flow, random)(random);
    let (mut agreeing, mut upright) = (0, 0);
    for _ in 0..20 {
        let capture = Capture::render(&skin, Shape::of_another_finger(random), skin.centre, random);
        let window = Window::draw(&capture, 0.0, random);
        let (pixels, places) = (window.pixels(), grid(WINDOW_SIDE, 3));
        let pairs: Vec<_> = places
            .filter(|&at| window.mask_at(at) > 0.9)
            .map(|at| (pixels.at(at), skin.ridges.at(window.to_skin(at))))
            .collect();
        let sum = |term: fn(&(f32, f32)) -> f32| pairs.iter().map(term).sum::<f32>();
        let correlation = sum(|(a, b)| a * b) / (sum(|(a, _)| a * a) * sum(|(_, b)| b * b)).sqrt();
        agreeing += usize::from(correlation.abs() > 0.4);
        let tipwards = window.of_skin(skin.centre - Point::new(0.0, 60.0)) - window.of_skin(skin.centre);
        upright += usize::from(tipwards.y < -2.0 * tipwards.x.abs());
    }
    assert!(agreeing >= 16 && upright >= 17, "{agreeing} and {upright} of 20");
}
