use burn::module::Module;
use burn::tensor::{Device, Tensor};
use ridgeprint::extraction::Window;
use ridgeprint::geometry::Point;
use ridgeprint::image::Preprocessing;
use ridgeprint::matching::Curve;
use ridgeprint::model::{Description, Precision};
use ridgeprint::network::paper::{ALIGNED_SIDE, Design, INPUT_SIDE, Network};
use ridgeprint::network::{Architecture, Parameters};
use ridgeprint::{Dpi, Engine, Error, Image, Model, Template, Threshold};

use crate::{assert_close, noise, random, sample, values};

const SLIM_TEACHER: Design = Design { slim: 16, ..Design::TEACHER };
const SLIM_STUDENT: Design = Design { slim: 16, ..Design::STUDENT };

/// Weights that keep each layer's scale. The norms keep their defaults.
fn drawn(design: Design) -> Network {
    let mut seed = 0;
    design.init(0, &Device::flex()).with_weights(|_, shape| {
        let &[taps, outputs] = shape else { return None };
        seed += 1;
        Some(noise(seed, taps * outputs).iter().map(|value| value * (6.0 / taps as f32).sqrt()).collect())
    })
}

/// What the published counts include: all but the norms' running statistics.
fn learned(module: &impl Module) -> usize {
    module
        .weights()
        .iter()
        .filter(|(path, _)| !path.contains("running_"))
        .map(|(_, array)| array.values.len())
        .sum()
}

#[test]
fn the_backbones_have_the_published_numbers_of_parameters() {
    // With three input channels and 1,000 classes, and for v3 without its auxiliary classifier.
    for (design, published, features) in
        [(Design::TEACHER, 42_679_816, 1536), (Design::STUDENT, 23_834_568, 2048)]
    {
        let network = design.init(0, &Device::flex());
        let (two_more_channels, classifier) = (2 * 3 * 3 * 32, (features + 1) * 1000);
        assert_eq!(
            learned(&network.stem) + learned(&network.texture.modules) + two_more_channels + classifier,
            published
        );
    }
}

#[test]
fn the_localiser_has_table_twos_layers() {
    let localiser = SLIM_TEACHER.init(0, &Device::flex()).localiser.unwrap();
    let layers = [(25, 24), (9 * 24, 32), (9 * 32, 48), (9 * 48, 64), (8 * 8 * 64, 64), (64, 3)];
    assert_eq!(learned(&localiser), layers.iter().map(|(taps, outputs)| (taps + 1) * outputs).sum::<usize>());
}

/// The window of a localiser whose last layer gives `outputs` whatever it sees.
fn window(outputs: [f32; 3]) -> Window {
    let device = Device::flex();
    let localiser = SLIM_TEACHER.init(0, &device).localiser.unwrap();
    let localiser = localiser.with_weights(|path, _| (path == "placement.bias").then(|| outputs.into()));
    let pose = localiser.forward(Tensor::zeros([1, INPUT_SIDE, INPUT_SIDE, 1], &device));
    Window::of_pose(&values(pose.joined()), ALIGNED_SIDE)
}

#[test]
fn the_window_is_285_pixels_and_stays_within_the_papers_bounds() {
    for (outputs, degrees, middle) in
        [([0.0; 3], 0.0, Point::new(223.5, 223.5)), ([50.0, -50.0, 50.0], 60.0, Point::new(-0.5, 447.5))]
    {
        let window = window(outputs);
        let (centre, side) =
            (window.to_input(window.centre), window.direction.length() * ALIGNED_SIDE as f32);
        assert_close(
            &[centre.x, centre.y, side, window.direction.radians().to_degrees()],
            &[middle.x, middle.y, 285.0, degrees],
        );
    }
}

#[test]
fn a_batch_gives_what_its_members_give_alone() {
    let batch = random(1, [2, INPUT_SIDE, INPUT_SIDE, 1], &Device::flex());
    for design in [SLIM_TEACHER, SLIM_STUDENT] {
        let network = drawn(design);
        let outputs = |inputs| {
            let outputs = network.forward(inputs);
            let mut all = vec![values(outputs.embedding()), values(outputs.pose.joined())];
            all.extend(outputs.map.map(values));
            all
        };
        let (together, alone) = (outputs(batch.clone()), outputs(batch.clone().narrow(0, 1, 1)));
        let lens: Vec<usize> = alone.iter().map(Vec::len).collect();
        assert_eq!(lens, [512, 4, 128 * 128 * 6][..if design.student { 2 } else { 3 }]);
        assert_ne!(together[0][..512], together[0][512..]);
        together
            .iter()
            .zip(&alone)
            .for_each(|(together, alone)| assert_close(&together[alone.len()..], alone));
    }
}

#[test]
fn a_paper_model_decides_by_its_own_calibration_of_the_cosine() {
    let description = Description {
        architecture: Architecture::Paper(SLIM_STUDENT),
        preprocessing: Preprocessing::PAPER,
        calibration: Curve::try_from(vec![[0.0, 0.0], [1.0, 50.0]]).unwrap().into(),
    };
    let file = Model::new(description, &drawn(SLIM_STUDENT).weights(), Precision::Int8).to_bytes();
    let engine = Engine::new(&Model::from_bytes(&file).unwrap()).unwrap();
    let [a, b] = ["1_1", "3_1"].map(|name| engine.extract(&sample(name)).unwrap());
    let comparison =
        engine.compare(&a, &Template::from_bytes(&b.to_bytes()).unwrap(), Threshold::default()).unwrap();
    assert!(comparison.cosine > 0.0 && comparison.cosine < 1.0);
    assert_close(&[comparison.score], &[50.0 * comparison.cosine]);

    let refusal = |shade: fn(usize) -> u8| {
        engine
            .extract(
                &Image::from_pixels(500, 500, (0..250_000).map(shade).collect(), Dpi::default()).unwrap(),
            )
            .unwrap_err()
    };
    assert_eq!([refusal(|_| 0), refusal(|at| (at / 1000) as u8)], [Error::BlankImage, Error::NoFingerprint]);
}
