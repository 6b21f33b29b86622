//! What the presets' tests share.

use burn::optim::GradientsParams;
use burn::tensor::Device;
use ridgeprint::network::{Parameters, parameter_id};

use super::{MinutiaeTask, Recipe, host};

pub const RECIPE: Recipe = Recipe {
    steps: 100,
    validate_every: 100,
    groups: 1,
    batch: 2,
    augmented: true,
    embedding_fingers: 2,
    minutiae: MinutiaeTask::All,
    learning_rate: 0.01,
    seed: 1,
};

pub type Gradients = Vec<(String, Vec<f32>)>;

/// Any adapter will do; `make test` installs a software one.
pub fn gpu() -> Device {
    static GPU: std::sync::LazyLock<Device> = std::sync::LazyLock::new(|| {
        Device::wgpu_options().init().expect("this test needs a Vulkan, Metal or DirectX 12 driver")
    });
    GPU.clone()
}

/// The gradient of each weight that descent moves, by its path.
pub fn weight_gradients(network: &impl Parameters, gradients: &GradientsParams) -> Gradients {
    let paths = network
        .weights()
        .into_keys()
        .filter(|path| path.ends_with("weight") && !path.starts_with("embedder"));
    let values = |path: &str| gradients.get::<2>(parameter_id(path)).map(host).unwrap_or_default();
    paths.map(|path| (path.clone(), values(&path))).collect()
}

pub fn length(values: impl Iterator<Item = f32>) -> f32 {
    values.map(|value| value * value).sum::<f32>().sqrt()
}

pub fn assert_alike(cpu: &Gradients, gpu: &Gradients) {
    assert_eq!(cpu.len(), gpu.len());
    for ((path, cpu), (_, gpu)) in cpu.iter().zip(gpu) {
        let difference = length(cpu.iter().zip(gpu).map(|(a, b)| a - b));
        assert!(cpu.len() == gpu.len() && difference < 0.01 * length(cpu.iter().copied()), "{path}");
    }
}
