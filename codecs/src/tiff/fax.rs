//! Black and white TIFFs in the CCITT's fax codes.

use hayro_ccitt::{DecodeSettings, EncodingMode};
use image::{DynamicImage, GrayImage};
use ridgeprint_core::Result;
use tiff::tags::Tag;

use super::Page;
use crate::{MAX_PIXELS, check_size, corrupt};

/// Its lowest bit says that Group 3 rows may be coded against the row above.
const T4_OPTIONS: Tag = Tag::Unknown(292);
const LOWEST_BIT_FIRST: u16 = 2;

struct Rows {
    width: usize,
    /// Of the runs that the code calls white.
    shade: u8,
    pixels: Vec<u8>,
}

impl hayro_ccitt::Decoder for Rows {
    fn push_row(&mut self, changes: &[u32]) {
        let (start, mut shade) = (self.pixels.len(), self.shade);
        for end in changes.iter().map(|&change| (change as usize).min(self.width)).chain([self.width]) {
            self.pixels.resize((start + end).max(self.pixels.len()), shade);
            shade = !shade;
        }
    }
}

impl Page<'_> {
    /// `compression` is 2 for bare Huffman rows, 3 for Group 3 and 4 for Group 4.
    pub(super) fn fax(&mut self, compression: u16, black_is_zero: bool) -> Result<DynamicImage> {
        let (width, height) = self.decoder.dimensions().map_err(corrupt)?;
        check_size(width as usize, height as usize, MAX_PIXELS)?;
        let encoding = match (compression, self.number(T4_OPTIONS)?.unwrap_or(0) & 1) {
            (4, _) => EncodingMode::Group4,
            (3, 1) => EncodingMode::Group3_2D,
            _ => EncodingMode::Group3_1D,
        };
        let is_reversed = self.number(Tag::FillOrder)? == Some(LOWEST_BIT_FIRST);
        let strip_rows = self.decoder.chunk_dimensions().1.clamp(1, height);
        let strips =
            self.numbers::<usize>(Tag::StripOffsets)?.into_iter().zip(self.numbers(Tag::StripByteCounts)?);
        let mut rows =
            Rows { width: width as usize, shade: if black_is_zero { 0 } else { 255 }, pixels: Vec::new() };
        let (cut_short, mut unread) = (|| corrupt("the file is cut short"), self.file.len());
        for (top, (start, len)) in (0..height).step_by(strip_rows as usize).zip(strips) {
            // Strips that overlap could make a small file take very long.
            unread = unread.checked_sub(len).ok_or_else(cut_short)?;
            let strip = self.file.get(start..).and_then(|rest| rest.get(..len)).ok_or_else(cut_short)?;
            let strip: Vec<u8> =
                strip.iter().map(|&byte| if is_reversed { byte.reverse_bits() } else { byte }).collect();
            let settings = DecodeSettings {
                columns: width,
                rows: strip_rows.min(height - top),
                end_of_block: false,
                end_of_line: compression == 3,
                rows_are_byte_aligned: compression == 2,
                encoding,
                strict: true,
                cancel: None,
            };
            hayro_ccitt::decode(&strip, &mut rows, &settings).map_err(corrupt)?;
        }
        Ok(GrayImage::from_raw(width, height, rows.pixels).ok_or_else(cut_short)?.into())
    }
}
