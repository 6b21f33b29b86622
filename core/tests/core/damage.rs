//! Damaged gallery files, of today's version and of the first.

use std::collections::BTreeMap;

use proptest::prelude::*;
use ridgeprint_core::{Damage, Enrolment, Finger, GalleryFile, Store, WritableStore};

use crate::{Entries, MODEL_FILE, contents, has_trace_of, holding, other, others, seeded};

// Where the first block's columns start, by docs/formats.md.
const KEYS: usize = 4096;
const SIGNS: usize = KEYS + 1024 * 8;
const EMBEDDINGS: usize = SIGNS + 1024 * 64;
const RECORDS: usize = EMBEDDINGS + 1024 * 512;
const RECORD: usize = 4352;
const LABEL: usize = 256;

const ENTRIES: usize = 10;

/// A file of version 2, which is laid out as one of version 1.
fn narrow(people: &Entries) -> Vec<u8> {
    let mut bytes = holding(&[]).into_storage();
    bytes[4] = 2;
    let checksum = crc32fast::hash(&bytes[..48]);
    bytes[48..52].copy_from_slice(&checksum.to_le_bytes());
    let gallery = GalleryFile::open(bytes).unwrap();
    gallery.add(people).unwrap();
    gallery.into_storage()
}

fn whole() -> Vec<u8> {
    narrow(&others(0..ENTRIES as u64))
}

