//! An entry's id and template, which stay in storage until a search needs them.

use sha2::{Digest, Sha256};

use super::invalid;
use crate::template::TEMPLATE_BYTES;
use crate::{Error, Result, Template};

/// A byte of length, then that many of UTF-8.
const ID_BYTES: usize = 256;
pub const RECORD_BYTES: usize = ID_BYTES + TEMPLATE_BYTES;

/// Refuses an id that a gallery cannot hold.
pub fn check_id(id: &str) -> Result<()> {
    if (1..ID_BYTES).contains(&id.len()) { Ok(()) } else { Err(Error::InvalidId(id.len())) }
}

/// What finds an id among the blocks, and checks it in its record. Never that of a vacant slot.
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

pub fn read(bytes: &[u8; RECORD_BYTES], expected_key: u64) -> Result<(String, Template)> {
    let id = str::from_utf8(&bytes[1..][..usize::from(bytes[0])]).ok().filter(|id| key(id) == expected_key);
    let id = id.ok_or_else(|| invalid("an entry's id is damaged; restore the file from a backup"))?;
    let damaged = |_| invalid(format_args!("the entry {id:?} is damaged; remove it, and add it again"));
    Ok((id.to_owned(), Template::from_bytes(&bytes[ID_BYTES..]).map_err(damaged)?))
}
