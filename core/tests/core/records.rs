use std::f32::consts::PI;

use proptest::prelude::*;
use ridgeprint_core::geometry::{Point, wrap_radians};
use ridgeprint_core::minutiae::{RecordView, read_record};
use ridgeprint_core::{
    Dpi, Error, FingerPosition, Minutia, MinutiaKind, Standard, Template, Threshold, search,
};

use crate::{COMPARER, holding, noise, other, print, seeded};

/// The minutiae of a made-up finger at 500 dpi, whose ridges arch over its middle.
fn finger(seed: u64) -> Vec<Minutia> {
    let minutia = |&[x, y, way]: &[f32; 3]| Minutia {
        confidence: 0.8,
        kind: if way.abs() > 0.5 { MinutiaKind::Ending } else { MinutiaKind::Bifurcation },
        ..Minutia::at(Point::new(150.0 + 120.0 * x, 170.0 + 140.0 * y), x + if way > 0.0 { PI } else { 0.0 })
    };
    noise(seed, 3 * 40).as_chunks().0.iter().map(minutia).collect()
}

fn view(minutiae: Vec<Minutia>, dpi: f32) -> RecordView {
    RecordView {
        position: FingerPosition::of_code(7),
        size: [388, 374],
        dpi: Dpi::new(dpi).unwrap(),
        minutiae,
    }
}

/// Another touch of that finger: turned, stretched, jittered, short of some minutiae, and at this `dpi`.
fn touch(seed: u64, dpi: f32) -> RecordView {
    let moved = |(minutia, &[x, y]): (Minutia, &[f32; 2])| {
        let turned = |at: Point| Point::new(at.x * 1.03, at.y).rotated(Point::towards(2.0));
        minutia.moved(|at| (turned(at) + Point::new(500.0 + 2.0 * x, 200.0 + 2.0 * y)) * (dpi / 500.0))
    };
    view(finger(seed).into_iter().skip(6).zip(noise(seed + 1, 80).as_chunks().0).map(moved).collect(), dpi)
}

fn record(views: &[RecordView]) -> Template {
    Template::of_record(COMPARER.model(), views).unwrap()
}

/// An image's template that has that finger's minutiae.
fn image(seed: u64) -> Template {
    other(seed)
        .with_minutiae(&finger(seed).iter().map(|minutia| minutia.moved(|at| at * 0.5)).collect::<Vec<_>>())
}

fn score(a: &Template, b: &Template) -> f32 {
    let [one_way, the_other] =
        [(a, b), (b, a)].map(|(a, b)| COMPARER.compare(a, b, Threshold::default()).unwrap());
    assert_eq!(one_way, the_other);
    one_way.score
}

#[test]
fn a_record_matches_its_own_finger_at_any_resolution_and_no_other() {
    for dpi in [500.0, 569.0, 1000.0] {
        let written = touch(1, dpi).to_record(Standard::Ansi, 60);
        let read = record(&read_record(&written).unwrap());
        assert!(score(&read, &image(1)) > 40.0, "{dpi}");
        assert!(score(&read, &record(&[view(finger(1), 500.0)])) > 40.0, "{dpi}");
        assert!((2..30).all(|seed| score(&read, &image(seed)) < 40.0), "{dpi}");
    }
}

#[test]
fn each_view_of_a_record_counts_and_costs_its_correction() {
    let both = record(&[touch(3, 500.0), touch(5, 500.0)]);
    for seed in [3, 5] {
        let alone = score(&record(&[touch(seed, 500.0)]), &image(seed));
        assert!((alone - score(&both, &image(seed)) - 3.01).abs() < 0.01);
    }
}

#[test]
fn minutiae_and_records_survive_being_stored() {
    let crowded = view((0..7).flat_map(finger).take(255).collect(), 500.0);
    for template in [image(1), record(&[touch(1, 500.0)]), record(&vec![crowded; 16])] {
        assert_eq!(Template::from_bytes(&template.to_bytes()), Ok(template));
    }
}