/// The same file as version 1 would have it.
fn version_1() -> Vec<u8> {
    let mut bytes = whole();
    bytes[4] = 1;
    let counts = [MODEL_FILE.len(), ENTRIES, ENTRIES].map(|count| (count as u64).to_le_bytes());
    bytes[24..48].copy_from_slice(counts.as_flattened());
    let checksum = crc32fast::hash(&bytes[..48]);
    bytes[48..52].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

fn opened(mut bytes: Vec<u8>, harm: impl FnOnce(&mut [u8])) -> GalleryFile<Vec<u8>> {
    harm(&mut bytes);
    GalleryFile::open(bytes).unwrap()
}

fn met(gallery: &impl Store) -> Vec<Damage> {
    gallery.shortlist(&other(0), 50).unwrap().damage
}

#[test]
fn a_damaged_template_is_named_harms_no_other_and_can_be_replaced() {
    for bytes in [whole(), version_1()] {
        let gallery = opened(bytes, |bytes| bytes[RECORDS + 3 * RECORD + 2000] ^= 1);
        let damage = vec![Damage::Entry(Some("3".into()))];
        assert_eq!(
            (met(&gallery), gallery.check().unwrap(), contents(&gallery).len()),
            (damage.clone(), damage, 9)
        );
        gallery.remove(&["3"]).unwrap();
        gallery.add(&others(3..4)).unwrap();
        assert_eq!((gallery.check().unwrap(), contents(&gallery).len()), (vec![], ENTRIES));
    }
}

#[test]
fn a_zeroed_page_of_any_column_hides_nobody_and_is_repaired() {
    for (bytes, page) in [whole(), version_1()]
        .into_iter()
        .flat_map(|bytes| [KEYS, SIGNS, EMBEDDINGS].map(|page| (bytes.clone(), page)))
    {
        let gallery = opened(bytes, |bytes| bytes[page..][..4096].fill(0));
        assert_eq!(contents(&gallery), BTreeMap::from_iter(others(0..ENTRIES as u64)));
        assert!(met(&gallery).contains(&Damage::Index("7".into())));
        assert_eq!(gallery.check().unwrap().len(), if page == EMBEDDINGS { 8 } else { ENTRIES });
        gallery.repair(&[]).unwrap();
        assert_eq!((met(&gallery), gallery.check().unwrap()), (vec![], vec![]));
        assert_eq!(gallery.into_storage()[KEYS..], whole()[KEYS..]);
    }
}

#[test]
fn a_change_neither_hides_damage_nor_overwrites_an_entry_whose_key_is_lost() {
    let gallery = opened(whole(), |bytes| bytes[KEYS..][..16].fill(0));
    gallery.add(&others(10..12)).unwrap();
    gallery.remove(&["0"]).unwrap();
    let gallery = GalleryFile::open(gallery.into_storage()).unwrap();
    assert_eq!(
        (contents(&gallery), met(&gallery)),
        (BTreeMap::from_iter(others(1..12)), vec![Damage::Index("1".into())])
    );
}

#[test]
fn an_entry_that_has_vanished_shows_in_the_count() {
    let gallery = opened(whole(), |bytes| {
        [(KEYS, 8), (SIGNS, 64), (EMBEDDINGS, 512), (RECORDS, RECORD)]
            .iter()
            .for_each(|&(at, len)| bytes[at..][..len].fill(0));
    });
    assert_eq!(met(&gallery), [Damage::Count { stated: 10, found: 9 }]);
    gallery.repair(&[]).unwrap();
    assert_eq!((gallery.count().unwrap(), met(&gallery)), (9, vec![]));
}

#[test]
fn a_changed_model_is_refused_and_only_its_own_file_mends_it() {
    let upgraded = opened(version_1(), |_| ());
    upgraded.add(&[]).unwrap();
    for bytes in [whole(), upgraded.into_storage()] {
        let gallery = opened(bytes, |bytes| bytes[60] ^= 1);
        assert!(gallery.model_file().unwrap_err().to_string().contains("is damaged"));
        gallery.repair(&MODEL_FILE.to_ascii_uppercase()).unwrap();
        assert_eq!(gallery.check().unwrap(), [Damage::Model]);
        gallery.repair(MODEL_FILE).unwrap();
        assert_eq!(gallery.model_file().unwrap(), MODEL_FILE);
    }
}

#[test]
fn a_removal_that_version_1_left_half_done_stays_removed_and_is_finished() {
    let steps = [(KEYS, 8), (SIGNS, 64), (EMBEDDINGS, 512), (RECORDS, RECORD)];
    for done in 1..=steps.len() {
        let gallery = opened(version_1(), |bytes| {
            steps[..done].iter().for_each(|&(at, len)| bytes[at..][..len].fill(0))
        });
        assert_eq!(contents(&gallery), BTreeMap::from_iter(others(1..10)));
        assert!(gallery.check().unwrap().contains(&Damage::Count { stated: 10, found: 9 }));
        assert_eq!(gallery.remove(&["0"]), Ok(vec![]));
        assert_eq!((gallery.count().unwrap(), gallery.check().unwrap()), (9, vec![]));
        assert!(!has_trace_of(&gallery.into_storage(), &other(0)));
    }
}

#[test]
fn a_file_of_the_first_release_takes_fingers_unless_the_id_leaves_no_room_for_them() {
    let (gallery, finger) = (opened(version_1(), |_| ()), Finger::from(other(50)).named("thumb").unwrap());
    let add = |id: &str| {
        gallery.update(id, None, &mut |stored| {
            stored.map_or(Ok(finger.clone().into()), |person| person.with(finger.clone())).map(Some)
        })
    };
    assert_eq!((add("3"), add(&"x".repeat(240))), (Ok(()), Ok(())));
    assert_eq!(add(&"x".repeat(241)).unwrap_err().code(), "invalid-id");
    let gallery = GalleryFile::open(gallery.into_storage()).unwrap();
    assert_eq!(contents(&gallery)["3"], Enrolment::from(other(3)).with(finger).unwrap());
    assert_eq!((gallery.count(), gallery.check()), (Ok(ENTRIES + 1), Ok(vec![])));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_row_of_a_person_is_named_and_costs_only_its_own_touch(
        row in 0..3usize,
        at in prop_oneof![0..21usize, LABEL..RECORD],
        flip in 1..=255u8,
    ) {
        let ann = |seeds: Vec<u64>| {
            Enrolment::from(Finger::stored(seeds.into_iter().map(other).collect()).unwrap())
        };
        let bytes = narrow(&vec![("ann".into(), ann(vec![0, 1, 2]))]);
        let gallery = opened(bytes, |bytes| bytes[RECORDS + row * RECORD + at] ^= flip);
        let (damage, left) = (Damage::Entry(Some("ann".into())), ann((0..3).filter(|&seed| seed != row as u64).collect()));
        prop_assert!(gallery.check().unwrap().contains(&damage) && met(&gallery).contains(&damage));
        prop_assert_eq!(&contents(&gallery)["ann"], &left);
        prop_assert_eq!(&gallery.get(&["ann"]).unwrap()["ann"], &Err(damage));
        gallery.repair(&[]).unwrap();
        prop_assert_eq!((gallery.check().unwrap(), gallery.count().unwrap()), (vec![], 1));
        prop_assert_eq!(&gallery.get(&["ann"]).unwrap()["ann"], &Ok(left));
    }

    #[test]
    fn any_damaged_byte_is_found_gives_no_false_entry_and_costs_at_most_its_own(
        at in prop_oneof![
            0..52 + MODEL_FILE.len(),
            KEYS..KEYS + ENTRIES * 8,
            SIGNS..SIGNS + ENTRIES * 64,
            EMBEDDINGS..EMBEDDINGS + ENTRIES * 512,
            (0..ENTRIES, prop_oneof![0..2usize, LABEL..RECORD]).prop_map(|(slot, at)| RECORDS + slot * RECORD + at),
        ],
        flip in 1..=255u8,
    ) {
        let mut bytes = whole();
        bytes[at] ^= flip;
        let Ok(gallery) = GalleryFile::open(bytes) else { return if at < 52 { Ok(()) } else { Err(TestCaseError::fail("refused")) } };
        prop_assert_eq!(gallery.check().unwrap().len(), 1);
        let held = contents(&gallery);
        prop_assert!(held.iter().all(|(id, template)| id.parse().is_ok_and(|seed| Enrolment::from(other(seed)) == *template)));
        prop_assert_eq!(held.len(), ENTRIES - usize::from(at >= RECORDS));
        prop_assert!(held.len() == ENTRIES || met(&gallery).len() == 1);
        gallery.repair(MODEL_FILE).unwrap();
        prop_assert_eq!((gallery.check().unwrap(), gallery.count().unwrap(), contents(&gallery)), (vec![], held.len(), held));
    }

    #[test]
    fn a_file_that_is_cut_is_refused_and_a_repair_keeps_the_entries_before_the_cut(
        len in prop_oneof![0..100usize, 100..RECORDS, RECORDS..RECORDS + ENTRIES * RECORD],
        is_version_1 in any::<bool>(),
    ) {
        let cut = if is_version_1 { version_1() } else { whole() }[..len].to_vec();
        prop_assert_eq!(GalleryFile::open(cut.clone()).err().map(|error| error.code()), Some("invalid-gallery"));
        let opened = GalleryFile::open_to_check(cut);
        prop_assert_eq!(opened.is_ok(), len >= 52 + MODEL_FILE.len());
        if let Ok(gallery) = opened {
            let found = len.saturating_sub(RECORDS) / RECORD;
            prop_assert_eq!(gallery.check().unwrap(), [Damage::Truncated, Damage::Count { stated: ENTRIES, found }]);
            gallery.repair(&[]).unwrap();
            let gallery = GalleryFile::open(gallery.into_storage()).unwrap();
            prop_assert_eq!(gallery.check().unwrap(), []);
            prop_assert_eq!(contents(&gallery), BTreeMap::from_iter(others(0..found as u64)));
        }
    }
}
