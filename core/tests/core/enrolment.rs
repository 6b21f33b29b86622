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
fn a_person_is_scored_by_their_best_impression_less_a_correction_for_all_of_them() {
    let person = Enrolment::from(enrol(&["3_1"]).unwrap()).with(enrol(&["1_1", "1_2-rotated"]).unwrap());
    let (probe, threshold) = (print("1_2"), Threshold::default());
    let best = COMPARER.compare(&probe, &print("1_1"), threshold).unwrap().score;
    let ranked = COMPARER.rank(&probe, [person.impressions()].into_iter(), 1, threshold).unwrap();
    assert_eq!(person.fingers().len(), 2);
    assert!((ranked[0].1.score - (best - 10.0 * 3f32.log10())).abs() < 1e-3);
}
