use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use ridgeprint_core::{Disk, Error, GalleryFile, Store, Template, WritableStore};

use crate::{contents, fixture, has_trace_of, holding, other, others, print, seeded, start};

fn on_disk(folder: &Path, name: &str, seeds: std::ops::Range<u64>) -> (PathBuf, GalleryFile<Disk>) {
    let path = folder.join(name);
    let writer = start(Disk::writing(&path, || panic!("nobody else writes")).unwrap()).unwrap();
    writer.add(&others(seeds)).unwrap();
    (path, writer)
}

fn reader(path: &Path) -> GalleryFile<Disk> {
    GalleryFile::open(Disk::reading(path).unwrap()).unwrap()
}

#[test]
fn a_refused_batch_adds_nothing() {
    let gallery = holding(&others(0..2));
    for (id, template, code) in [
        ("1", other(9), "duplicate-id"),
        ("5", other(9), "duplicate-id"),
        ("", other(9), "invalid-id"),
        (&"é".repeat(128), other(9), "invalid-id"),
        ("foreign", Template::from_bytes(&fixture("template.rpt")).unwrap(), "model-mismatch"),
    ] {
        assert_eq!(
            gallery.add(&[("5".into(), other(5).into()), (id.into(), template.into())]).unwrap_err().code(),
            code
        );
    }
    assert_eq!(gallery.get(&["1", "5"]).unwrap(), [("1".into(), Ok(other(1).into()))].into());
    assert_eq!(gallery.count(), Ok(2));
}

#[test]
fn removing_an_entry_leaves_none_of_its_bytes() {
    let bytes = holding(&[("somebody".into(), print("1_1").into())]).into_storage();
    assert!(has_trace_of(&bytes, &print("1_1")));
    let gallery = GalleryFile::open(bytes).unwrap();
    assert_eq!([(); 2].map(|()| gallery.remove(&["somebody", "nobody", "somebody"]).unwrap().len()), [1, 0]);
    assert!(gallery.into_storage()[4096..].iter().all(|&byte| byte == 0));
}

#[test]
fn the_room_of_removed_entries_is_used_again_however_it_is_scattered() {
    let full = holding(&others(0..1500)).into_storage();
    let (size, gallery) = (full.len(), GalleryFile::open(full).unwrap());
    let ids: Vec<String> = (0..1500).step_by(3).map(|seed: u64| seed.to_string()).collect();
    gallery.remove(&ids.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
    gallery.add(&others(2000..2500)).unwrap();
    assert_eq!((contents(&gallery).len(), gallery.check().unwrap()), (1500, vec![]));
    assert_eq!(gallery.into_storage().len(), size);
}

#[test]
fn a_reader_sees_what_another_writer_adds_and_removes() {
    let folder = tempfile::tempdir().unwrap();
    let (path, writer) = on_disk(folder.path(), "gallery", 0..3);
    let reader = reader(&path);
    assert_eq!(contents(&reader).len(), 3);
    writer.remove(&["1"]).unwrap();
    writer.add(&others(3..1100)).unwrap();
    assert_eq!(contents(&reader), BTreeMap::from_iter([others(0..1), others(2..1100)].concat()));
}

#[test]
fn searches_beside_a_busy_writer_miss_nobody_and_see_no_damage() {
    let folder = tempfile::tempdir().unwrap();
    let (path, writer) = on_disk(folder.path(), "gallery", 0..40);
    let reader = reader(&path);
    std::thread::scope(|scope| {
        let writing = scope.spawn(|| {
            for seed in 100..200 {
                writer.add(&others(seed..seed + 1)).unwrap();
                writer.remove(&[&(seed - 1).to_string()]).unwrap();
            }
        });
        while !writing.is_finished() {
            let shortlist = reader.shortlist(&other(7), 50).unwrap();
            assert_eq!((&*shortlist.entries[0].0, shortlist.damage), ("7", vec![]));
        }
    });
}

#[test]
fn a_writer_refuses_a_file_that_was_moved_over_copied_over_or_deleted() {
    let replacements: [fn(&Path, &Path); 3] = [
        |from, to| std::fs::rename(from, to).unwrap(),
        |from, to| _ = std::fs::copy(from, to).unwrap(),
        |_, to| std::fs::remove_file(to).unwrap(),
    ];
    for replace in replacements {
        let folder = tempfile::tempdir().unwrap();
        let ((path, writer), (backup, _)) =
            (on_disk(folder.path(), "a", 0..3), on_disk(folder.path(), "b", 5..8));
        replace(&backup, &path);
        let before = std::fs::read(&path).ok();
        assert_eq!(
            (writer.add(&others(10..12)), writer.count()),
            (Err(Error::Replaced), Err(Error::Replaced))
        );
        assert!(std::fs::read(&path).ok() == before, "the other file must be left alone");
    }
}

#[test]
fn a_reader_follows_a_replacement_and_survives_a_truncation() {
    let folder = tempfile::tempdir().unwrap();
    let ((path, _), (newer, _)) = (on_disk(folder.path(), "a", 0..3), on_disk(folder.path(), "b", 5..8));
    let reader = reader(&path);
    assert_eq!(contents(&reader).len(), 3);
    std::fs::rename(newer, &path).unwrap();
    assert_eq!(contents(&reader), BTreeMap::from_iter(others(5..8)));
    std::fs::File::options().write(true).open(&path).unwrap().set_len(5000).unwrap();
    assert!(reader.shortlist(&other(0), 50).unwrap_err().to_string().contains("cut short"));
}

#[test]
fn another_file_is_refused() {
    for bytes in [b"R".to_vec(), print("1_1").to_bytes()] {
        assert!(start(bytes).err().unwrap().to_string().contains("does not start as a Ridgeprint gallery"));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_changes_leave_what_a_map_would_hold(changes in prop::collection::vec((0..8u64, any::<bool>()), 0..24)) {
        let (gallery, mut expected) = (holding(&[]), BTreeMap::new());
        for (seed, (id, adding)) in (0..).zip(changes) {
            let id = id.to_string();
            if adding {
                prop_assert_eq!(gallery.add(&[(id.clone(), other(seed).into())]).is_ok(), !expected.contains_key(&id));
                expected.entry(id).or_insert(other(seed).into());
            } else {
                prop_assert_eq!(gallery.remove(&[&id]).unwrap().len() == 1, expected.remove(&id).is_some());
            }
        }
        prop_assert_eq!(&contents(&gallery), &expected);
        let reopened = GalleryFile::open(gallery.into_storage()).unwrap();
        prop_assert_eq!((reopened.count().unwrap(), reopened.check().unwrap()), (expected.len(), vec![]));
        prop_assert_eq!(contents(&reopened), expected);
    }
}
