use std::collections::BTreeMap;

use proptest::prelude::*;
use ridgeprint_core::{
    Disk, EnrolOptions, Enrolment, Error, Finger, GalleryFile, Result, Template, Threshold, WritableStore,
    duplicates, enrol, person, remove_finger, search,
};

use crate::{COMPARER, contents, has_trace_of, holding, other, others, print, seeded, start};

fn finger(name: &str, touches: impl IntoIterator<Item = Template>) -> Finger {
    Finger::stored(touches.into_iter().collect()).unwrap().named(name).unwrap()
}

fn give(
    store: &impl WritableStore,
    id: &str,
    name: &str,
    touch: &str,
    options: EnrolOptions,
) -> Result<Enrolment> {
    enrol(store, &COMPARER, id, &finger(name, [print(touch)]).into(), options)
}

fn anything() -> EnrolOptions {
    EnrolOptions { replace: true, allow_duplicate: true, ..EnrolOptions::default() }
}

#[test]
fn a_person_is_found_by_any_finger_with_the_score_of_a_verification() {
    let gallery = holding(&[]);
    give(&gallery, "ann", "left", "3_1", EnrolOptions::default()).unwrap();
    let ann = give(&gallery, "ann", "right", "1_1", EnrolOptions::default()).unwrap();
    for probe in [print("1_2"), print("3_1")] {
        let found = search(&gallery, &COMPARER, &probe, 5, Threshold::default()).unwrap();
        let verdict = ann.verify(&COMPARER, &probe, Threshold::default()).unwrap();
        assert_eq!((found.among, found.hits.len(), found.hits[0].comparison), (1, 1, verdict));
        assert!(verdict.is_match);
    }
}

#[test]
fn a_finger_is_erased_singly_and_its_owner_goes_with_the_last() {
    let gallery = holding(&[]);
    give(&gallery, "ann", "left", "3_1", anything()).unwrap();
    give(&gallery, "ann", "right", "1_1", anything()).unwrap();
    assert_eq!(remove_finger(&gallery, "ann", "thumb"), Err(Error::UnknownFinger("thumb".into())));
    assert_eq!(remove_finger(&gallery, "ann", "left"), Ok(Some(finger("right", [print("1_1")]).into())));
    let bytes = gallery.into_storage();
    assert!(!has_trace_of(&bytes, &print("3_1")));
    let gallery = GalleryFile::open(bytes).unwrap();
    assert_eq!((remove_finger(&gallery, "ann", "right"), gallery.count()), (Ok(None), Ok(0)));
    assert_eq!(person(&gallery, "ann"), Err(Error::UnknownId("ann".into())));
}

#[test]
fn another_persons_finger_and_a_name_in_use_are_refused_unless_allowed() {
    let (gallery, strict) = (holding(&others(0..100)), EnrolOptions::default());
    give(&gallery, "ann", "right", "1_1", strict).unwrap();
    assert_eq!(give(&gallery, "bo", "left", "1_2", strict), Err(Error::DuplicateFinger { id: "ann".into() }));
    assert_eq!(give(&gallery, "ann", "right", "1_2", strict), Err(Error::FingerTaken("right".into())));
    assert_eq!(gallery.count(), Ok(101));
    give(&gallery, "twin", "right", "2_1", strict).unwrap();
    give(&gallery, "ann", "right", "1_2", EnrolOptions { replace: true, ..strict }).unwrap();
    give(&gallery, "bo", "left", "1_2", EnrolOptions { allow_duplicate: true, ..strict }).unwrap();
}

#[test]
fn the_largest_person_fits_under_the_longest_id_and_takes_no_eleventh_finger() {
    let hand =
        |seed: u64| Template::of_hand((0..4).map(|place| Some(other(seed * 4 + place))).collect()).unwrap();
    let hands = (0..10)
        .map(|name| finger(&name.to_string().repeat(64), (0..10).map(|touch| hand(name * 10 + touch))));
    let (id, largest) = ("x".repeat(255), Enrolment::of(hands.collect()).unwrap());
    let gallery = holding(&[(id.clone(), largest.clone())]);
    assert_eq!(give(&gallery, &id, "more", "1_1", anything()).unwrap_err().code(), "too-many-fingers");
    assert_eq!((person(&gallery, &id), gallery.check()), (Ok(largest), Ok(vec![])));
}

