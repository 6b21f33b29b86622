use std::io::Cursor;

use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma, LumaA};
use proptest::prelude::*;
use ridgeprint_codecs::{decode, decode_or};
use ridgeprint_core::{Dpi, Error};

use crate::seeded;

pub const WIDTH: u32 = 37;
pub const HEIGHT: u32 = 24;

/// Sixteen levels, so that four bits hold it exactly.
pub fn picture() -> GrayImage {
    GrayImage::from_fn(WIDTH, HEIGHT, |x, y| Luma([((x + 3 * y) % 16 * 17) as u8]))
}

pub fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// An uncompressed TIFF of one strip. A tag's values are 16-bit, or for 282 and 283 a ratio.
fn tiff(big_endian: bool, bits: u16, strip: &[u8], extra: &[(u16, Vec<u16>)]) -> Vec<u8> {
    let short = |value: u16| if big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
    let long =
        |value: usize| if big_endian { (value as u32).to_be_bytes() } else { (value as u32).to_le_bytes() };
    let size = [
        (256, WIDTH as u16),
        (257, HEIGHT as u16),
        (258, bits),
        (273, 8),
        (278, HEIGHT as u16),
        (279, strip.len() as u16),
    ];
    let mut tags: Vec<_> =
        size.map(|(tag, value)| (tag, vec![value])).into_iter().chain(extra.to_vec()).collect();
    tags.sort();
    let (mut data, mut directory) = (strip.to_vec(), short(tags.len() as u16).to_vec());
    for (tag, values) in tags {
        let (kind, mut bytes): (u16, Vec<u8>) = match tag {
            282 | 283 => (5, [long(values[0].into()), long(1)].concat()),
            _ => (3, values.iter().flat_map(|&value| short(value)).collect()),
        };
        if bytes.len() > 4 {
            let offset = long(8 + data.len()).to_vec();
            data.append(&mut std::mem::replace(&mut bytes, offset));
        }
        bytes.resize(4, 0);
        directory.extend([&short(tag)[..], &short(kind), &long(values.len()), &bytes].concat());
    }
    [
        if big_endian { b"MM" } else { b"II" },
        &short(42)[..],
        &long(8 + data.len()),
        &data,
        &directory,
        &[0; 4],
    ]
    .concat()
}

fn nibbles(level: impl Fn(u8) -> u8) -> Vec<u8> {
    let pack = |pair: &[u8]| level(pair[0] / 17) << 4 | pair.get(1).map_or(0, |grey| level(grey / 17));
    picture().chunks(WIDTH as usize).flat_map(|row| row.chunks(2).map(pack)).collect()
}