#[test]
fn a_record_of_too_few_minutiae_is_refused_however_often_they_are_listed() {
    let repeated = view(finger(1)[..4].repeat(20), 500.0);
    assert!(matches!(Template::of_record(COMPARER.model(), &[repeated]), Err(Error::InvalidRecord(_))));
}

#[test]
fn a_template_without_minutiae_is_never_said_not_to_match_a_record() {
    let (probe, released) = (record(&[touch(1, 500.0)]), print("1_1"));
    assert_eq!(COMPARER.compare(&probe, &released, Threshold::default()), Err(Error::NoMinutiae));
    let best = |seed| {
        let gallery = holding(&[("old".into(), released.clone().into()), ("new".into(), image(seed).into())]);
        search(&gallery, &COMPARER, &probe, 1, Threshold::default()).map(|found| found.hits[0].id.clone())
    };
    assert_eq!((best(1), best(2)), (Ok("new".into()), Err(Error::NoMinutiae)));
}

#[test]
fn a_search_finds_records_in_a_gallery_too_large_to_rank_whole() {
    let without_cells = |seed| Template::without_cells(COMPARER.model(), &noise(seed, 512), 50).unwrap();
    let mut entries: Vec<_> =
        (1000..3200u64).map(|seed| (seed.to_string(), without_cells(seed).into())).collect();
    entries.extend((0..80).map(|seed| (format!("record {seed}"), record(&[touch(2 * seed, 500.0)]).into())));
    entries.push(("image".into(), image(999).into()));
    let gallery = holding(&entries);
    for (probe, id) in
        [(image(0), "record 0"), (image(150), "record 75"), (record(&[touch(999, 500.0)]), "image")]
    {
        let hits = search(&gallery, &COMPARER, &probe, 1, Threshold::new(10.0).unwrap()).unwrap().hits;
        assert_eq!(hits[0].id, id);
    }
}

#[test]
fn records_have_the_standards_bytes() {
    // Pointing down the image is 270° anticlockwise: 192 of ISO's steps, and 135 of ANSI's.
    let minutia = Minutia {
        confidence: 0.5,
        kind: MinutiaKind::Bifurcation,
        ..Minutia::at(Point::new(300.4, 9.6), PI / 2.0)
    };
    let rest =
        |angle| [0, 0, 1, 132, 1, 118, 0, 197, 0, 197, 1, 0, 7, 0, 77, 1, 0x81, 44, 0, 10, angle, 50, 0, 0];
    let written = |standard| view(vec![minutia], 500.0).to_record(standard, 77);
    assert_eq!(written(Standard::Iso), [&b"FMR\0 20\0"[..], &[0, 0, 0, 36], &rest(192)].concat());
    assert_eq!(written(Standard::Ansi), [&b"FMR\0 20\0"[..], &[0, 38, 1, 3, 0, 0], &rest(135)].concat());
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_record_reads_back_and_one_cut_short_is_refused(
        (x, y, radians) in (0..16_000u16, 0..16_000u16, -PI..PI),
        standard in prop::sample::select(&[Standard::Iso, Standard::Ansi]),
        len in 0..36usize,
    ) {
        let written = Minutia { kind: MinutiaKind::Ending, ..Minutia::at(Point::new(x.into(), y.into()), radians) };
        let bytes = view(vec![written], 1000.0).to_record(standard, 50);
        let read = read_record(&bytes).unwrap();
        prop_assert!(wrap_radians(read[0].minutiae[0].radians - radians).abs() <= PI / 179.0);
        prop_assert_eq!(&read, &[view(vec![Minutia { radians: read[0].minutiae[0].radians, ..written }], 1000.0)]);
        prop_assert!(read_record(&bytes[..len]).is_err());
    }

    #[test]
    fn a_damaged_record_is_refused_or_scored_and_never_panics(
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..12),
    ) {
        let mut bytes = touch(1, 500.0).to_record(Standard::Iso, 50);
        damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        if let Ok(record) = read_record(&bytes).and_then(|views| Template::of_record(COMPARER.model(), &views)) {
            prop_assert!((0.0..40.0).contains(&score(&record, &image(2))));
            prop_assert!(score(&record, &record).is_finite());
        }
    }
}