#[test]
fn duplicates_are_found_among_thousands_whichever_finger_they_share() {
    let stranger = |seed| Template::without_cells(COMPARER.model(), &other(seed).embedding(), 50).unwrap();
    let gallery =
        holding(&(0..3000).map(|seed| (seed.to_string(), stranger(seed).into())).collect::<Vec<_>>());
    for (id, name, touch) in
        [("0", "left", "1_1"), ("twin", "left", "2_1"), ("zed", "a", "3_1"), ("zed", "b", "1_2")]
    {
        give(&gallery, id, name, touch, anything()).unwrap();
    }
    let pairs = duplicates(&gallery, &COMPARER, Threshold::default()).unwrap().pairs;
    assert_eq!(pairs.iter().map(|pair| &pair.ids).collect::<Vec<_>>(), [&["0", "zed"]]);
}

#[test]
fn of_writers_that_share_a_file_only_one_enrols_a_finger_and_readers_never_lose_its_owner() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gallery");
    drop(start(Disk::writing(&path, || ()).unwrap()).unwrap());
    let shared = || GalleryFile::open(Disk::sharing(&path).unwrap()).unwrap();
    std::thread::scope(|scope| {
        for id in ["ann", "bo", "cy", "di"] {
            scope.spawn(move || give(&shared(), id, "right", "1_1", EnrolOptions::default()));
        }
    });
    let (reader, writer) = (GalleryFile::open(Disk::reading(&path).unwrap()).unwrap(), shared());
    let [id] = &reader.ids("", 10).unwrap()[..] else { panic!("exactly one must be enrolled") };
    std::thread::scope(|scope| {
        let writing =
            scope.spawn(|| (0..60).for_each(|_| _ = give(&writer, id, "left", "3_1", anything()).unwrap()));
        while !writing.is_finished() {
            assert!(person(&reader, id).unwrap().finger("right").is_some());
        }
    });
}

#[test]
fn the_marks_of_a_killed_removal_do_not_come_into_force_with_a_services_next_change() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gallery");
    std::fs::write(&path, holding(&others(0..3)).into_storage()).unwrap();
    let service = GalleryFile::open(Disk::sharing(&path).unwrap()).unwrap();
    service.add(&others(3..4)).unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    let next_generation = u32::from(bytes[44]) + 1;
    bytes[4096..4104].copy_from_slice(&[(next_generation * 4).to_le_bytes(), *b"MARK"].concat());
    std::fs::write(&path, bytes).unwrap();
    service.add(&others(4..5)).unwrap();
    let reopened = GalleryFile::open(std::fs::read(&path).unwrap()).unwrap();
    assert_eq!((contents(&reopened), reopened.check()), (BTreeMap::from_iter(others(0..5)), Ok(vec![])));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_changes_of_fingers_leave_what_a_map_would_hold(
        changes in prop::collection::vec((0..3u8, 0..3u8, 0..4u64), 0..20),
    ) {
        let (gallery, mut expected) = (holding(&[]), BTreeMap::<String, Enrolment>::new());
        for (step, (id, name, touches)) in (0..).zip(changes) {
            let (id, name) = (id.to_string(), name.to_string());
            let before = expected.remove(&id);
            let after = if touches == 0 {
                remove_finger(&gallery, &id, &name).unwrap_or(before)
            } else {
                let new = finger(&name, (0..touches).map(|touch| other(step * 4 + touch)));
                enrol(&gallery, &COMPARER, &id, &new.clone().into(), anything()).unwrap();
                Some(before.map_or(Ok(new.clone().into()), |person| person.with(new)).unwrap())
            };
            expected.extend(after.map(|person| (id, person)));
            prop_assert_eq!(gallery.ids("", 9).unwrap(), expected.keys().cloned().collect::<Vec<_>>());
        }
        let reopened = GalleryFile::open(gallery.into_storage()).unwrap();
        prop_assert_eq!((reopened.count().unwrap(), reopened.check().unwrap()), (expected.len(), vec![]));
        prop_assert_eq!(contents(&reopened), expected);
    }
}
