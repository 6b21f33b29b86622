//! An entry's id and template, which stay in storage until a search needs them.

use sha2::{Digest, Sha256};

use crate::index::block::{Column, EMBEDDINGS};
use crate::store::MAX_ID_BYTES;
use crate::template::TEMPLATE_BYTES;
use crate::{Damage, ModelId, Template};

/// A byte of length, then that many of UTF-8.
const ID_BYTES: usize = 1 + MAX_ID_BYTES;
pub const RECORDS: Column = EMBEDDINGS.then(ID_BYTES + TEMPLATE_BYTES);

pub type Record = [u8; RECORDS.width];

/// What finds an id among the slots, and checks it in its record. It is odd, so never a vacant slot's or a mark.
pub fn key(id: &str) -> u64 {
    let hash = Sha256::digest(id);
    u64::from_le_bytes(std::array::from_fn(|index| hash[index])) | 1
}

pub fn write(id: &str, template: &Template) -> Vec<u8> {
    let mut bytes = [&[id.len() as u8], id.as_bytes()].concat();
    bytes.resize(ID_BYTES, 0);
    bytes.extend(template.to_bytes());
    bytes
}

/// The id that a record claims. Only its key can confirm it.
pub fn id(record: &Record) -> Option<&str> {
    str::from_utf8(&record[1..][..usize::from(record[0])]).ok().filter(|id| !id.is_empty())
}

pub fn template(record: &Record, model: ModelId) -> Option<Template> {
    Template::from_bytes(&record[ID_BYTES..]).ok().filter(|template| template.model() == model)
}

pub fn read(record: &Record, expected_key: u64, model: ModelId) -> Result<(String, Template), Damage> {
    let id = id(record).filter(|id| key(id) == expected_key).ok_or(Damage::Entry(None))?.to_owned();
    match template(record, model) {
        Some(template) => Ok((id, template)),
        None => Err(Damage::Entry(Some(id))),
    }
}
