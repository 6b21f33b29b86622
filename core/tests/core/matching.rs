use proptest::prelude::*;
use ridgeprint_core::geometry::Point;
use ridgeprint_core::matching::{Calibration, Class, MATCHER_VERSION, Measure, RigidTransform, similarity};
use ridgeprint_core::template::{Source, TEMPLATE_BYTES};
use ridgeprint_core::{Comparer, Error, Template, Threshold};
use serde_json::{Value, json};

use crate::{COMPARER, fixture, print, resealed, seeded};

#[test]
fn the_first_releases_templates_keep_their_similarities_and_scores() {
    let released: Value = serde_json::from_slice(&fixture("templates/scores.json")).unwrap();
    let pairs = released["pairs"].as_array().unwrap();
    assert_eq!(pairs.len(), 15);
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
fn a_scale_fitted_to_a_later_matcher_is_refused() {
    let stored = json!({ "calibration": [[0.0, 0.0], [1.0, 50.0]], "matcher_version": MATCHER_VERSION + 1 });
    let stale: Calibration = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(serde_json::to_value(&stale).unwrap(), stored);
    let refusal = Comparer::new(COMPARER.model(), Measure::Cells, stale.clone()).unwrap_err();
    assert!(refusal.to_string().contains("run `ridgeprint calibrate`"));
    assert!(Comparer::new(COMPARER.model(), Measure::Cosine, stale).is_ok());
}

#[test]
fn regions_come_from_the_alignment_that_was_scored_in_either_order() {
    let (whole, rotated) = (print("1_1"), print("1_2-rotated"));
    let [forth, back] = [(&whole, &rotated), (&rotated, &whole)].map(|(a, b)| COMPARER.align(a, b).unwrap());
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
fn a_model_with_no_calibration_matches_nothing() {
    let comparer = Comparer::new(COMPARER.model(), Measure::Cells, Calibration::default()).unwrap();
    assert_eq!(comparer.compare(&print("1_1"), &print("1_1"), Threshold::default()).unwrap().score, 0.0);
}

#[test]
fn a_pair_takes_the_scale_of_its_classes_and_else_the_general_one() {
    let scale = |classes: Value, top: f32| json!({ "classes": classes, "weights": [0.0, 0.0, 0.0, 0.0, 0.0], "hopeless": -1.0, "knots": [[-1.0, 0.0], [0.0, top]] });
    let scales = [
        scale(json!(["tiny", "large"]), 11.0),
        scale(json!(["large", "photo"]), 22.0),
        scale(Value::Null, 33.0),
    ];
    let calibration =
        serde_json::from_value(json!({ "calibration": [], "matcher_version": 2, "scales": scales })).unwrap();
    let comparer = Comparer::new(COMPARER.model(), Measure::Cells, calibration).unwrap();
    let large = print("1_1");
    let tiny = Template::new(large.model(), &large.embedding(), [&large.views().next().unwrap()[..60], &[]])
        .unwrap();
    let [photo, tiny_photo] = [&large, &tiny].map(|print| print.clone().captured(Source::Photo, None));
    assert_eq!(Class::of_pair(&photo, &tiny), [Class::Tiny, Class::Photo]);
    for (a, b, score) in
        [(&large, &tiny, 11.0), (&tiny_photo, &large, 22.0), (&photo, &tiny, 11.0), (&large, &large, 33.0)]
    {
        assert_eq!(comparer.compare(a, b, Threshold::default()).unwrap().score, score);
    }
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

#[test]
fn small_touches_that_overlap_confirm_more_together_than_any_does_alone() {
    let (whole, threshold) = (print("1_1"), Threshold::default());
    let cells = whole.views().next().unwrap();
    let middle =
        cells.iter().fold(Point::default(), |sum, cell| sum + cell.place()) * (cells.len() as f32).recip();
    let touches = [(-3.0, -3.0), (3.0, -3.0), (-3.0, 3.0), (3.0, 3.0)].map(|(x, y)| {
        let away = |place: Point| place - middle - Point::new(x, y);
        let shown =
            cells.iter().filter(|cell| away(cell.place()).x.abs().max(away(cell.place()).y.abs()) < 5.0);
        Template::new(whole.model(), &whole.embedding(), [&shown.copied().collect::<Vec<_>>(), &[]]).unwrap()
    });
    let together = |probe| COMPARER.rank(&print(probe), [&touches].into_iter(), 1, threshold).unwrap()[0].1;
    for touch in &touches {
        assert!(COMPARER.compare(&print("1_2"), touch, threshold).unwrap().score < together("1_2").score);
    }
    assert_eq!(["1_2", "2_1", "3_1"].map(|probe| together(probe).is_match), [true, false, false]);
}

#[test]
fn a_cosines_threshold_is_where_its_own_curve_reaches_the_score() {
    let stored = json!({ "calibration": [], "cosines": [[0.0, 0.0], [0.2, 20.0], [0.6, 40.0]] });
    let comparer =
        Comparer::new(COMPARER.model(), Measure::Cells, serde_json::from_value(stored).unwrap()).unwrap();
    for (score, cosine) in [(10.0, 0.1), (30.0, 0.4), (70.0, 1.2)] {
        assert!((comparer.cosine_threshold(Threshold::new(score).unwrap()).unwrap() - cosine).abs() < 1e-6);
    }
    assert_eq!(COMPARER.cosine_threshold(Threshold::default()), None);
}
