use burn::module::Module;
use burn::tensor::Device;
use ridgeprint::matching::Calibration;
use ridgeprint::model::{Description, Precision};
use ridgeprint::network::{Parameters, Weights};
use ridgeprint::{Engine, Error, Model, Threshold};

use crate::{engine, sample, shipped_network, shipped_sizes};

fn shipped() -> (Description, Weights) {
    let model = Model::shipped();
    (model.description().clone(), shipped_network().weights())
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/models/{name}.safetensors", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_student_is_small_and_stored_in_eight_bits() {
    let parameters = shipped_network().num_params();
    assert!(parameters <= 1_250_000 && file("student").len() < parameters * 105 / 100, "{parameters}");
}

#[test]
fn the_teacher_loads_and_tells_the_samples_apart() {
    assert!(file("teacher").len() <= 8_000_000);
    let teacher = Engine::new(&Model::from_bytes(&file("teacher")).unwrap()).unwrap();
    let [a, mate, twin] = ["1_1", "1_2", "2_1"].map(|name| teacher.extract(&sample(name)).unwrap());
    assert_eq!(
        [&mate, &twin].map(|b| teacher.compare(&a, b, Threshold::default()).unwrap().is_match),
        [true, false]
    );
    assert!(matches!(engine().compare(&a, &mate, Threshold::default()), Err(Error::ModelMismatch { .. })));
}

#[test]
fn identity_follows_weights_and_preprocessing_but_not_calibration() {
    let (description, mut weights) = shipped();
    let model = Model::new(description.clone(), &weights, Precision::F32);
    let recalibrated =
        Model::from_bytes(&model.clone().with_calibration(Calibration::default()).to_bytes()).unwrap();
    assert_eq!((recalibrated.id(), recalibrated.description().calibration.is_known()), (model.id(), false));

    let mut other = description.clone();
    other.preprocessing.mean_radius += 1;
    assert_ne!(Model::new(other, &weights, Precision::F32).id(), model.id());
    weights.get_mut("trunk.filters.weight").unwrap().values[0] += 0.001;
    assert_ne!(Model::new(description, &weights, Precision::F32).id(), model.id());
}

#[test]
fn each_precision_keeps_the_weights_to_its_own_step() {
    let (description, mut weights) = shipped();
    weights.values_mut().for_each(|array| array.values = crate::noise(1, array.values.len()));
    for (precision, step, embedder_step) in [
        (Precision::F32, 0.0, 0.0),
        (Precision::F16, 1.0 / 2048.0, 1.0 / 2048.0),
        (Precision::Int8, 1.0 / 127.0, 1.0 / 31.0),
    ] {
        let bytes = Model::new(description.clone(), &weights, precision).to_bytes();
        let restored =
            Model::from_bytes(&bytes).unwrap().fill(shipped_sizes().init(&Device::flex())).unwrap().weights();
        for (path, array) in &weights {
            let errors = array.values.iter().zip(&restored[path].values).map(|(a, b)| (a - b).abs());
            let step = if path.starts_with("embedder.") { embedder_step } else { step };
            assert!(errors.fold(0.0, f32::max) <= 0.501 * step, "{path} in {precision:?}");
        }
    }
}

#[test]
fn a_broken_model_is_refused_with_its_cause() {
    let cause = |bytes: &[u8]| {
        Model::from_bytes(bytes).and_then(|model| Engine::new(&model)).err().unwrap().to_string()
    };
    let whole = file("student");
    assert!(cause(&whole[..whole.len() - 1]).contains("not a whole safetensors file"));

    let version = br#"format_version\":"#;
    let mut newer = whole.clone();
    newer[whole.windows(version.len()).position(|text| text == version).unwrap() + version.len()] = b'7';
    assert!(cause(&newer).contains("format version 7; upgrade"));

    let (description, mut weights) = shipped();
    weights.get_mut("trunk.filters.bias").unwrap().values[0] = f32::NAN;
    assert!(
        cause(&Model::new(description, &weights, Precision::Int8).to_bytes())
            .contains("no finite trunk.filters.bias")
    );
}
