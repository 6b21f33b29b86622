//! What the presets' tests share, and the test of the GPU's convolution.

use burn::module::Param;
use burn::tensor::{Device, Tensor};
use ridgeprint::network::{ConvConfig, tensor};

use super::probe::{WeightGradients, worst_difference};
use super::{MinutiaeTask, Recipe, host};
use crate::random::Random;

pub const RECIPE: Recipe = Recipe {
    steps: 100,
    validate_every: 100,
    groups: 1,
    echoes: 1,
    batch: 2,
    augmented: true,
    embedding_fingers: 2,
    minutiae: MinutiaeTask::All,
    learning_rate: 0.01,
    seed: 1,
};

/// Any adapter will do; `make test` installs a software one.
pub fn gpu() -> Device {
    static GPU: std::sync::LazyLock<Device> = std::sync::LazyLock::new(|| {
        Device::wgpu_options().init().expect("this test needs a Vulkan, Metal or DirectX 12 driver")
    });
    GPU.clone()
}

pub fn assert_alike(cpu: &WeightGradients, gpu: &WeightGradients) {
    let (path, difference) = worst_difference(cpu, gpu);
    assert!(difference < 0.01, "{path} differs by {difference}");
}

#[test]
fn the_gpus_convolution_and_its_gradients_are_burns() {
    for seed in 0..12 {
        let random = &mut Random::keyed(&[seed]);
        let (size, stride) =
            *random.pick(&[([1, 1], 1), ([3, 3], 1), ([3, 3], 2), ([7, 7], 4), ([1, 7], 1), ([5, 3], 2)]);
        let padding = if random.chance(0.7) { size.map(|side| side / 2) } else { [0, 0] };
        let (inputs, outputs) = (*random.pick(&[1, 4, 20, 48]), *random.pick(&[4, 48, 100, 160]));
        let config = ConvConfig { size, padding, stride, inputs, outputs, rectified: random.chance(0.5) };
        let shape = [1 + random.below(3), 7 + random.below(12), 7 + random.below(12), inputs];
        let skipped = random.chance(0.5);

        let [cpu, gpu] = [Device::flex(), gpu()].map(|device| {
            let (device, random) = (device.autodiff(), &mut Random::keyed(&[seed, 1]));
            let mut layer = config.init(&device);
            layer.weight = Param::from_tensor(noise(layer.weight.dims(), &device, random));
            layer.bias = Some(Param::from_tensor(noise([outputs], &device, random)));
            // A first layer's input is the image, which needs no gradient.
            let input = noise(shape, &device, random).set_require_grad(inputs > 1);
            let skip = skipped.then(|| noise(config.output_shape(shape), &device, random).require_grad());
            let output = match device == Device::flex().autodiff() {
                true => layer.portable(input.clone(), skip.clone()),
                false => layer.forward_onto(input.clone(), skip.clone()),
            };
            let gradients = (output.clone() * noise(output.dims(), &device, random)).sum().backward();
            let of_layer = [
                host(layer.weight.grad(&gradients).unwrap()),
                host(layer.bias.unwrap().grad(&gradients).unwrap()),
            ];
            let of_inputs = (inputs > 1)
                .then_some(input)
                .into_iter()
                .chain(skip)
                .map(|input| host(input.grad(&gradients).unwrap()));
            let results = [host(output)].into_iter().chain(of_layer).chain(of_inputs);
            results
                .enumerate()
                .map(|(index, values)| (format!("result {index} of {config:?} on {shape:?}"), values))
                .collect()
        });
        assert_alike(&cpu, &gpu);
    }
}

fn noise<const D: usize>(shape: [usize; D], device: &Device, random: &mut Random) -> Tensor<D> {
    tensor((0..shape.iter().product()).map(|_| random.normal(1.0)).collect(), shape, device)
}
