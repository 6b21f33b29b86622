use burn::optim::GradientsParams;
use burn::tensor::Device;
use ridgeprint::network::{Architecture, StageSize, Weights, parameter_id};

use super::corpus::Corpus;
use super::learner::{Learner, Measures};
use super::optimiser::{initial_network, optimiser};
use super::{Recipe, host};

const STAGE: StageSize = StageSize { width: 16, blocks: 1 };
const TINY: Architecture = Architecture {
    filters: 16,
    aligner: STAGE,
    fine: STAGE,
    coarse: STAGE,
    anchors: 256,
    ..Architecture::STUDENT
};

fn learner(steps: u64, device: Device) -> Learner {
    Learner {
        recipe: Recipe { steps, embedding_fingers: 2, groups: 1, learning_rate: 0.01, seed: 1 },
        step: 0,
        network: initial_network(&TINY, &Weights::new(), 1, &device),
        teacher: None,
        optimiser: optimiser(),
        corpus: Corpus::default(),
        device,
    }
}

/// The gradient of each weight that training moves, by its path.
fn weight_gradients(learner: &Learner, gradients: &GradientsParams) -> Vec<(String, Vec<f32>)> {
    let paths = learner
        .network
        .weights()
        .into_keys()
        .filter(|path| path.ends_with("weight") && !path.starts_with("embedder"));
    let values = |path: &str| gradients.get::<2>(parameter_id(path)).map(host).unwrap_or_default();
    paths.map(|path| (path.clone(), values(&path))).collect()
}

fn length(values: impl Iterator<Item = f32>) -> f32 {
    values.map(|value| value * value).sum::<f32>().sqrt()
}

#[test]
fn gradients_reach_every_layer_of_the_aligner_and_the_trunk() {
    let learner = learner(1, Device::flex());
    let gradients = weight_gradients(&learner, &learner.gradients(0).0);
    assert_eq!(gradients.iter().filter(|(path, _)| path.starts_with("aligner")).count(), 6);
    for (path, values) in gradients {
        assert!(length(values.into_iter()) > 0.0, "{path}");
    }
}

#[test]
fn training_lowers_the_losses_on_prints_it_has_not_seen() {
    let mut learner = learner(100, Device::flex());
    let unseen = |learner: &mut Learner| {
        let step = std::mem::replace(&mut learner.step, u64::MAX);
        let measures: Vec<Measures> = (0..4).map(|group| learner.gradients(group).1).collect();
        learner.step = step;
        ["cells", "mask", "minutiae", "centre", "outline"]
            .map(|name| (name, measures.iter().map(|losses| losses[name]).sum::<f32>()))
    };
    let before = unseen(&mut learner);
    for _ in 0..100 {
        learner.advance().unwrap();
    }
    for ((name, before), (_, after)) in before.into_iter().zip(unseen(&mut learner)) {
        assert!(after < 0.95 * before, "{name} went from {before} to {after}");
    }
}

/// Any adapter will do; `make test` installs a software one.
#[test]
fn a_step_on_wgpu_has_the_cpus_losses_and_gradients() {
    let gpu = Device::wgpu_options().init().expect("this test needs a Vulkan, Metal or DirectX 12 driver");
    let [(cpu_gradients, cpu_losses), (gpu_gradients, gpu_losses)] = [Device::flex(), gpu].map(|device| {
        let mut learner = learner(10, device);
        let gradients = weight_gradients(&learner, &learner.gradients(0).0);
        learner.advance().unwrap();
        let losses = learner.advance().unwrap();
        // A software driver crashes if the process ends while it is still working.
        learner.device.sync().unwrap();
        (gradients, losses)
    });
    for ((path, cpu), (_, gpu)) in cpu_gradients.iter().zip(&gpu_gradients) {
        let difference = length(cpu.iter().zip(gpu).map(|(a, b)| a - b));
        assert!(cpu.len() == gpu.len() && difference < 0.01 * length(cpu.iter().copied()), "{path}");
    }
    for (name, loss) in cpu_losses {
        assert!((gpu_losses[name] - loss).abs() < 0.02 * loss, "{name} after an update");
    }
}
