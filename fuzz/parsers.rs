//! Gives any bytes to the parser that they claim to be for. None may panic, hang or run out of memory.

#![no_main]

use ridgeprint_codecs::container::Container;
use ridgeprint_core::matching::Measure;
use ridgeprint_core::minutiae::{is_record, read_record};
use ridgeprint_core::{Comparer, GalleryFile, ModelId, Result, Template, Threshold, WritableStore};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(parse(bytes)));

fn parse(bytes: &[u8]) -> Result<()> {
    if is_record(bytes) {
        return exercise(&Template::of_record(ModelId([0; 16]), &read_record(bytes)?)?);
    }
    if Template::is_template(bytes) {
        return exercise(&Template::from_bytes(&resealed(bytes))?);
    }
    if bytes.starts_with(b"RPG\0") {
        return GalleryFile::open_to_check(bytes.to_vec())?.check().map(drop);
    }
    let Some(mut container) = Container::open(bytes)? else { return ridgeprint_codecs::decode(bytes).map(drop) };
    container.images().iter().try_for_each(|image| container.decode(image, ridgeprint_codecs::decode).map(drop))
}

/// A fuzzer would never guess a template's checksum.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for block in bytes.chunks_exact_mut(4096) {
        let checksum = crc32fast::hash(&block[..4092]);
        block[4092..].copy_from_slice(&checksum.to_le_bytes());
    }
    bytes
}

fn exercise(template: &Template) -> Result<()> {
    assert_eq!(Template::from_bytes(&template.to_bytes()).as_ref(), Ok(template));
    let comparer = Comparer::new(template.model(), Measure::Cells, Default::default())?;
    assert!(comparer.compare(template, template, Threshold::default())?.score.is_finite());
    Ok(())
}
