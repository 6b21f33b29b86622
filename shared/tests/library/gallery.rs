use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use proptest::prelude::*;
use ridgeprint::gallery::{Index, Storage};
use ridgeprint::{Disk, Error, Gallery, Model, Template, Threshold};

use crate::{engine, noise, sample, seeded};

/// A finger, its second impression, its twin and a stranger.
static PRINTS: LazyLock<[Template; 4]> =
    LazyLock::new(|| ["1_1", "1_2", "2_1", "3_1"].map(|name| engine().extract(&sample(name)).unwrap()));
static MODEL: LazyLock<Model> = LazyLock::new(Model::shipped);

/// The stranger's cells, under a random embedding.
fn other(seed: u64) -> Template {
    PRINTS[3].with_embedding(&noise(seed, 512).try_into().unwrap()).unwrap()
}

fn others(seeds: std::ops::Range<u64>) -> Vec<(String, Template)> {
    seeds.map(|seed| (seed.to_string(), other(seed))).collect()
}

fn holding(entries: &[(String, Template)]) -> Gallery<Vec<u8>> {
    let mut gallery = Gallery::open_or_create(Vec::new(), &MODEL).unwrap();
    gallery.add(entries).unwrap();
    gallery
}

/// Storage that cannot be read in place, and that fills up after `room` more bytes are written.
struct Cramped {
    bytes: Vec<u8>,
    room: usize,
}

impl Storage for &mut Cramped {
    fn size(&self) -> io::Result<u64> {
        self.bytes.size()
    }

    fn read(&self, at: u64, into: &mut [u8]) -> io::Result<()> {
        self.bytes.read(at, into)
    }

