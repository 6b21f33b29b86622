//! ANSI/NIST-ITL transactions in the traditional encoding, such as the FBI's EFT files.

use std::str::FromStr;

use ridgeprint_core::Dpi;
use ridgeprint_core::fields::Fields;

use super::raw::Layout;
use super::{Enclosed, MOST_IMAGES, Subject, resolution};

// ASCII's separators: of records, fields, subfields and items.
const FILE: u8 = 0x1c;
const GROUP: u8 = 0x1d;
const RECORD: u8 = 0x1e;
const UNIT: u8 = 0x1f;

// Fields of a type-1 record.
const CONTENT: u16 = 3;
const TRANSMITTING_RESOLUTION: u16 = 12;
// Fields of types 13 and 14.
const WIDTH: u16 = 6;
const HEIGHT: u16 = 7;
const SCALE_UNITS: u16 = 8;
const HORIZONTAL_SCALE: u16 = 9;
const VERTICAL_SCALE: u16 = 10;
const COMPRESSION: u16 = 11;
const BITS: u16 = 12;
const POSITION: u16 = 13;
const DATA: u16 = 999;

pub fn is_transaction(file: &[u8]) -> bool {
    file.starts_with(b"1.") && tagged(&file[..file.len().min(16)]).is_some_and(|(field, _)| field == 1)
}

pub fn images(mut file: &[u8]) -> Option<Vec<Enclosed<'_>>> {
    let transaction = Tagged::take(&mut file)?;
    let per_millimetre = transaction.number::<f32>(TRANSMITTING_RESOLUTION);
    let dpi = per_millimetre.and_then(|dots| Dpi::new(dots * 25.4).ok());
    let mut images = Vec::new();
    for listed in transaction.field(CONTENT)?.split(|&byte| byte == RECORD).skip(1) {
        match first_item::<u8>(listed)? {
            kind @ 3..=8 => {
                let mut rest = Fields(file);
                let record = rest.block()?;
                file = rest.0;
                if kind == 4 {
                    images.extend(binary_image(record, dpi)?);
                }
            }
            13 | 14 => images.extend(Tagged::take(&mut file)?.image()?),
            _ => _ = Tagged::take(&mut file)?,
        }
        if images.len() > MOST_IMAGES {
            break;
        }
    }
    Some(images)
}

/// A type-4 record. The inner `None` is for one that is not of fingers.
fn binary_image(mut record: Fields, dpi: Option<Dpi>) -> Option<Option<Enclosed>> {
    let (position, is_native) = (record.bytes(8)?[2], record.u8()? == 1);
    let (size, compression) = ([record.u16()?, record.u16()?], record.u8()?);
    let layout = (compression == 0).then_some(Layout { size, bits: 8, is_packed: false });
    let dpi = if is_native { dpi } else { Some(Dpi::default()) };
    Some(Subject::of_code(position).map(|subject| Enclosed { subject, dpi, layout, data: record.0 }))
}

/// A record of `type.field:value` fields, without its last separator.
struct Tagged<'a>(&'a [u8]);

impl<'a> Tagged<'a> {
    fn take(file: &mut &'a [u8]) -> Option<Self> {
        let len = first_item(tagged(file).filter(|&(field, _)| field == 1)?.1)?;
        Some(Self(file.split_off(..len)?.split_last()?.1))
    }

    fn field(&self, wanted: u16) -> Option<&'a [u8]> {
        let mut rest = self.0;
        loop {
            let (field, value) = tagged(rest)?;
            // The image comes last, and may hold any byte.
            let end = value.iter().position(|&byte| byte == GROUP).filter(|_| field != DATA);
            if field == wanted {
                return Some(&value[..end.unwrap_or(value.len())]);
            }
            rest = &value[end? + 1..];
        }
    }

    fn number<T: FromStr>(&self, field: u16) -> Option<T> {
        first_item(self.field(field)?)
    }

    /// The inner `None` is for a record that is not of fingers, or that stands for a missing one.
    fn image(&self) -> Option<Option<Enclosed<'a>>> {
        let subject = Subject::of_code(self.number(POSITION).unwrap_or(0));
        let Some((subject, data)) = subject.zip(self.field(DATA)) else { return Some(None) };
        let dots = || Some([self.number(HORIZONTAL_SCALE)?, self.number(VERTICAL_SCALE)?]);
        let dpi = self.number(SCALE_UNITS).zip(dots()).and_then(|(unit, dots)| resolution(unit, dots));
        let layout = match self.field(COMPRESSION)? {
            b"NONE" | b"0" => {
                let size = [self.number(WIDTH)?, self.number(HEIGHT)?];
                Some(Layout { size, bits: self.number(BITS)?, is_packed: false })
            }
            _ => None,
        };
        Some(Some(Enclosed { subject, dpi, layout, data }))
    }
}

/// The number of the field that `bytes` start with, and all that follows its tag.
fn tagged(bytes: &[u8]) -> Option<(u16, &[u8])> {
    let (tag, value) = bytes.split_at(bytes.iter().position(|&byte| byte == b':')?);
    Some((str::from_utf8(tag).ok()?.split_once('.')?.1.parse().ok()?, &value[1..]))
}

fn first_item<T: FromStr>(value: &[u8]) -> Option<T> {
    let item = value.split(|byte| [FILE, GROUP, RECORD, UNIT].contains(byte)).next()?;
    str::from_utf8(item).ok()?.trim().parse().ok()
}
