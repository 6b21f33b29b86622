//! Reading ISO/IEC 19794-2 (2005 and 2011) and ANSI 378 (2004, 2009 and its first amendment).

use super::{MAGIC, RecordView, Standard};
use crate::fields::Fields;
use crate::geometry::{Point, wrap_radians};
use crate::minutiae::{Minutia, MinutiaKind};
use crate::{Dpi, Error, FingerPosition, Result};

/// The shortest ANSI 378-2004 record. In ISO's, the same two bytes are the top of a longer number.
const ANSI_HEADER_BYTES: u16 = 26;

/// Whether `bytes` claim to be a minutiae record.
pub fn is_record(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The views of a record, of which there is at least one.
pub fn read_record(bytes: &[u8]) -> Result<Vec<RecordView>> {
    let invalid = |cause: &str| Error::InvalidRecord(cause.into());
    let body = Fields(bytes.get(8..).filter(|_| is_record(bytes)).unwrap_or_default());
    let views = match bytes.get(4..8) {
        Some(b" 20\0" | b"020\0") => first_editions(body),
        // Two standards share this version. Only ISO's views state their lengths, which must add up.
        Some(b"030\0") => iso_2011(body).or_else(|| ansi_2009(body)),
        Some(b"035\0") => ansi_2009(body),
        Some(_) => return Err(invalid("it is of no edition of ISO/IEC 19794-2 or ANSI 378 that is known")),
        None => None,
    };
    let views = views.ok_or_else(|| invalid("it is cut short or damaged"))?;
    if views.is_empty() { Err(invalid("it holds no finger")) } else { Ok(views) }
}

/// ISO/IEC 19794-2:2005 or ANSI 378-2004, which differ in their headers and their angles.
fn first_editions(mut body: Fields) -> Option<Vec<RecordView>> {
    let (standard, length_and_device) = match { body }.u16()? {
        ANSI_HEADER_BYTES.. => (Standard::Ansi, 8),
        // A long ANSI record has two zeros, and then its length in four bytes.
        _ if { body }.length()? < 24 => (Standard::Ansi, 12),
        _ => (Standard::Iso, 6),
    };
    body.bytes(length_and_device)?;
    let (size, dpi, count, _) = (size(&mut body)?, resolution(&mut body)?, body.u8()?, body.u8()?);
    let view = |_| {
        let position = FingerPosition::of_code(body.bytes(3)?[0]);
        Some(RecordView { position, size, dpi, minutiae: minutiae(&mut body, standard, 6)? })
    };
    (0..count).map(view).collect()
}

fn ansi_2009(mut body: Fields) -> Option<Vec<RecordView>> {
    let count = body.bytes(13)?[11];
    let view = |_| {
        let position = FingerPosition::of_code(body.bytes(8)?[0]);
        let (size, dpi) = (size(&mut body)?, resolution(&mut body)?);
        Some(RecordView { position, size, dpi, minutiae: minutiae(&mut body, Standard::Ansi, 6)? })
    };
    (0..count).map(view).collect()
}

fn iso_2011(mut body: Fields) -> Option<Vec<RecordView>> {
    let (_, count, certified) = (body.length()?, body.u16()?, body.u8()? == 1);
    let view = |_| {
        let mut view = body.block()?;
        view.skip_capture(certified)?;
        let position = FingerPosition::of_code(view.bytes(2)?[0]);
        let (dpi, _, size) = (resolution(&mut view)?, view.u8()?, size(&mut view)?);
        let minutia_bytes = Some(view.u8()? >> 4).filter(|len| (5..=6).contains(len))?;
        Some(RecordView { position, size, dpi, minutiae: minutiae(&mut view, Standard::Iso, minutia_bytes)? })
    };
    (0..count).map(view).collect::<Option<Vec<_>>>().filter(|views| !views.is_empty())
}

fn size(fields: &mut Fields) -> Option<[usize; 2]> {
    Some([fields.u16()?.into(), fields.u16()?.into()])
}

/// A resolution that no reader has, such as zero, counts as unknown.
fn resolution(fields: &mut Fields) -> Option<Dpi> {
    let dpi = |per_centimetre: u16| match per_centimetre {
        // Some writers put dots per inch here. No reader has 1,270 or 2,540.
        500 | 1000 => f32::from(per_centimetre),
        _ => Dpi::per_inch(per_centimetre),
    };
    Some(Dpi::unequal(dpi(fields.u16()?), dpi(fields.u16()?)).unwrap_or_default())
}

/// A view's count of minutiae, the minutiae, and its extensions, which are passed over.
fn minutiae(fields: &mut Fields, standard: Standard, each: u8) -> Option<Vec<Minutia>> {
    let count = usize::from(fields.u8()?);
    let minutia = |bytes: &[u8]| {
        let coordinate = |at: usize| f32::from(u16::from_be_bytes([bytes[at] & 0x3f, bytes[at + 1]]));
        Minutia {
            position: Point::new(coordinate(0), coordinate(2)),
            radians: wrap_radians(f32::from(bytes[4]) * standard.radians_per_step()),
            // 0, 254 and 255 all say that there is no estimate.
            confidence: match bytes.get(5) {
                Some(&quality @ 1..=100) => f32::from(quality) / 100.0,
                _ => 1.0,
            },
            kind: MinutiaKind::of_code(bytes[0] >> 6),
        }
    };
    let minutiae = fields.bytes(count * usize::from(each))?.chunks(each.into()).map(minutia).collect();
    let extensions = fields.u16()?;
    fields.bytes(extensions.into())?;
    Some(minutiae)
}