fn lossless_files() -> Vec<(&'static str, Vec<u8>)> {
    let grey = || DynamicImage::from(picture());
    let deep = |white: u32| {
        ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| {
            Luma([(u32::from(picture()[(x, y)][0]) * white / 255) as u16])
        })
    };
    let ink_on_nothing = ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| LumaA([0u8, 255 - picture()[(x, y)][0]]));
    let falling = |colours: u16| {
        (0..colours)
            .map(|index| (colours - 1 - index) * (u16::MAX / (colours - 1)))
            .collect::<Vec<_>>()
            .repeat(3)
    };
    let luma_and_chroma: Vec<u8> = picture().iter().flat_map(|&luma| [luma, 128, 128]).collect();
    let inverted: Vec<u8> = picture().iter().map(|grey| 255 - grey).collect();
    vec![
        ("png", encoded(grey(), ImageFormat::Png)),
        ("colour png", encoded(grey().to_rgb8(), ImageFormat::Png)),
        ("16-bit png", encoded(deep(65535), ImageFormat::Png)),
        ("12 bits in 16", encoded(deep(4095), ImageFormat::Png)),
        ("10 bits in 16", encoded(deep(1023), ImageFormat::Tiff)),
        ("transparent png", encoded(ink_on_nothing.clone(), ImageFormat::Png)),
        ("bmp", encoded(grey(), ImageFormat::Bmp)),
        ("colour bmp", encoded(grey().to_rgb8(), ImageFormat::Bmp)),
        ("gif", encoded(grey().to_rgba8(), ImageFormat::Gif)),
        (
            "grey and alpha tiff",
            tiff(false, 8, &ink_on_nothing, &[(262, vec![1]), (277, vec![2]), (338, vec![2])]),
        ),
        (
            "ycbcr tiff",
            tiff(false, 8, &luma_and_chroma, &[(262, vec![6]), (277, vec![3]), (530, vec![1, 1])]),
        ),
        ("webp", encoded(grey(), ImageFormat::WebP)),
        ("pgm", [format!("P5\n# a comment\n{WIDTH} {HEIGHT}\n255\n").as_bytes(), &picture()].concat()),
        ("white-is-zero tiff", tiff(false, 8, &inverted, &[(262, vec![0])])),
        ("palette tiff", tiff(false, 8, &inverted, &[(262, vec![3]), (320, falling(256))])),
        (
            "4-bit palette tiff",
            tiff(true, 4, &nibbles(|level| 15 - level), &[(262, vec![3]), (320, falling(16))]),
        ),
        ("4-bit tiff", tiff(false, 4, &nibbles(|level| level), &[(262, vec![1])])),
        ("4-bit white-is-zero tiff", tiff(false, 4, &nibbles(|level| 15 - level), &[(262, vec![0])])),
    ]
}

#[test]
fn every_lossless_form_decodes_to_the_same_pixels() {
    for (name, bytes) in lossless_files() {
        let image = decode(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!((image.width, &image.luma()[..]), (WIDTH as usize, &picture().as_raw()[..]), "{name}");
        assert_eq!(image.dpi.unwrap_or_default(), Dpi::default(), "{name}");
    }
}

fn files_stating(across: u16, down: u16) -> [Vec<u8>; 4] {
    let per_metre = |dpi: u16| (f64::from(dpi) / 0.0254).round() as u32;
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, WIDTH, HEIGHT);
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: per_metre(across),
        yppu: per_metre(down),
        unit: png::Unit::Meter,
    }));
    encoder.write_header().unwrap().write_image_data(&picture()).unwrap();
    let mut bmp = encoded(picture(), ImageFormat::Bmp);
    bmp[38..46].copy_from_slice([across, down].map(|dpi| per_metre(dpi).to_le_bytes()).as_flattened());
    let mut jpeg = encoded(picture(), ImageFormat::Jpeg);
    jpeg[13] = 1;
    jpeg[14..18].copy_from_slice([across, down].map(u16::to_be_bytes).as_flattened());
    [png, bmp, jpeg, tiff(true, 8, &picture(), &[(262, vec![1]), (282, vec![across]), (283, vec![down])])]
}

#[test]
fn a_files_dpi_is_used_only_when_a_reader_could_have_it() {
    for (stated, expected) in [
        ((569, 569), (569, 569)),
        ((250, 2400), (250, 2400)),
        ((72, 72), (500, 500)),
        ((0, 0), (500, 500)),
        ((2401, 2401), (500, 500)),
    ] {
        for file in files_stating(stated.0, stated.1) {
            let dpi = decode(&file).unwrap().dpi.unwrap_or_default();
            assert_eq!((dpi.across(), dpi.down()), expected, "{stated:?} in {:?}", &file[..2]);
        }
    }
}

#[test]
fn a_stated_rotation_turns_the_pixels_and_the_dpi() {
    let image = decode(&tiff(
        false,
        8,
        &picture(),
        &[(262, vec![1]), (274, vec![6]), (282, vec![500]), (283, vec![1000])],
    ))
    .unwrap();
    assert_eq!(image.samples, image::imageops::rotate90(&picture()).into_raw());
    assert_eq!(image.dpi, Dpi::unequal(1000.0, 500.0).ok());
}

