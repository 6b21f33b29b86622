use proptest::prelude::*;
use ridgeprint_core::geometry::Point;
use ridgeprint_core::matching::{
    Alignment, Calibration, MATCHER_VERSION, Measure, RigidTransform, similarity,
};
use ridgeprint_core::template::TEMPLATE_BYTES;
use ridgeprint_core::{Comparer, Error, Template, Threshold};
use serde_json::{Value, json};

use crate::{COMPARER, fixture, noise, print, resealed, seeded};

#[test]
fn the_first_releases_templates_keep_their_similarities_and_scores() {
    let released: Value = serde_json::from_slice(&fixture("templates/scores.json")).unwrap();
    let pairs = released["pairs"].as_array().unwrap();
    assert_eq!((pairs.len(), MATCHER_VERSION), (15, 1));
    for pair in pairs {
        let [a, b] = ["a", "b"].map(|side| print(pair[side].as_str().unwrap()));
        let comparison = COMPARER.compare(&a, &b, Threshold::default()).unwrap();
        for (name, value, tolerance) in [
            ("similarity", similarity(&a, &b), 1e-4),
            ("score", comparison.score, 1e-2),
            ("cosine", comparison.cosine, 1e-6),
        ] {
            let error = (f64::from(value) - pair[name].as_f64().unwrap()).abs();
            assert!(
                error < tolerance,
                "the {name} is {value} for {pair}; a new rule needs a new MATCHER_VERSION"
            );
        }
    }
}

#[test]
fn a_scale_fitted_to_another_matcher_is_refused() {
    let stored = json!({ "calibration": [[0.0, 0.0], [1.0, 50.0]], "matcher_version": MATCHER_VERSION + 1 });
    let stale: Calibration = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(serde_json::to_value(stale.clone().lowered(0)).unwrap(), stored);
    let refusal = Comparer::new(COMPARER.model(), Measure::Cells, stale.clone()).unwrap_err();
    assert!(refusal.to_string().contains("run `ridgeprint calibrate`"));
    assert!(Comparer::new(COMPARER.model(), Measure::Cosine, stale).is_ok());
}

#[test]
fn regions_come_from_the_alignment_that_was_scored_in_either_order() {
    let (whole, rotated) = (print("1_1"), print("1_2-rotated"));
    let [forth, back] = [(&whole, &rotated), (&rotated, &whole)].map(|(a, b)| Alignment::best(a, b).unwrap());
    assert_eq!((forth.views, back.views, forth.evidence), ([0, 1], [1, 0], similarity(&whole, &rotated)));

    let shift = Point::new(3.0, 4.0);
    let pose = Some(RigidTransform { direction: Point::new(1.0, 0.0), shift });
    let ((own, own_are_placed), (moved, moved_are_placed)) =
        (back.regions([None; 2]), forth.regions([pose; 2]));
    assert!(own.len() > 60 && own.len() == moved.len() && !own_are_placed && moved_are_placed);
    assert!(own.iter().zip(moved).all(|(own, moved)| (own.a + shift, own.b) == (moved.b, moved.a)));
}

#[test]
fn a_threshold_that_would_admit_everyone_is_refused() {
    for score in [0.0, -1.0, f32::NAN, f32::NEG_INFINITY] {
        assert!(matches!(Threshold::new(score), Err(Error::InvalidThreshold(_))));
    }
}

#[test]
fn a_calibration_finds_the_true_rates_of_an_exponential_tail() {
    // The share beyond x is e^−x, so the right score is 10·x / ln 10.
    let impostors = noise(1, 100_000).iter().map(|value| -((1.0 - value) / 2.0).ln()).collect();
    let calibration = Calibration::fit(&[impostors]).unwrap();
    for (score, tolerance) in [(10.0, 0.3), (20.0, 0.5), (30.0, 1.0), (50.0, 4.0)] {
        let fitted = calibration.score(score * std::f32::consts::LN_10 / 10.0);
        assert!((fitted - score).abs() < tolerance, "{fitted} for {score}");
    }
    assert_eq!(calibration.score(-5.0), 0.0);
    let lowered = calibration.clone().lowered(5);
    assert!((calibration.score(4.0) - lowered.score(4.0) - 5.0).abs() < 1e-3 && lowered.score(0.5) == 0.0);
}

#[test]
fn a_calibration_keeps_its_promise_for_the_hardest_set() {
    let (easy, hard): (Vec<f32>, Vec<f32>) =
        (noise(1, 50_000), noise(2, 5_000).iter().map(|value| value + 0.5).collect());
    let calibration = Calibration::fit(&[easy, hard.clone()]).unwrap();
    assert_eq!(hard.iter().filter(|&&similarity| calibration.score(similarity) >= 19.99).count(), 50);
}

#[test]
fn too_few_impostors_give_no_calibration_and_so_no_match() {
    assert_eq!(Calibration::fit(&[noise(1, 40)]), None);
    assert_eq!(Calibration::fit(&[vec![0.5; 10_000]]), None);
    assert_eq!(Calibration::unknown().score(100.0), 0.0);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn whatever_a_template_holds_its_score_is_symmetric_finite_and_not_negative(
        damage in prop::collection::vec((24..TEMPLATE_BYTES - 4, any::<u8>()), 0..6),
        cells in 1..=120u8,
    ) {
        let (template, mut bytes) = (print("1_1"), print("1_1").to_bytes());
        damage.iter().for_each(|&(at, flip)| bytes[at] ^= flip);
        bytes[24..26].copy_from_slice(&[cells, 0]);
        if let Ok(other) = Template::from_bytes(&resealed(bytes)) {
            let forth = COMPARER.compare(&template, &other, Threshold::default()).unwrap();
            prop_assert_eq!(forth, COMPARER.compare(&other, &template, Threshold::default()).unwrap());
            prop_assert!(forth.score.is_finite() && forth.score >= 0.0 && forth.cosine.abs() <= 1.0);
        }
    }
}
