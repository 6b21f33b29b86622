//! Uncompressed pixels in a container.

use ridgeprint_core::Result;

use crate::{MAX_PIXELS, Raster, check_size, corrupt};

/// How grey pixels lie in bytes, the highest bit first.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub size: [u16; 2],
    pub bits: u8,
    /// Whether pixels follow one another bit by bit. If not, each ends its own one or two bytes.
    pub is_packed: bool,
}

impl Layout {
    pub fn unpack(self, data: &[u8]) -> Result<Raster> {
        let ([width, height], bits) = (self.size.map(usize::from), usize::from(self.bits));
        check_size(width, height, MAX_PIXELS)?;
        if !(1..=16).contains(&bits) {
            return Err(corrupt(format_args!("its raw pixels have {bits} bits, where 1 to 16 are read")));
        }
        let stride = if self.is_packed { bits } else { bits.next_multiple_of(8) };
        if data.len() < (width * height * stride).div_ceil(8) {
            return Err(corrupt(format_args!("{} bytes are not {width} × {height} pixels", data.len())));
        }
        let white = (1u32 << bits) - 1;
        let pixel = |index: usize| {
            let (start, end) = (index * stride, (index + 1) * stride);
            let word =
                data[start / 8..end.div_ceil(8)].iter().fold(0, |word, &byte| word << 8 | u32::from(byte));
            (((word >> (end.next_multiple_of(8) - end) & white) * 255 + white / 2) / white) as u8
        };
        Ok(Raster::grey(width, height, (0..width * height).map(pixel).collect()))
    }
}