#[test]
fn a_file_cut_short_is_refused_in_every_format() {
    let wsq = wsq_codec::encode(&[90; 100 * 100], 100, 100, &Default::default()).unwrap();
    for (name, bytes) in
        lossless_files().into_iter().chain([("jpeg", encoded(picture(), ImageFormat::Jpeg)), ("wsq", wsq)])
    {
        assert!(decode(&bytes).is_ok(), "{name}");
        let result = decode(&bytes[..bytes.len() * 3 / 4]);
        assert!(matches!(result, Err(Error::CorruptImage(_))), "{name}: {:?}", result.err());
    }
}

#[test]
fn only_png_and_bmp_are_decoded_without_the_other_decoders() {
    let files = files_stating(569, 569).map(|file| ("", file));
    for (name, bytes) in lossless_files().into_iter().chain(files) {
        let is_plain = bytes.starts_with(b"BM") || bytes[1..].starts_with(b"PNG");
        let expected = if is_plain { decode(&bytes) } else { Err(Error::DecodersMissing) };
        assert_eq!(decode_or(&bytes, |_| Err(Error::DecodersMissing)), expected, "{name}");
    }
}

#[test]
fn a_tiff_of_two_pages_is_refused_and_a_thumbnail_is_no_page() {
    for (kind, is_refused) in [(0, true), (2, true), (1, false)] {
        let mut file = tiff(false, 8, &picture(), &[(254, vec![kind]), (262, vec![1])]);
        let (first, end) = (8 + picture().len(), file.len());
        file.extend_from_within(first..);
        file[end - 4..end].copy_from_slice(&(end as u32).to_le_bytes());
        assert_eq!(decode(&file).err(), is_refused.then_some(Error::SeveralPages), "{kind}");
    }
}

#[test]
fn heic_avif_and_pdf_are_named() {
    let files: [(&[u8], _); 3] = [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        (b"\0\0\0\x1cftypavif\0\0\0\0mif1", "AVIF"),
        (b"%PDF-1.7", "PDF"),
    ];
    for (file, name) in files {
        assert_eq!(decode(file), Err(Error::UnreadFormat(name)));
    }
}

/// The encoder leaves the code word of all ones unused. This gives it a symbol in each table.
fn with_all_ones_word(wsq: &[u8]) -> Vec<u8> {
    let mut file = wsq.to_vec();
    for at in (0..wsq.len()).rev().filter(|&at| wsq[at..].starts_with(&[0xff, 0xa6])) {
        let len = u16::from_be_bytes([wsq[at + 2], wsq[at + 3]]);
        let longest = wsq[at + 5..at + 21].iter().rposition(|&count| count > 0).unwrap();
        file[at + 5 + longest] += 1;
        file[at + 2..at + 4].copy_from_slice(&(len + 1).to_be_bytes());
        file.insert(at + 2 + usize::from(len), 180);
    }
    file
}

#[test]
fn a_wsq_whose_code_has_the_word_of_all_ones_is_read() {
    let pixels: Vec<u8> = (0..200 * 200u32).map(|at| (at.wrapping_mul(at) / 1500) as u8).collect();
    let strict = wsq_codec::encode(&pixels, 200, 200, &Default::default()).unwrap();
    let loose = with_all_ones_word(&strict);
    assert!(wsq_codec::decode(&loose).is_err());
    assert_eq!(decode(&loose).unwrap(), decode(&strict).unwrap());
}

#[test]
fn a_huge_image_is_refused_from_its_header() {
    assert!(matches!(decode(b"P5 60000 60000 255\n"), Err(Error::ImageTooLarge(_))));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_damaged_file_is_decoded_or_refused_and_never_panics(
        file in prop::sample::select(lossless_files().into_iter().map(|file| file.1).chain(files_stating(500, 500)).collect::<Vec<_>>()),
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..8),
    ) {
        let mut file = file;
        damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut file) = byte);
        if let Ok(image) = decode(&file) {
            prop_assert_eq!(image.luma().len(), image.width * image.height);
        }
    }
}
