use proptest::prelude::*;
use ridgeprint_core::{Finger, Store, Template, Threshold, WritableStore, search};

use crate::{COMPARER, has_trace_of, holding, other, others, print, resealed, seeded};

/// A hand of these prints from left to right. `-` is a finger that showed, and was too blurred to keep.
fn hand(names: &str) -> Template {
    Template::of_hand(names.split(' ').map(|name| (name != "-").then(|| print(name))).collect()).unwrap()
}

fn score(a: &Template, b: &Template) -> f32 {
    COMPARER.compare(a, b, Threshold::default()).unwrap().score
}

#[test]
fn a_hand_matches_any_of_its_fingers_and_pays_for_its_four_chances() {
    let alone = score(&print("1_1"), &print("1_2"));
    for names in ["1_1 2_1 3_1 3_1", "3_1 3_1 2_1 1_1"] {
        assert!((score(&hand(names), &print("1_2")) - (alone - 6.02)).abs() < 0.01);
    }
    assert!(score(&hand("2_1 3_1 2_1 3_1"), &print("1_2")) < 10.0);
}

#[test]
fn hands_are_compared_in_order_and_more_fingers_are_more_evidence() {
    let enrolled = hand("1_1 1_1 2_1 2_1");
    let [two, one, reversed] =
        ["1_2 1_2 3_1 3_1", "1_2 3_1 3_1 3_1", "3_1 3_1 1_2 1_2"].map(|names| score(&enrolled, &hand(names)));
    assert!(two > one + 20.0 && one > reversed + 20.0 && reversed < 10.0, "{two}, {one} and {reversed}");
}

#[test]
fn a_blurred_finger_keeps_its_place_and_one_out_of_the_frame_may_be_any() {
    let enrolled = hand("2_1 1_1 2_1 2_1");
    assert!(score(&enrolled, &hand("- 1_2 3_1 -")) > 40.0);
    assert!(score(&enrolled, &hand("1_2 3_1 - -")) < 10.0);
    assert!(score(&enrolled, &hand("1_2 3_1")) > 40.0);
    assert_eq!(score(&hand("1_1 1_1 - -"), &hand("- - 1_2 1_2")), 0.0);
}

#[test]
fn regions_are_of_the_fingers_that_agree_and_are_placed_only_on_the_clearest() {
    let (enrolled, mut placed) = (hand("1_1 3_1"), Vec::new());
    for finger in enrolled.fingers() {
        let (regions, is_placed) = COMPARER.regions([&enrolled, &finger], [None; 2]);
        assert!(regions.len() > 100 && regions.iter().all(|region| region.a == region.b));
        placed.push(is_placed);
    }
    assert_eq!(placed, [true, false]);
}

fn any_hand() -> impl Strategy<Value = Template> {
    let finger = proptest::option::weighted(
        0.8,
        proptest::sample::select(&["1_1", "1_2", "2_1", "3_1"][..]).prop_map(print),
    );
    proptest::collection::vec(finger, 1..=4).prop_filter_map("it has no finger", Template::of_hand)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_order_of_two_hands_makes_no_difference(a in any_hand(), b in any_hand()) {
        prop_assert_eq!(COMPARER.compare(&a, &b, Threshold::default()), COMPARER.compare(&b, &a, Threshold::default()));
    }

    #[test]
    fn hands_come_back_whole_from_their_bytes(hands in proptest::collection::vec(any_hand(), 1..4)) {
        let bytes: Vec<u8> = hands.iter().flat_map(Template::to_bytes).collect();
        prop_assert_eq!(bytes.len(), 4096 * hands.iter().map(Template::finger_count).sum::<usize>());
        prop_assert_eq!(Template::all_from_bytes(&bytes), Ok(hands));
    }
}

#[test]
fn a_hand_that_lost_a_finger_or_has_one_twice_is_refused() {
    let bytes = hand("1_1 2_1 3_1").to_bytes();
    let mut twice = bytes[4096..8192].to_vec();
    twice[42] = 0;
    let two_lone = [print("1_1").to_bytes(), print("2_1").to_bytes()].concat();
    for broken in [
        bytes[..4096].to_vec(),
        bytes[..8192].to_vec(),
        [&bytes[..8192], &resealed(twice)].concat(),
        two_lone,
    ] {
        assert_eq!(Template::from_bytes(&broken).unwrap_err().code(), "invalid-template");
    }
}

#[test]
fn a_gallery_finds_a_hand_by_any_finger_and_a_finger_by_its_hand() {
    let enrolled = Template::of_hand(vec![Some(other(900)), Some(print("1_1")), Some(other(901))]).unwrap();
    let gallery = holding(&[others(0..300), vec![("ann".into(), enrolled.clone().into())]].concat());
    let hits = search(&gallery, &COMPARER, &print("1_2"), 5, Threshold::default()).unwrap().hits;
    assert_eq!((hits[0].id.as_str(), hits[0].comparison.score), ("ann", score(&enrolled, &print("1_2"))));
    assert_eq!(
        gallery
            .shortlist(&enrolled, 5)
            .unwrap()
            .entries
            .iter()
            .filter(|(id, _)| id.starts_with("ann"))
            .count(),
        1
    );
    assert_eq!(gallery.get(&["ann"]).unwrap()["ann"], Ok(enrolled.into()));

    let gallery = holding(&[others(0..300), vec![("bo".into(), print("1_1").into())]].concat());
    for names in ["2_1 1_2", "1_2 2_1"] {
        assert_eq!(
            search(&gallery, &COMPARER, &hand(names), 1, Threshold::default()).unwrap().hits[0].id,
            "bo"
        );
    }
}

#[test]
fn a_hand_is_added_and_erased_whole() {
    let enrolled = hand("1_1 2_1 3_1");
    let gallery = holding(&[("ann".into(), enrolled.clone().into())]);
    assert_eq!(gallery.add(&[("ann".into(), enrolled.clone().into())]).unwrap_err().code(), "duplicate-id");
    assert_eq!((gallery.count(), gallery.check()), (Ok(1), Ok(Vec::new())));
    assert_eq!(gallery.remove(&["ann", "bo"]), Ok(vec!["ann".into()]));
    let bytes = gallery.into_storage();
    assert!(enrolled.fingers().iter().all(|finger| !has_trace_of(&bytes, finger)));
}

#[test]
fn the_touches_of_an_enrolment_must_be_of_one_hand() {
    let touches = |second| Finger::enrol(&COMPARER, vec![hand("1_1 2_1"), hand(second)]);
    assert_eq!(touches("1_2 2_1").unwrap().impressions().len(), 2);
    assert_eq!(touches("3_1 3_1").unwrap_err().code(), "different-fingers");
}
