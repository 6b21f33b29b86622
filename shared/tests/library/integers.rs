//! Inference in integers, beside burn's in floats.

use burn::tensor::Device;
use ridgeprint::Model;
use ridgeprint::extraction::{Backend, Inference, locate};
use ridgeprint::image::{Plane, Preprocessing};
use ridgeprint::network::Grid;
use ridgeprint::network::compact::{Ballot, Votes};

use crate::{assert_close, sample, shipped_network, values};

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// The upright window of a sample, which is less than a GPU's frame.
fn aligned(network: &Inference, name: &str) -> Plane {
    let input = Preprocessing::COMPACT.apply(&sample(name)).middle_square(150).0;
    pollster::block_on(locate(network, &input)).unwrap().windows[0].cut(&input)
}

#[test]
fn integers_describe_a_print_as_floats_do() {
    let released = Model::from_bytes(include_bytes!("../../models/first.safetensors")).unwrap();
    for model in [Model::shipped(), released] {
        let networks = [Backend::Cpu, Backend::Device(Device::flex())]
            .map(|backend| Inference::new(&model, backend).unwrap());
        let aligned = aligned(&networks[0], "1_1");
        let [integers, floats] =
            networks.map(|network| pollster::block_on(network.describe(&aligned)).unwrap());
        assert!(cosine(&integers.embedding, &floats.embedding) > 0.995);
        assert!(cosine(&integers.map, &floats.map) > 0.995);
        assert!(cosine(&integers.mask, &floats.mask) > 0.999);
        assert!(cosine(&integers.reliability, &floats.reliability) > 0.999);
        assert!((integers.detector_logit / floats.detector_logit - 1.0).abs() < 0.05);
        let signs = |values: &[f32]| values.iter().map(|value| value.signum()).collect::<Vec<_>>();
        assert!(cosine(&signs(&integers.descriptors), &signs(&floats.descriptors)) > 0.96);
    }
}

#[test]
fn a_frame_gives_what_its_window_gives_alone() {
    let (device, network) = (Device::flex(), shipped_network());
    let in_frames = Inference::new(&Model::shipped(), Backend::Device(device.clone())).unwrap();
    let aligned = aligned(&in_frames, "3_1");
    let framed = pollster::block_on(in_frames.describe(&aligned)).unwrap();
    let alone = network.trunk.forward(aligned.into_tensor(&device));
    assert_close(&framed.embedding, &values(network.embedder.forward(&alone)));
    assert_close(&framed.descriptors, &values(alone.descriptors));
    assert_close(&framed.map, &values(alone.map));
}

#[test]
fn a_ballot_is_what_training_pools() {
    let input = Preprocessing::COMPACT.apply(&sample("1_2")).into_tensor(&Device::flex());
    let grid = shipped_network().aligner.unwrap().grid(&input);
    let [_, height, width, channels] = grid.dims();
    let ballot = Ballot::count(&Grid { width, height, channels, values: values(grid.clone()) });
    let votes = Votes::new(grid);
    assert_close(&ballot.rotation, &values(votes.pooled(&votes.rotation)));
    assert_close(&[ballot.centre.x, ballot.centre.y], &values(votes.pooled(&votes.centre)));
}
