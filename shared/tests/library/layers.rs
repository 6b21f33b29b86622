use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use proptest::prelude::*;
use ridgeprint::network::compact::Votes;
use ridgeprint::network::{ConvConfig, sample, tensor};

use crate::{assert_close, random, seeded, shipped_network, values};

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_fast_convolution_and_its_gradients_are_burns(
        (size, stride, padded) in (prop::array::uniform2(prop::sample::select(vec![1usize, 3, 7])), 1..=4usize, any::<bool>()),
        (inputs, outputs) in (prop::sample::select(vec![1, 16, 48]), prop::sample::select(vec![16, 32, 48, 64, 80])),
        (images, height, width) in (1..3usize, 1..15usize, 1..15usize),
        (rectified, skipped) in any::<(bool, bool)>(),
    ) {
        let device = Device::flex().autodiff();
        let padding = size.map(|side| if padded { side / 2 } else { 0 });
        let shape = [images, height.div_ceil(stride), width.div_ceil(stride), outputs];
        let [height, width] = if padded { [height, width] } else { [height + size[0] - 1, width + size[1] - 1] };
        let outcome = |fast: bool| {
            let mut layer = ConvConfig { size, padding, stride, inputs, outputs, rectified }.init(&device);
            layer.weight = Param::from_tensor(random(1, layer.weight.dims(), &device));
            layer.bias = Some(Param::from_tensor(random(2, [outputs], &device)));
            // A first layer's input is the image, which needs no gradient.
            let input = random(3, [images, height, width, inputs], &device).set_require_grad(inputs > 1);
            let skip = skipped.then(|| random(4, shape, &device).require_grad());
            let run = if fast { ridgeprint::network::Conv2d::forward_onto } else { ridgeprint::network::Conv2d::portable };
            let output = run(&layer, input.clone(), skip.clone());
            let untracked = run(&layer.valid(), input.clone().without_autodiff(), skip.clone().map(Tensor::without_autodiff));
            let gradients = (output.clone() * random(5, shape, &device)).sum().backward();
            let mut results = vec![values(output), values(untracked)];
            results.push(values(layer.weight.grad(&gradients).unwrap()));
            results.push(values(layer.bias.unwrap().grad(&gradients).unwrap()));
            results.extend((inputs > 1).then_some(input).into_iter().chain(skip).map(|tensor| values(tensor.grad(&gradients).unwrap())));
            results
        };
        outcome(true).iter().zip(outcome(false)).for_each(|(fast, portable)| assert_close(fast, &portable));
    }

    #[test]
    fn the_fast_sampler_is_burns(
        (height, width) in (1..12usize, 1..12usize),
        pose in (-9.0..15.0f32, -9.0..15.0f32, -1.5..1.5f32, -1.5..1.5f32),
    ) {
        // Only burn's own gives gradients.
        let [fast, portable] = [Device::flex(), Device::flex().autodiff()].map(|device| {
            let [origin, direction] = [[pose.0, pose.1], [pose.2, pose.3]].map(|[x, y]| tensor(vec![x, y, y, x], [2, 2], &device));
            values(sample(random(1, [2, height, width, 1], &device), origin, direction, [9, 7]))
        });
        prop_assert!(fast.iter().zip(&portable).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}

#[test]
fn a_batch_gives_what_its_members_give_alone() {
    let device = Device::flex();
    let network = shipped_network();
    let outputs = |prints: Tensor<4>| {
        let (votes, cells) =
            (Votes::new(network.aligner.as_ref().unwrap().grid(&prints)), network.trunk.forward(prints));
        [
            values(votes.pooled(&votes.rotation)),
            values(votes.pooled(&votes.centre)),
            values(network.embedder.forward(&cells)),
            values(cells.map),
        ]
    };
    let batch = random(1, [3, 64, 48, 1], &device);
    let (together, alone) = (outputs(batch.clone()), outputs(batch.narrow(0, 2, 1)));
    together
        .iter()
        .zip(&alone)
        .for_each(|(together, alone)| assert_close(&together[2 * alone.len()..], alone));
}

#[test]
fn the_sampler_turns_each_image_by_its_own_pose() {
    let device = Device::flex();
    let images = tensor((1..=12).map(|value| value as f32).collect(), [2, 2, 3, 1], &device);
    let (origins, directions) = (
        tensor(vec![1.0, 0.0, 2.0, 0.0], [2, 2], &device),
        tensor(vec![1.0, 0.0, 0.0, 1.0], [2, 2], &device),
    );
    // The first is shifted past its edge; the second is read down its columns from the right.
    let expected = [2.0, 3.0, 5.0, 6.0, 0.0, 0.0, 9.0, 12.0, 8.0, 11.0, 7.0, 10.0];
    assert_close(&values(sample(images, origins, directions, [2, 3])), &expected);
}

#[test]
fn gradients_pass_through_the_sampler_to_the_pose() {
    let device = Device::flex().autodiff();
    let ramp = tensor(
        (0..100).map(|index| (index % 10 + 3 * (index / 10)) as f32).collect(),
        [1, 10, 10, 1],
        &device,
    );
    let [origin, direction] =
        [vec![3.25, 4.25], vec![1.0, 0.0]].map(|pose| tensor(pose, [1, 2], &device).require_grad());
    let gradients = sample(ramp, origin.clone(), direction.clone(), [2, 2]).sum().backward();
    // Four samples of x + 3y, of which two are a step along the rows and two a step down.
    assert_close(&values(origin.grad(&gradients).unwrap()), &[4.0, 12.0]);
    assert_close(&values(direction.grad(&gradients).unwrap()), &[2.0 + 6.0, 6.0 - 2.0]);
}
