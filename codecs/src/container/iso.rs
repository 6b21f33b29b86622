//! ISO/IEC 19794-4, of 2005 and 2011, and ANSI 381-2004, from which the first was made.

use ridgeprint_core::fields::Fields;

use super::raw::Layout;
use super::{Enclosed, MOST_IMAGES, Subject, resolution};

pub fn images(file: &[u8]) -> Option<Vec<Enclosed<'_>>> {
    let body = Fields(file.get(8..)?);
    match &file[4..8] {
        // ANSI's header differs only by four bytes that name the product.
        b"010\0" | b" 10\0" => of_2005(body, 0).or_else(|| of_2005(body, 4)),
        b"020\0" | b" 20\0" => of_2011(body),
        _ => None,
    }
}

/// What both editions say of an image's pixels, in the same order.
#[derive(Clone, Copy)]
struct Encoding {
    unit: u8,
    dots: [u16; 2],
    bits: u8,
    compression: u8,
}

impl Encoding {
    fn read(fields: &mut Fields) -> Option<Self> {
        // The scanner's resolution comes before the image's.
        let (unit, _) = (fields.u8()?, fields.bytes(4)?);
        Some(Self {
            unit,
            dots: [fields.u16()?, fields.u16()?],
            bits: fields.u8()?,
            compression: fields.u8()?,
        })
    }

    /// `None` if it is not of fingers.
    fn enclose(self, position: u8, size: [u16; 2], data: &[u8]) -> Option<Enclosed<'_>> {
        let Self { unit, dots, bits, compression } = self;
        let layout = (compression <= 1).then_some(Layout { size, bits, is_packed: compression == 1 });
        Some(Enclosed { subject: Subject::of_code(position)?, dpi: resolution(unit, dots), layout, data })
    }
}

fn of_2005(mut body: Fields, product_bytes: usize) -> Option<Vec<Enclosed>> {
    body.bytes(6 + product_bytes + 5)?;
    let (encoding, _) = (Encoding::read(&mut body)?, body.u16()?);
    let mut images = Vec::new();
    loop {
        let mut view = body.block()?;
        let (position, size, _) = (view.bytes(5)?[0], [view.u16()?, view.u16()?], view.u8()?);
        images.extend(encoding.enclose(position, size, view.0));
        // Writers disagree on whether the header counts fingers or views, and some pad the file with zeros.
        if images.len() > MOST_IMAGES || body.0.iter().all(|&byte| byte == 0) {
            return Some(images);
        }
    }
}

fn of_2011(mut body: Fields) -> Option<Vec<Enclosed>> {
    let (_, count, certified, _) = (body.length()?, body.u16()?, body.u8()? == 1, body.u8()?);
    let mut images = Vec::new();
    for _ in 0..count {
        let mut view = body.block()?;
        view.skip_capture(certified)?;
        let (position, encoding, _) = (view.bytes(2)?[0], Encoding::read(&mut view)?, view.u8()?);
        let (size, len) = ([view.u16()?, view.u16()?], view.length()?);
        images.extend(encoding.enclose(position, size, view.bytes(len)?));
    }
    Some(images)
}
