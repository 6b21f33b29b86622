//! A row's label and template, which stay in storage until a search needs them.

use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::index::block::{Column, EMBEDDINGS};
use crate::rows::{MAX_ROWS, Row};
use crate::template::TEMPLATE_BYTES;
use crate::{Damage, Error, Finger, ModelId, Result, Template};

/// The records of a file that the first release started. A label there has room for the longest id alone.
pub const NARROW: Column = EMBEDDINGS.then(256 + TEMPLATE_BYTES);
pub const WIDE: Column = EMBEDDINGS.then(384 + TEMPLATE_BYTES);

/// Whose row a record is, and which. Only its key can confirm the id.
#[derive(Clone, Copy, PartialEq)]
pub struct Label<'a> {
    pub id: &'a str,
    /// Its place among the person's rows.
    pub number: u16,
    /// How many those are.
    pub rows: u16,
    pub finger: &'a str,
    pub impression: u8,
}

/// A record that is whole.
pub struct Entry {
    pub id: String,
    /// How many rows the person has.
    pub rows: usize,
    pub row: Row,
}

/// The keys that the rows of a person may have, in order. A key finds a row among the slots, and
/// checks its label. A first row's is odd. The others' are even, with a top bit that no mark has.
pub fn keys(id: &str) -> impl Iterator<Item = u64> {
    let first = first_key(id);
    (0..MAX_ROWS as u16).map(move |number| row_key(first, number))
}

fn first_key(id: &str) -> u64 {
    let hash = Sha256::digest(id);
    u64::from_le_bytes(std::array::from_fn(|index| hash[index])) | 1
}

fn row_key(first: u64, number: u16) -> u64 {
    if number == 0 { first } else { xxh3_64_with_seed(&number.to_le_bytes(), first) & !1 | 1 << 63 }
}

/// Whether a key is that of a person's first row. Those count the people.
pub fn is_first(key: u64) -> bool {
    key & 1 == 1
}

impl<'a> Label<'a> {
    /// That of a person with one touch of one finger, which is the id alone.
    fn plain(id: &'a str) -> Self {
        Self { id, number: 0, rows: 1, finger: Finger::DEFAULT_NAME, impression: 0 }
    }

    pub fn of(record: &'a [u8]) -> Option<Self> {
        let label = &record[..record.len() - TEMPLATE_BYTES];
        let (id, rest) = text(label)?;
        if rest.iter().all(|&byte| byte == 0) {
            return Some(Self::plain(id));
        }
        let (finger, rest) = text(rest)?;
        let (&[impression, n0, n1, r0, r1], rest) = rest.split_first_chunk()?;
        let [number, rows] = [[n0, n1], [r0, r1]].map(u16::from_le_bytes);
        let checksum = crc32fast::hash(&label[..label.len() - rest.len()]).to_le_bytes();
        (rest.starts_with(&checksum) && number < rows).then_some(Self {
            id,
            number,
            rows,
            finger,
            impression,
        })
    }

    pub fn key(self) -> u64 {
        row_key(first_key(self.id), self.number)
    }

    fn to_bytes(self) -> Vec<u8> {
        let mut bytes = [&[self.id.len() as u8], self.id.as_bytes()].concat();
        if self != Self::plain(self.id) {
            bytes.push(self.finger.len() as u8);
            bytes.extend(self.finger.bytes().chain([self.impression]));
            bytes.extend([self.number, self.rows].map(u16::to_le_bytes).as_flattened());
            bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        }
        bytes
    }
}

/// A byte of length and that many of UTF-8, and what follows them.
fn text(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (&len, rest) = bytes.split_first().filter(|(len, _)| **len > 0)?;
    let (text, rest) = rest.split_at_checked(len.into())?;
    Some((str::from_utf8(text).ok()?, rest))
}

pub fn write(label: Label, template: &Template, records: Column) -> Result<Vec<u8>> {
    let (mut bytes, room) = (label.to_bytes(), records.width - TEMPLATE_BYTES);
    if bytes.len() > room {
        return Err(Error::UnstorableId(
            "in a file that 0.1.0 started, an id and a finger's name share 245 bytes; shorten one of them",
        ));
    }
    bytes.resize(room, 0);
    bytes.extend(template.to_bytes());
    Ok(bytes)
}

pub fn template(record: &[u8], model: ModelId) -> Option<Template> {
    let template = Template::from_bytes(&record[record.len() - TEMPLATE_BYTES..]);
    template.ok().filter(|template| template.model() == model)
}

pub fn read(record: &[u8], expected_key: u64, model: ModelId) -> std::result::Result<Entry, Damage> {
    let label = Label::of(record).filter(|label| label.key() == expected_key).ok_or(Damage::Entry(None))?;
    let template = template(record, model).ok_or_else(|| Damage::Entry(Some(label.id.into())))?;
    let row = Row { finger: label.finger.into(), impression: label.impression, template };
    Ok(Entry { id: label.id.into(), rows: label.rows.into(), row })
}
