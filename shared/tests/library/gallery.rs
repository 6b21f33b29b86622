//! The gallery as a program uses it. The core's tests cover its file.

use std::sync::mpsc;

use ridgeprint::{Damage, Disk, Gallery, Model, Threshold};

use crate::{engine, sample};

#[test]
fn a_gallery_keeps_its_model_finds_a_finger_and_reports_damage() {
    let [finger, probe, twin] = ["1_1", "1_2", "2_1"].map(|name| engine().extract(&sample(name)).unwrap());
    let (folder, threshold) = (tempfile::tempdir().unwrap(), Threshold::default());
    let path = folder.path().join("staff.rpg");
    let writer = Gallery::open_or_create(Disk::writing(&path, || ()).unwrap(), &Model::shipped()).unwrap();
    let reader = Gallery::open(Disk::reading(&path).unwrap()).unwrap();
    let entries = [("ann".to_owned(), finger.clone()), ("twin".to_owned(), twin)];
    writer.add(&entries).unwrap();
    assert_eq!((reader.len(), reader.get("ann").unwrap()), (2, Some(finger.clone())));
    assert_eq!(reader.model().unwrap().to_bytes(), Model::shipped().to_bytes());

    let hits = reader.search(engine(), &probe, 2, threshold).unwrap();
    assert_eq!(
        (&*hits[0].id, hits[0].comparison),
        ("ann", engine().compare(&probe, &finger, threshold).unwrap())
    );
    assert_eq!(reader.shortlist(&probe, 50).unwrap(), entries);
    assert_eq!(engine().identify(&probe, &entries, 2, 2, threshold).unwrap(), hits);

    let (mut bytes, (report, reports)) = (std::fs::read(&path).unwrap(), mpsc::channel());
    *bytes.last_mut().unwrap() ^= 1;
    let damaged = Gallery::open(bytes).unwrap().on_damage(move |damage| report.send(damage.clone()).unwrap());
    assert_eq!(damaged.search(engine(), &probe, 2, threshold).unwrap(), hits[..1]);
    assert_eq!(reports.try_iter().collect::<Vec<_>>(), [Damage::Entry(Some("twin".into()))]);
    assert_eq!([(); 2].map(|()| damaged.remove("twin").unwrap()), [true, false]);
}
