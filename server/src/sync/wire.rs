//! What passes between a device and the server: frames, each a 32-bit length and that many bytes.

use axum::body::Bytes;

const MAX_NAME_BYTES: usize = 64;
const MAX_COMMIT_BYTES: usize = 128 << 10;
/// A commit ends in its authentication tag, to which the next one is bound.
const TAG_BYTES: usize = 16;
const MAX_RECORDS: usize = 1000;

/// A collection's name, which is safe as a file's on any system.
pub struct Collection(String);

impl Collection {
    pub fn new(name: String) -> Option<Self> {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        ((1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_allowed)).then_some(Self(name))
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

/// A record: the number of its commit, and its place among that commit's records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub commit: u32,
    pub place: u32,
}

impl Address {
    /// `None` unless `bytes` are whole addresses, and not too many.
    pub fn all_in(bytes: &[u8]) -> Option<Vec<Self>> {
        let (pairs, []) = bytes.as_chunks::<8>() else { return None };
        let address = |&[a, b, c, d, e, f, g, h]: &[u8; 8]| Self {
            commit: u32::from_le_bytes([a, b, c, d]),
            place: u32::from_le_bytes([e, f, g, h]),
        };
        (pairs.len() <= MAX_RECORDS).then(|| pairs.iter().map(address).collect())
    }

    fn to_bytes(self) -> impl Iterator<Item = u8> {
        [self.commit, self.place].into_iter().flat_map(u32::to_le_bytes)
    }
}

/// A commit, with the earlier records that it replaces and its own.
pub struct Upload {
    pub commit: Bytes,
    pub replaced: Vec<Address>,
    pub records: Vec<Bytes>,
}

impl Upload {
    pub fn parse(mut rest: Bytes) -> Option<Self> {
        let commit = next_frame(&mut rest).filter(|it| (TAG_BYTES..=MAX_COMMIT_BYTES).contains(&it.len()))?;
        let (replaced, mut records) = (Address::all_in(&next_frame(&mut rest)?)?, Vec::new());
        while !rest.is_empty() && records.len() < MAX_RECORDS {
            records.push(next_frame(&mut rest)?);
        }
        rest.is_empty().then_some(Self { commit, replaced, records })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let replaced: Vec<u8> = self.replaced.iter().flat_map(|address| address.to_bytes()).collect();
        framed([&self.commit[..], &replaced].into_iter().chain(self.records.iter().map(|record| &record[..])))
    }
}

fn next_frame(rest: &mut Bytes) -> Option<Bytes> {
    let (len, after) = rest.split_first_chunk()?;
    let len = Some(u32::from_le_bytes(*len) as usize).filter(|&len| len <= after.len())?;
    Some(rest.split_to(4 + len).slice(4..))
}

pub fn framed(frames: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for frame in frames {
        bytes.extend((frame.as_ref().len() as u32).to_le_bytes());
        bytes.extend(frame.as_ref());
    }
    bytes
}

pub fn tag_of(commit: &[u8]) -> Vec<u8> {
    commit[commit.len().saturating_sub(TAG_BYTES)..].to_vec()
}
