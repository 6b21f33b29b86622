//! WSQ, the FBI's wavelet format.

use ridgeprint_core::fields::Fields;
use ridgeprint_core::{Dpi, Result};
use wsq_codec::DecodeError;

use crate::{MAX_PIXELS, Raster, check_size, corrupt};

const START_OF_BLOCK: u16 = 0xffa3;
const HUFFMAN_TABLES: u16 = 0xffa6;
const END_OF_IMAGE: u16 = 0xffa1;
const LONGEST_CODE: usize = 16;

pub fn decode(bytes: &[u8]) -> Result<Raster> {
    let info = wsq_codec::read_info(bytes).map_err(corrupt)?;
    check_size(info.width, info.height, MAX_PIXELS)?;
    let scan = wsq_codec::decode(bytes).or_else(|error| match error {
        DecodeError::InvalidSegment { marker: HUFFMAN_TABLES, .. } => {
            wsq_codec::decode(&recoded(bytes, info.width * info.height).ok_or(error)?)
        }
        other => Err(other),
    });
    let scan = scan.map_err(corrupt)?;
    let dpi = scan.ppi.and_then(|ppi| Dpi::new(ppi as f32).ok());
    Ok(Raster { dpi, ..Raster::grey(scan.width, scan.height, scan.pixels) })
}

/// A canonical Huffman code: how many words have each length, and their symbols in order.
#[derive(Clone, Copy)]
struct Code<'a> {
    counts: &'a [u8],
    symbols: &'a [u8],
}

impl Code<'_> {
    fn next_symbol(&self, bits: &mut impl Iterator<Item = u8>) -> Option<u8> {
        let (mut rank, mut passed) = (0, 0);
        for &count in self.counts {
            rank = 2 * rank + usize::from(bits.next()?);
            if rank < count.into() {
                return self.symbols.get(passed + rank).copied();
            }
            (rank, passed) = (rank - usize::from(count), passed + usize::from(count));
        }
        None
    }
}

/// The specification reserves the code word of all ones, and the decoder insists, but real encoders
/// use it. This is the same file in a code where each symbol is its own byte.
fn recoded(bytes: &[u8], pixels: usize) -> Option<Vec<u8>> {
    let (mut fields, mut codes, mut room) = (Fields(bytes), [None; 256], pixels);
    let mut file = fields.bytes(2)?.to_vec();
    let mut plain_counts = [0; LONGEST_CODE];
    plain_counts[7] = u8::MAX;
    file.extend([HUFFMAN_TABLES, 3 + LONGEST_CODE as u16 + 255].map(u16::to_be_bytes).as_flattened());
    file.extend([0].into_iter().chain(plain_counts).chain(0..u8::MAX));
    loop {
        let (start, marker) = (fields.0, fields.u16()?);
        if marker == END_OF_IMAGE {
            return Some([&file, &start[..2]].concat());
        }
        let len = usize::from(fields.u16()?).checked_sub(2)?;
        let mut segment = Fields(fields.bytes(len)?);
        match marker {
            HUFFMAN_TABLES => {
                while let Some(id) = segment.u8() {
                    let counts = segment.bytes(LONGEST_CODE)?;
                    let symbols = segment.bytes(counts.iter().map(|&count| usize::from(count)).sum())?;
                    codes[usize::from(id)] = Some(Code { counts, symbols });
                }
            }
            START_OF_BLOCK => {
                let end = fields.0.windows(2).position(|pair| pair[0] == 0xff && pair[1] != 0)?;
                file.extend([&start[..2], &[0, 3, 0]].concat());
                recode_block(fields.bytes(end)?, codes[usize::from(segment.u8()?)]?, &mut room, &mut file)?;
            }
            _ => file.extend(&start[..4 + len]),
        }
    }
}

/// `room` is the number of symbols that the image could still hold.
fn recode_block(block: &[u8], code: Code, room: &mut usize, file: &mut Vec<u8>) -> Option<()> {
    // A zero is stuffed after every 0xff, to tell it from a marker.
    let is_stuffing = |at: usize| at > 0 && block[at - 1] == 0xff;
    let data: Vec<u8> = (0..block.len()).filter(|&at| !is_stuffing(at)).map(|at| block[at]).collect();
    // The last byte is filled up with ones.
    let padding = data.last().map_or(0, |last| last.trailing_ones().min(7)) as usize;
    let mut bits = (0..8 * data.len()).map(|bit| data[bit / 8] >> (7 - bit % 8) & 1);
    while bits.len() > padding {
        *room = room.checked_sub(1)?;
        let symbol = code.next_symbol(&mut bits)?;
        // These symbols are followed by a value or by the length of a run.
        let extra_bytes = match symbol {
            101 | 102 | 105 => 1,
            103 | 104 | 106 => 2,
            _ => 0,
        };
        let mut put = |byte: u8| file.extend(&[byte, 0][..1 + usize::from(byte == 0xff)]);
        put(symbol);
        for _ in 0..extra_bytes {
            put((0..8).try_fold(0, |byte, _| Some(byte << 1 | bits.next()?))?);
        }
    }
    Some(())
}
