//! A change that is cut off at any write, by a full disk, a kill or a power cut.

use std::collections::BTreeMap;
use std::io;

use ridgeprint_core::{Enrolment, Error, Finger, GalleryFile, Result, Storage, WritableStore};

use crate::{Entries, contents, has_trace_of, holding, noise, other, others, start};

/// Storage that fails after so many writes and flushes, and remembers what was not yet flushed.
struct Failing {
    bytes: Vec<u8>,
    steps_left: usize,
    flushed: Vec<u8>,
    unflushed: Vec<(u64, Vec<u8>)>,
}

impl Failing {
    fn step(&mut self) -> io::Result<()> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(io::ErrorKind::StorageFull)?;
        Ok(())
    }

    /// What a power cut might leave: any of the writes since the last flush.
    fn after_power_cut(&self, seed: u64) -> Vec<u8> {
        let mut bytes = self.flushed.clone();
        for ((at, written), luck) in self.unflushed.iter().zip(noise(seed, self.unflushed.len())) {
            if luck > 0.0 {
                Storage::write(&mut bytes, *at, written).unwrap();
            }
        }
        bytes
    }
}

impl Storage for &mut Failing {
    fn size(&self) -> io::Result<u64> {
        self.bytes.size()
    }

    fn read(&self, at: u64, into: &mut [u8]) -> io::Result<()> {
        self.bytes.read(at, into)
    }

    fn write(&mut self, at: u64, bytes: &[u8]) -> io::Result<()> {
        // A disk writes each sector whole, or not at all.
        let outcome = self.step();
        let written = if outcome.is_ok() { bytes } else { &bytes[..bytes.len() / 1024 * 512] };
        if !written.is_empty() {
            self.bytes.write(at, written)?;
            self.unflushed.push((at, written.to_vec()));
        }
        outcome
    }

    fn truncate(&mut self, size: u64) -> io::Result<()> {
        self.step().and_then(|()| Storage::truncate(&mut self.bytes, size))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.step()?;
        (self.flushed, self.unflushed) = (self.bytes.clone(), Vec::new());
        Ok(())
    }
}

/// Cuts `change` off at each of its steps. The gallery must then be whole and hold exactly what it
/// held `before` or `after`, and the next writer must erase every trace of the other entries.
fn survives(
    bytes: &[u8],
    change: impl Fn(GalleryFile<&mut Failing>) -> Result<()>,
    before: Entries,
    after: Entries,
) {
    let (before, after) = (BTreeMap::from_iter(before), BTreeMap::from_iter(after));
    for steps_left in 0.. {
        let mut storage =
            Failing { bytes: bytes.to_vec(), steps_left, flushed: bytes.to_vec(), unflushed: Vec::new() };
        let outcome = start(&mut storage).and_then(&change);
        assert!(matches!(outcome, Ok(()) | Err(Error::Storage(_))), "{outcome:?}");
        for left in (0..4).map(|seed| storage.after_power_cut(seed)).chain([storage.bytes.clone()]) {
            let gallery = start(left).unwrap();
            let held = contents(&gallery);
            assert!(held == after || held == before && outcome.is_err(), "after {steps_left} steps");
            assert_eq!((gallery.count().unwrap(), gallery.check().unwrap()), (held.len(), vec![]));

            gallery.add(&[]).unwrap();
            assert_eq!((contents(&gallery), gallery.check().unwrap()), (held.clone(), vec![]));
            let left = gallery.into_storage();
            for (id, person) in before.iter().chain(&after) {
                assert_eq!(
                    person.impressions().any(|template| has_trace_of(&left, template)),
                    held.get(id) == Some(person),
                    "{id} after {steps_left} steps"
                );
            }
        }
        if outcome.is_ok() && storage.steps_left > 0 {
            return;
        }
    }
}

#[test]
fn a_first_addition_that_is_cut_off_can_be_made_again() {
    survives(&[], |gallery| gallery.add(&others(0..2)), vec![], others(0..2));
}

#[test]
fn an_addition_is_whole_or_absent_in_vacant_slots_and_new_ones() {
    let gallery = holding(&others(0..4));
    gallery.remove(&["0", "2"]).unwrap();
    let kept = vec![("1".into(), other(1).into()), ("3".into(), other(3).into())];
    let after = [kept.clone(), others(5..9)].concat();
    survives(&gallery.into_storage(), |gallery| gallery.add(&others(5..9)), kept, after);
}

#[test]
fn a_removal_is_whole_or_absent_and_its_count_is_right() {
    let remove = |gallery: GalleryFile<&mut Failing>| gallery.remove(&["0", "3", "4"]).map(drop);
    survives(&holding(&others(0..5)).into_storage(), remove, others(0..5), others(1..3));
}

#[test]
fn a_person_is_changed_whole_or_not_at_all() {
    let ann = |seeds: std::ops::Range<u64>| {
        ("ann".to_owned(), Enrolment::from(Finger::stored(seeds.map(other).collect()).unwrap()))
    };
    let gallery = holding(&[others(0..2), vec![ann(10..12)]].concat());
    gallery.remove(&["0"]).unwrap();
    let change =
        |gallery: GalleryFile<&mut Failing>| gallery.update("ann", None, &mut |_| Ok(Some(ann(20..23).1)));
    let [before, after] = [10..12, 20..23].map(|seeds| [others(1..2), vec![ann(seeds)]].concat());
    survives(&gallery.into_storage(), change, before, after);
}
