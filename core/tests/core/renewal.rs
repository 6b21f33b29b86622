use ridgeprint_core::renewal::{is_confident, is_due, renewed};
use ridgeprint_core::template::Source;
use ridgeprint_core::{Template, Threshold};

use crate::{COMPARER, print, resealed};

fn edited(name: &str, at: usize, value: u8) -> Template {
    let mut bytes = print(name).to_bytes();
    bytes[at] = value;
    Template::from_bytes(&resealed(bytes)).unwrap()
}

/// As if another model had made it.
fn outdated(name: &str) -> Template {
    edited(name, 8, 0)
}

/// Whether each impression is of the current model, after each touch in turn.
fn history(mut impressions: Vec<Template>, touches: &[&str]) -> Vec<Vec<bool>> {
    let step = |touch: &&str| {
        impressions = renewed(&COMPARER, &impressions, &print(touch)).unwrap_or(impressions.clone());
        impressions.iter().map(|impression| impression.model() == COMPARER.model()).collect()
    };
    touches.iter().map(step).collect()
}

#[test]
fn outdated_impressions_stay_until_three_different_new_ones_have_gathered() {
    let enrolled = vec![outdated("1_1")];
    assert!(is_due(&enrolled, COMPARER.model()));
    assert!(!is_due(&renewed(&COMPARER, &enrolled, &print("1_2")).unwrap(), COMPARER.model()));
    assert_eq!(
        history(enrolled, &["1_2", "1_2", "1_1", "1_2-rotated", "1_2-other-way"]),
        [&[true, false][..], &[true, false], &[true, true, false], &[true; 3], &[true; 3]]
    );
}

#[test]
fn a_larger_enrolment_is_not_replaced_by_a_smaller_one() {
    let kept = history(vec![outdated("1_1"); 4], &["1_2", "1_1", "1_2-rotated", "1_2-other-way"]);
    assert_eq!(kept.iter().map(Vec::len).collect::<Vec<_>>(), [5, 6, 7, 4]);
}

#[test]
fn a_poor_touch_a_photo_and_another_finger_change_nothing() {
    let moving = [print("1_2"), outdated("1_1")];
    for touch in [edited("1_1", 6, 5), print("1_1").captured(Source::Photo, None), print("3_1")] {
        assert_eq!(renewed(&COMPARER, &moving, &touch), None);
    }
}

#[test]
fn confidence_rises_with_the_threshold_and_the_crowd_and_never_falls_below_the_default() {
    let needs = |score: f32, threshold: f32, among| {
        [score - 0.1, score + 0.1].map(|score| is_confident(score, Threshold::new(threshold).unwrap(), among))
    };
    assert_eq!([needs(50.0, 1.0, 1), needs(70.0, 60.0, 1), needs(70.0, 40.0, 100)], [[false, true]; 3]);
}
