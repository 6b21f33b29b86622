//! Where each image format keeps its resolution.

use std::io::Cursor;

use exif::{In, Tag, Value};
use image::ImageFormat;
use ridgeprint_core::Dpi;
use ridgeprint_core::fields::Fields;

const INCHES_PER_METRE: f64 = 1.0 / 0.0254;
pub const INCHES_PER_CENTIMETRE: f64 = 1.0 / 2.54;

/// The resolution that a file states, if it is one that a reader could have.
pub fn of_file(bytes: &[u8], format: ImageFormat) -> Option<Dpi> {
    let own = match format {
        ImageFormat::Png => of_png(bytes),
        ImageFormat::Bmp => of_bmp(bytes),
        ImageFormat::Jpeg => of_jfif(bytes),
        _ => None,
    };
    own.or_else(|| of_exif(bytes))
}

/// Dots per unit of `inches`. Files say 0, 72 or 96 dpi when they mean "unknown".
pub fn stated(across: f64, down: f64, inches: f64) -> Option<Dpi> {
    Dpi::unequal((across / inches).round() as f32, (down / inches).round() as f32).ok()
}

pub fn of_png(bytes: &[u8]) -> Option<Dpi> {
    let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    let dots = reader.info().pixel_dims.filter(|dots| dots.unit == png::Unit::Meter)?;
    stated(dots.xppu.into(), dots.yppu.into(), INCHES_PER_METRE)
}

pub fn of_bmp(bytes: &[u8]) -> Option<Dpi> {
    let field = |at: usize| Some(f64::from(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
    // The oldest header, of 12 bytes, has no resolution.
    field(14).filter(|&header_len| header_len >= 40.0)?;
    stated(field(38)?, field(42)?, INCHES_PER_METRE)
}

fn of_jfif(bytes: &[u8]) -> Option<Dpi> {
    let [_, _, unit, x0, x1, y0, y1] = *bytes.get(6..)?.strip_prefix(b"JFIF\0")?.first_chunk()?;
    let inches = match unit {
        1 => 1.0,
        2 => INCHES_PER_CENTIMETRE,
        _ => return None,
    };
    stated(u16::from_be_bytes([x0, x1]).into(), u16::from_be_bytes([y0, y1]).into(), inches)
}

/// A JP2 file has the resolution of its capture, or else one for display, in boxes within boxes.
pub fn of_jp2(bytes: &[u8]) -> Option<Dpi> {
    fn inside<'a>(mut boxes: Fields<'a>, name: &[u8]) -> Option<Fields<'a>> {
        std::iter::from_fn(|| boxes.block()).find_map(|content| content.0.strip_prefix(name)).map(Fields)
    }
    let both = inside(inside(Fields(bytes), b"jp2h")?, b"res ")?;
    [b"resc", b"resd"].into_iter().find_map(|name| {
        let mut fields = inside(both, name)?;
        let mut ratio = || Some(f64::from(fields.u16()?) / f64::from(fields.u16()?));
        let (down, across) = (ratio()?, ratio()?);
        let mut power = || Some(10f64.powi(fields.u8()?.cast_signed().into()));
        let (down, across) = (down * power()?, across * power()?);
        stated(across, down, INCHES_PER_METRE)
    })
}

fn of_exif(bytes: &[u8]) -> Option<Dpi> {
    let read = exif::Reader::new().continue_on_error(true).read_from_container(&mut Cursor::new(bytes));
    let exif = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
    let value = |tag| exif.get_field(tag, In::PRIMARY).map(|field| &field.value);
    let dots = |tag| match value(tag)? {
        Value::Rational(dots) => dots.first().map(|dots| dots.to_f64()),
        _ => None,
    };
    let inches = match value(Tag::ResolutionUnit).and_then(|unit| unit.get_uint(0)) {
        None | Some(2) => 1.0,
        Some(3) => INCHES_PER_CENTIMETRE,
        Some(_) => return None,
    };
    stated(dots(Tag::XResolution)?, dots(Tag::YResolution)?, inches)
}
