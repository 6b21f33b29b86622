//! The core's behaviour, on templates that the first release extracted.

mod damage;
mod enrolment;
mod gallery;
mod hands;
mod interruption;
mod matching;
mod people;
mod records;
mod renewal;
mod search;
mod templates;
mod throttle;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};
use ridgeprint_core::matching::Measure;
use ridgeprint_core::{Comparer, Enrolment, GalleryFile, Storage, Store, Template, WritableStore};

/// The core never looks inside a model's file.
const MODEL_FILE: &[u8] = b"the model, with its score scale";

type Entries = Vec<(String, Enrolment)>;

/// Property tests draw the same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Repeatable values from −1 to 1.
fn noise(seed: u64, count: usize) -> Vec<f32> {
    let hash = |index: usize| xxhash_rust::xxh3::xxh3_64_with_seed(&index.to_le_bytes(), seed);
    (0..count).map(|index| (hash(index) >> 40) as f32 / (1 << 23) as f32 - 1.0).collect()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Synthetic prints: `1_1` and `1_2` are one finger, `2_1` is its twin and `3_1` an impostor.
fn print(name: &str) -> Template {
    Template::from_bytes(&fixture(&format!("templates/{name}.rpt"))).unwrap()
}

static COMPARER: LazyLock<Comparer> = LazyLock::new(|| {
    let calibration = serde_json::from_slice(&fixture("templates/scores.json")).unwrap();
    Comparer::new(print("1_1").model(), Measure::Cells, calibration).unwrap()
});

/// The impostor's cells, under a random embedding.
fn other(seed: u64) -> Template {
    static IMPOSTOR: LazyLock<Template> = LazyLock::new(|| print("3_1"));
    Template::new(IMPOSTOR.model(), &noise(seed, 512), [IMPOSTOR.views().next().unwrap(), &[]]).unwrap()
}

fn others(seeds: std::ops::Range<u64>) -> Entries {
    seeds.map(|seed| (seed.to_string(), other(seed).into())).collect()
}

fn start<S: Storage>(storage: S) -> ridgeprint_core::Result<GalleryFile<S>> {
    GalleryFile::open_or_create(storage, COMPARER.model(), MODEL_FILE)
}

fn holding(entries: &[(String, Enrolment)]) -> GalleryFile<Vec<u8>> {
    let gallery = start(Vec::new()).unwrap();
    gallery.add(entries).unwrap();
    gallery
}

/// Every entry that a search can reach.
fn contents(store: &impl Store) -> BTreeMap<String, Enrolment> {
    store.shortlist(&other(0), 1 << 20).unwrap().entries.into_iter().collect()
}

/// Whether `bytes` hold any part of the embedding of `template`.
fn has_trace_of(bytes: &[u8], template: &Template) -> bool {
    let embedding = template.quantised_embedding().map(i8::cast_unsigned);
    bytes.windows(8).any(|window| window == &embedding[..8] || window == &embedding[504..])
}

/// `bytes` with the checksum of a template put right.
fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&bytes[..4092]);
    bytes[4092..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}