    fn write(&mut self, at: u64, bytes: &[u8]) -> io::Result<()> {
        // A disk writes its first sector whole, or not at all.
        let fitting = if at == 0 && self.room < bytes.len() { 0 } else { bytes.len().min(self.room) };
        self.room -= fitting;
        if fitting > 0 {
            self.bytes.write(at, &bytes[..fitting])?;
        }
        if fitting < bytes.len() { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_finger_is_found_among_thousands_whether_read_in_place_or_not() {
    let [finger, probe, twin, _] = PRINTS.clone();
    let mut gallery = holding(&others(0..3000));
    gallery.add(&[("twin".into(), twin), ("Zoë".into(), finger.clone())]).unwrap();
    let hits = gallery.search(engine(), &probe, 3, Threshold::default()).unwrap();
    assert_eq!(hits.iter().map(|hit| hit.comparison.is_match).collect::<Vec<_>>(), [true, false, false]);
    assert_eq!(
        (&*hits[0].id, hits[0].comparison),
        ("Zoë", engine().compare(&probe, &finger, Threshold::default()).unwrap())
    );

    let mut storage = Cramped { bytes: gallery.into_storage(), room: 0 };
    let copied = Gallery::open(&mut storage).unwrap();
    assert_eq!(copied.search(engine(), &probe, 3, Threshold::default()).unwrap(), hits);
}

#[test]
fn a_match_needs_ten_more_points_for_ten_times_the_entries_or_the_touches() {
    let [finger, probe, ..] = PRINTS.clone();
    let score = engine().compare(&probe, &finger, Threshold::default()).unwrap().score;
    let threshold = Threshold::new(score - 15.0).unwrap();
    let mut gallery = holding(&[("finger".into(), finger.clone())]);
    for (more, expected) in [(0..9, true), (9..99, false)] {
        gallery.add(&others(more)).unwrap();
        assert_eq!(gallery.search(engine(), &probe, 1, threshold).unwrap()[0].comparison.is_match, expected);
    }
    let touches = [others(0..9).into_iter().map(|(_, template)| template).collect(), vec![finger]].concat();
    let [(0, best)] = engine().rank(&probe, [&touches[..]].into_iter(), 1, threshold).unwrap()[..] else {
        panic!()
    };
    assert!((best.score - (score - 10.0)).abs() < 1e-3 && best.is_match);
}

#[test]
fn sifting_keeps_the_exact_nearest_and_never_a_removed_slot() {
    let (mut index, probe) = (Index::default(), other(u64::MAX / 3));
    let all: Vec<Template> = (0..20_000).map(other).collect();
    all.iter().for_each(|template| _ = index.add(template.quantised_embedding()));
    let mut exact: Vec<usize> = (0..all.len()).collect();
    exact.sort_by_cached_key(|&slot| (-1e7 * probe.cosine(&all[slot])) as i64);
    assert_eq!(index.shortlist(&probe, 3), exact[..3]);
    index.remove(exact[0]);
    assert_eq!(index.shortlist(&probe, 2), exact[1..3]);
}

#[test]
fn a_refused_batch_adds_nothing() {
    let mut gallery = holding(&others(0..2));
    let teacher = Model::from_bytes(include_bytes!("../../models/teacher.safetensors")).unwrap();
    let foreign = ridgeprint::Engine::new(&teacher).unwrap().extract(&sample("1_1")).unwrap();
    for (id, template, code) in [
        ("1", other(9), "duplicate-id"),
        ("5", other(9), "duplicate-id"),
        ("", other(9), "invalid-id"),
        (&"é".repeat(128), other(9), "invalid-id"),
        ("foreign", foreign, "model-mismatch"),
    ] {
        assert_eq!(gallery.add(&[("5".into(), other(5)), (id.into(), template)]).unwrap_err().code(), code);
    }
    assert_eq!(
        (gallery.len(), gallery.get("1").unwrap(), gallery.get("5").unwrap()),
        (2, Some(other(1)), None)
    );
}

#[test]
fn removing_an_entry_leaves_none_of_its_bytes() {
    let mut gallery = holding(&[("somebody".into(), PRINTS[0].clone())]);
    let traces = |bytes: &[u8]| {
        let embedding = PRINTS[0].quantised_embedding().map(i8::cast_unsigned);
        [&b"somebody"[..], &embedding[..16], &PRINTS[0].to_bytes()[600..616]]
            .map(|trace| bytes.windows(trace.len()).any(|window| window == trace))
    };
    assert_eq!(traces(&holding(&[("somebody".into(), PRINTS[0].clone())]).into_storage()), [true; 3]);
    assert_eq!([(); 2].map(|()| gallery.remove("somebody").unwrap()), [true, false]);
    assert_eq!(traces(&gallery.into_storage()), [false; 3]);
}

#[test]
fn a_reader_keeps_its_view_while_a_writer_adds_and_sees_a_removal_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gallery");
    let mut writer =
        Gallery::open_or_create(Disk::writing(&path, || panic!("nobody else writes")).unwrap(), &MODEL)
            .unwrap();
    writer.add(&others(0..3)).unwrap();
    let reader = Gallery::open(Disk::reading(&path).unwrap()).unwrap();
    writer.add(&others(3..1100)).unwrap();
    writer.remove("1").unwrap();
    assert_eq!(reader.shortlist(&other(2), 50).unwrap(), [others(2..3), others(0..1)].concat());
    assert_eq!(Gallery::open(Disk::reading(&path).unwrap()).unwrap().len(), 1099);
}

#[test]
fn another_file_is_refused_and_left_alone() {
    for bytes in [b"R".to_vec(), PRINTS[0].to_bytes()] {
        let refusal = Gallery::open_or_create(&mut Cramped { bytes, room: 0 }, &MODEL).err().unwrap();
        assert!(refusal.to_string().contains("does not start as a Ridgeprint gallery"));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_changes_leave_what_a_map_would_hold(changes in prop::collection::vec((0..8u64, any::<bool>()), 0..24)) {
        let (mut gallery, mut expected) = (holding(&[]), BTreeMap::new());
        for (seed, (id, adding)) in (0..).zip(changes) {
            let id = id.to_string();
            if adding {
                prop_assert_eq!(gallery.add(&[(id.clone(), other(seed))]).is_ok(), !expected.contains_key(&id));
                expected.entry(id).or_insert(other(seed));
            } else {
                prop_assert_eq!(gallery.remove(&id).unwrap(), expected.remove(&id).is_some());
            }
        }
        let reopened = Gallery::open(gallery.into_storage()).unwrap();
        prop_assert_eq!(reopened.len(), expected.len());
        prop_assert_eq!(BTreeMap::from_iter(reopened.shortlist(&other(0), 50).unwrap()), expected);
    }

    #[test]
    fn a_write_cut_off_anywhere_loses_nothing_and_can_be_done_again(room in 0..15_000usize, before in 0..2u64) {
        let (old, new) = (others(0..before), others(5..8));
        // With nothing stored before, it is the gallery's creation that is cut off.
        let (bytes, room) = if before == 0 { (Vec::new(), room * 60) } else { (holding(&old).into_storage(), room) };
        let mut storage = Cramped { bytes, room };
        let outcome = Gallery::open_or_create(&mut storage, &MODEL).and_then(|mut gallery| gallery.add(&new));
        let mut gallery = Gallery::open_or_create(storage.bytes, &MODEL).unwrap();
        if let Err(error) = outcome {
            prop_assert!(matches!(error, Error::Storage(_)) && gallery.len() == old.len());
            gallery.add(&new).unwrap();
        }
        let held = BTreeMap::from_iter(gallery.shortlist(&other(0), 50).unwrap());
        prop_assert_eq!(held, BTreeMap::from_iter([old, new].concat()));
    }

    #[test]
    fn damage_gives_an_error_or_true_entries(at in prop_oneof![0..52usize, 1..9000usize], flip in 1..=255u8, cut in any::<bool>()) {
        let entries = others(0..2);
        let mut bytes = holding(&entries).into_storage();
        let at = if at < 52 { at } else { bytes.len() - at };
        if cut { bytes.truncate(at) } else { bytes[at] ^= flip }
        match Gallery::open(bytes).and_then(|gallery| gallery.shortlist(&other(0), 50)) {
            Ok(found) => prop_assert!(!cut && found == entries),
            Err(error) => prop_assert_eq!(error.code(), "invalid-gallery"),
        }
    }
}
