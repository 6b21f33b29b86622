use image::ImageFormat;
use proptest::prelude::*;
use ridgeprint_codecs::container::{Container, Subject};
use ridgeprint_codecs::{Raster, decode};
use ridgeprint_core::{Dpi, Error, FingerPosition, Result};

use crate::images::{HEIGHT, WIDTH, encoded, picture};
use crate::seeded;

const SIZE: [u8; 4] = [0, WIDTH as u8, 0, HEIGHT as u8];
/// The unit, and then 1000 dpi on both axes, for the scanner and for the image.
const RESOLUTION: [u8; 9] = [2, 1, 138, 1, 138, 1, 138, 1, 138];
const LEFT_INDEX: u8 = 7;
const PALM: u8 = 21;

/// `body` after four bytes of their joint length.
fn block(body: &[&[u8]]) -> Vec<u8> {
    [&(4 + body.concat().len() as u32).to_be_bytes()[..], &body.concat()].concat()
}

fn iso_2005(product: &[u8], (bits, compression): (u8, u8), data: &[u8]) -> Vec<u8> {
    let view = |position| block(&[&[position, 1, 1, 60, 0], &SIZE, &[0], data]);
    let header =
        [&b"FIR\x00010\0"[..], &[0; 6], product, &[0, 0, 0, 31, 2], &RESOLUTION, &[bits, compression, 0, 0]];
    [header.concat(), view(PALM), view(LEFT_INDEX)].concat()
}

fn iso_2011(compression: u8, data: &[u8], copies: u8) -> Vec<u8> {
    let capture = [&[0; 14][..], &[1, 60, 0, 15, 0, 15], &[1, 0, 1, 1]].concat();
    let len = (data.len() as u32).to_be_bytes();
    let view = block(&[&capture, &[LEFT_INDEX, 0], &RESOLUTION, &[8, compression, 0], &SIZE, &len, data]);
    [&b"FIR\x00020\0"[..], &[0, 0, 0, 0, 0, copies, 1, 1], &view.repeat(copies.into())].concat()
}

fn tagged(kind: u8, fields: &[(u16, &[u8])]) -> Vec<u8> {
    let field =
        |(number, value): &(u16, &[u8])| [format!("\x1d{kind}.{number:03}:").as_bytes(), value].concat();
    let rest = fields.iter().flat_map(field).chain([0x1c]).collect::<Vec<_>>();
    let opening = format!("{kind}.001:");
    [format!("{opening}{:07}", opening.len() + 7 + rest.len()).into_bytes(), rest].concat()
}

/// A transaction of a face, a signature and the `record` of this `kind`.
fn transaction(kind: u8, record: &[u8]) -> Vec<u8> {
    let content = format!("1\x1f3\x1e10\x1f01\x1e8\x1f02\x1e{kind}\x1f03");
    let face = tagged(10, &[(999, b"\x1c\x1d14.999:")]);
    [&tagged(1, &[(3, content.as_bytes()), (12, b"39.37")]), &face, &block(&[&[0x1c; 9]]), record].concat()
}

fn variable_resolution(kind: u8, position: u8, compression: &[u8], data: &[u8]) -> Vec<u8> {
    let [width, height, position] =
        [WIDTH, HEIGHT, position.into()].map(|number| number.to_string().into_bytes());
    let fields: [(u16, &[u8]); _] = [
        (6, &width),
        (7, &height),
        (8, b"1"),
        (9, b"1000"),
        (10, b"1000"),
        (11, compression),
        (12, b"8"),
        (13, &position),
        (999, data),
    ];
    transaction(kind, &tagged(kind, &fields))
}

fn files() -> Vec<Vec<u8>> {
    let (raw, png) = (picture().into_raw(), encoded(picture(), ImageFormat::Png));
    let packed: Vec<u8> = raw.chunks(2).map(|pair| pair[0] & 0xf0 | pair[1] & 15).collect();
    let deep: Vec<u8> = raw.iter().flat_map(|&grey| (u16::from(grey / 17) * 273).to_be_bytes()).collect();
    vec![
        iso_2005(&[], (8, 0), &raw),
        iso_2005(&[], (4, 1), &packed),
        iso_2005(&[], (12, 0), &deep),
        iso_2005(&[0, 66, 0, 1], (8, 5), &png),
        iso_2011(0, &raw, 1),
        iso_2011(6, &png, 1),
        transaction(4, &block(&[&[3, 0, LEFT_INDEX], &[255; 5], &[1], &SIZE, &[0], &raw])),
        variable_resolution(13, LEFT_INDEX, b"NONE", &raw),
        variable_resolution(14, LEFT_INDEX, b"PNG", &png),
    ]
}

fn contents(file: &[u8]) -> Result<Vec<(Subject, Raster)>> {
    let mut container = Container::open(file)?.ok_or(Error::UnsupportedFormat)?;
    container.images().iter().map(|image| Ok((image.subject, container.decode(image, decode)?))).collect()
}

#[test]
fn every_container_gives_its_finger_at_its_resolution_and_nothing_else() {
    let (width, height, samples) = (WIDTH as usize, HEIGHT as usize, picture().into_raw());
    let raster = Raster { width, height, channels: 1, samples, dpi: Dpi::new(1000.0).ok() };
    let expected = vec![(Subject::Finger(FingerPosition::of_code(LEFT_INDEX)), raster)];
    for (index, file) in files().iter().enumerate() {
        assert_eq!(contents(file), Ok(expected.clone()), "file {index}");
        assert!(matches!(contents(&file[..file.len() - 9]), Err(Error::CorruptImage(_))), "file {index}");
    }
}

#[test]
fn a_container_of_no_finger_says_so() {
    let palm = variable_resolution(13, PALM, b"NONE", &picture());
    assert_eq!(contents(&palm), Err(Error::NoFingerImage("ANSI/NIST-ITL")));
}

#[test]
fn limits_hold_inside_a_container() {
    let is_too_large = |result: Result<_>| matches!(result, Err(Error::ImageTooLarge(_)));
    assert!(is_too_large(contents(&iso_2011(6, b"P5 60000 60000 255\n", 1)).map(drop)));
    assert!(is_too_large(contents(&iso_2011(0, &picture(), 65)).map(drop)));

    let file = iso_2011(6, b"large", 5);
    let mut container = Container::open(&file).unwrap().unwrap();
    let large =
        |_: &[u8]| Ok(Raster { width: 5000, height: 5000, channels: 1, samples: Vec::new(), dpi: None });
    let refused =
        container.images().into_iter().map(|image| is_too_large(container.decode(&image, large).map(drop)));
    assert_eq!(refused.collect::<Vec<_>>(), [false, false, false, false, true]);
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn a_damaged_container_is_read_or_refused_and_never_panics(
        mut file in prop::sample::select(files()),
        damage in prop::collection::vec((0..160usize, any::<u8>()), 1..5),
    ) {
        damage.into_iter().for_each(|(at, byte)| file[at] = byte);
        for (_, raster) in contents(&file).unwrap_or_default() {
            prop_assert_eq!(raster.luma().len(), raster.width * raster.height);
        }
    }
}
