use std::f32::consts::PI;

use burn::module::Module;
use burn::optim::GradientsParams;
use burn::tensor::Device;
use ridgeprint::Minutia;
use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;
use ridgeprint::network::paper::{Design, INPUT_SIDE};
use ridgeprint::network::{Parameters, sample};

use super::{PaperTask, map_target};
use crate::random::Random;
use crate::training::Recipe;
use crate::training::corpus::Corpus;
use crate::training::probe::{Probe, weight_gradients};
use crate::training::task::Task;
use crate::training::tests::{RECIPE, assert_alike, gpu};
use crate::training::trainer::{Start, Trainer};

const SLIM: Design = Design { slim: 16, ..Design::TEACHER };

#[test]
fn the_maps_target_follows_the_aligner() {
    let minutia = Minutia::at(Point::new(179.0, 181.0), 60f32.to_radians());
    // A window turned by 90°, with its first pixel at (300, 100), has this minutia at (81, 121) and
    // −30°. That is map pixel (30, 50), half-way between channels 0 and 5.
    let map = map_target(&[minutia], &[300.0, 100.0, 0.0, 1.0]);
    let at = |x: usize, y: usize, channel: usize| map[(y * 128 + x) * 6 + channel];
    let spread = 2.0 * 1.5 * 1.5;
    for (value, distance) in [
        (at(30, 50, 0), PI / 6.0),
        (at(30, 50, 5), PI / 6.0),
        (at(30, 50, 2), 5.0 * PI / 6.0),
        (at(32, 49, 0), 5.0 + PI / 6.0),
    ] {
        assert!((value - (-distance / spread).exp()).abs() < 1e-4, "{value} at {distance}");
    }
}

#[test]
fn one_step_moves_the_localiser_at_its_own_rate_and_the_next_reaches_every_layer() {
    let (devices, recipe) = ([Device::flex()], Recipe { steps: 10, ..RECIPE });
    let corpus =
        Corpus::survey(&[concat!(env!("CARGO_MANIFEST_DIR"), "/../web-demo/public/samples").into()], None)
            .unwrap();
    let task = PaperTask::new(SLIM, recipe, corpus, false).unwrap();
    let mut trainer = Trainer::new(task, recipe, Start::default(), &devices).unwrap();
    let before = trainer.network.weights();
    assert_eq!(
        trainer.steps(1).unwrap().remove(0).into_keys().collect::<Vec<_>>(),
        ["minutiae", "minutiae class", "texture class"]
    );
    let after = trainer.network.weights();
    let moved = |path: &str| {
        before[path].values.iter().zip(&after[path].values).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    };
    // RMSProp's first step is the same for every weight with a gradient.
    let ratio = moved("localiser.placement.weight") / moved("map_head.head.weight");
    assert!((ratio - 0.035).abs() < 1e-3, "{ratio}");
    // After one step, a released model's statistics are that step's own.
    let (mut released, path) = (after.clone(), "stem.steps.0.norm.running_var");
    trainer.task.release(&mut released, 1);
    let (running, own) = (after[path].values[0], released[path].values[0]);
    assert!(own > 0.0 && own != 1.0 && (0.9 + 0.1 * own - running).abs() < 1e-6);

    for (path, values) in trainer.gradients().unwrap() {
        assert!(values.iter().any(|&value| value != 0.0), "{path}");
    }
}

#[test]
fn gradients_pass_back_through_the_sampler_and_the_stem_on_wgpu_as_on_the_cpu() {
    let waves = Plane::from_fn(INPUT_SIDE, INPUT_SIDE, |at| {
        (0.05 * at.x + 1e-4 * at.y * at.y).sin() * (0.03 * at.y).cos()
    });
    let [cpu, gpu] = [Device::flex(), gpu()].map(|device| {
        let mut random = Random::keyed(&[1]);
        let network = SLIM.init(0, &device).with_weights(|_, shape| {
            let &[taps, outputs] = shape else { return None };
            Some((0..taps * outputs).map(|_| random.normal((1.0 / taps as f32).sqrt())).collect())
        });
        let (network, input) = (network.train(), waves.clone().into_tensor(&device.clone().autodiff()));
        let pose = network.localiser.as_ref().unwrap().forward(input.clone());
        // A software driver is slow, so the same window is sampled coarsely.
        let features = network.stem.forward(sample(input, pose.origin, pose.direction * 4.0, [75; 2]));
        let gradients = GradientsParams::from_grads(features.square().mean().backward(), &network);
        let mut gradients = weight_gradients(&network, &gradients);
        gradients.retain(|path, _| path.starts_with("localiser") || path.starts_with("stem"));
        device.sync().unwrap();
        gradients
    });
    assert_eq!(cpu.len(), 6 + 11);
    assert_alike(&cpu, &gpu);
}
