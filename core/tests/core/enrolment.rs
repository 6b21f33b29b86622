use ridgeprint_core::{Enrolment, Error, Finger, Template, Threshold};

use crate::{COMPARER, print, resealed};

fn enrol(names: &[&str]) -> Result<Finger, Error> {
    Finger::enrol(&COMPARER, names.iter().map(|name| print(name)).collect())
}

/// The cells of `1_1` in these rows.
fn strip(rows: std::ops::Range<u8>) -> Template {
    let whole = print("1_1");
    let cells: Vec<_> = whole.views().flatten().filter(|cell| rows.contains(&cell.row)).copied().collect();
    Template::new(whole.model(), &whole.embedding(), [&cells, &[]]).unwrap()
}

#[test]
fn touches_of_one_finger_are_kept_without_repeats() {
    assert_eq!(enrol(&["1_1", "1_2", "1_1"]).unwrap().impressions(), [print("1_1"), print("1_2")]);
}

#[test]
fn the_touch_of_another_finger_is_pointed_out_wherever_it_comes() {
    for (names, touch) in [
        (&["3_1", "1_1", "1_2"][..], 0),
        (&["1_1", "2_1", "1_2"], 1),
        (&["1_1", "3_1"], 1),
        (&["1_1", "3_1", "3_1", "1_2"], 3),
    ] {
        assert_eq!(enrol(names), Err(Error::DifferentFingers { touch }));
    }
}

#[test]
fn touches_that_share_no_skin_are_linked_through_another() {
    let (top, bottom) = (strip(0..12), strip(13..32));
    let apart = Finger::enrol(&COMPARER, vec![top.clone(), bottom.clone()]);
    assert_eq!(apart, Err(Error::DifferentFingers { touch: 1 }));
    assert_eq!(Finger::enrol(&COMPARER, vec![top, bottom, print("1_2")]).unwrap().impressions().len(), 3);
}

#[test]
fn a_poor_touch_and_a_wrong_number_of_them_are_refused() {
    let with_quality = |quality| {
        let mut bytes = print("1_2").to_bytes();
        bytes[6] = quality;
        Finger::enrol(&COMPARER, vec![print("1_1"), Template::from_bytes(&resealed(bytes)).unwrap()])
            .map(drop)
    };
    assert_eq!(
        [9, 10].map(with_quality),
        [Err(Error::PoorQuality { touch: 1, quality: 9, needed: 10 }), Ok(())]
    );
    assert_eq!([0, 10, 11].map(|count| enrol(&vec!["1_1"; count]).is_ok()), [false, true, false]);
}

#[test]
fn touches_that_are_too_poor_together_are_refused_and_a_repeat_adds_nothing() {
    let poor = |name, quality| {
        let mut bytes = print(name).to_bytes();
        bytes[6] = quality;
        Template::from_bytes(&resealed(bytes)).unwrap()
    };
    for touches in [vec![poor("1_1", 16)], vec![poor("1_1", 16); 3]] {
        let refusal = Finger::enrol(&COMPARER, touches).unwrap_err();
        assert_eq!((refusal.code(), refusal.touch()), ("poor-quality", Some(0)));
    }
    assert!(
        Finger::enrol(&COMPARER, vec![poor("1_1", 16), poor("1_2", 16), poor("1_2-rotated", 16)]).is_ok()
    );
}

#[test]
fn a_person_is_scored_by_their_best_finger_less_a_correction_for_their_number() {
    let (left, right) = (enrol(&["3_1"]).unwrap(), enrol(&["1_1"]).unwrap().named("right").unwrap());
    let (person, probe) = (Enrolment::of(vec![left, right]).unwrap(), print("1_2"));
    let best = COMPARER.compare(&probe, &print("1_1"), Threshold::default()).unwrap().score;
    let verdict = |threshold| person.verify(&COMPARER, &probe, Threshold::new(threshold).unwrap()).unwrap();
    assert!((verdict(40.0).score - (best - 3.01)).abs() < 0.01);
    assert_eq!([best - 4.0, best - 2.0].map(|threshold| verdict(threshold).is_match), [true, false]);
}
