use std::f32::consts::PI;

use proptest::prelude::*;
use ridgeprint::geometry::{Point, wrap_radians};
use ridgeprint::minutiae::{MapLayout, iso_record, read_iso_record};
use ridgeprint::{Dpi, Minutia};

use crate::seeded;

fn minutia(x: f32, y: f32, degrees: f32) -> Minutia {
    Minutia { position: Point::new(x, y), radians: degrees.to_radians(), confidence: 1.0 }
}

#[test]
fn the_map_holds_the_papers_values_and_wraps_angles() {
    let layout =
        MapLayout { width: 4, height: 3, stride: 2.0, origin: 0.0, sigma: 1.0, direction_sigma: 1.0 };
    let map = layout.encode(&[minutia(2.0, 2.0, 330.0)]);
    let at = |x: usize, y: usize, channel: usize| map[(y * 4 + x) * 6 + channel];
    // 330° is 30° from both 0° and 300°, and 150° from 180°.
    let expected = [
        (at(1, 1, 0), -PI / 12.0),
        (at(1, 1, 5), -PI / 12.0),
        (at(1, 1, 3), -5.0 * PI / 12.0),
        (at(3, 2, 0), -2.5 - PI / 12.0),
    ];
    for (value, exponent) in expected {
        assert!((value - exponent.exp()).abs() < 1e-5, "{value} is not e^{exponent}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_refined_map_gives_back_exact_minutiae(
        (x, y, degrees) in (4.0..24.0f32, 4.0..56.0f32, prop::array::uniform2(-180.0..180.0f32)),
    ) {
        let (layout, drawn) = (MapLayout::compact(64, 64), [minutia(x, y, degrees[0]), minutia(x + 20.0, y, degrees[1])]);
        let mut found = layout.decode(&layout.encode_refined(&drawn, &[1.0, -1.0]));
        found.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
        prop_assert_eq!(found.len(), 2);
        for (found, drawn) in found.iter().zip(drawn) {
            prop_assert!((found.position - drawn.position).length() < 1e-3);
            prop_assert!(wrap_radians(found.radians - drawn.radians).abs() < 1e-3);
        }
    }

    #[test]
    fn an_iso_record_reads_back_and_a_damaged_one_never_panics(
        (x, y, degrees) in (0..16_000u16, 0..16_000u16, -180.0..180.0f32),
        (at, byte, len) in (0..36usize, any::<u8>(), 0..36usize),
    ) {
        let written = minutia(x.into(), y.into(), degrees);
        let mut record = iso_record(&[written], [300, 400], Dpi::default(), 50);
        let read = read_iso_record(&record).unwrap();
        prop_assert!(read.len() == 1 && read[0].position == written.position);
        prop_assert!(wrap_radians(read[0].radians - written.radians).abs() <= PI / 255.0);
        prop_assert_eq!(read_iso_record(&record[..len]), None);
        record[at] = byte;
        prop_assert!(read_iso_record(&record).is_none_or(|minutiae| minutiae.len() <= 1));
    }

    #[test]
    fn decoding_finds_what_was_encoded(x in 6.0..20.0f32, y in 6.0..50.0f32, degrees in -360.0..360.0f32) {
        let (layout, drawn) = (MapLayout::compact(64, 64), [minutia(x, y, degrees), minutia(x + 30.0, y, degrees + 77.0)]);
        let mut found = layout.decode(&layout.encode(&drawn));
        found.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
        prop_assert_eq!(found.len(), 2);
        for (found, drawn) in found.iter().zip(drawn) {
            prop_assert!((found.position - drawn.position).length() < 0.3);
            prop_assert!(wrap_radians(found.radians - drawn.radians).abs() < 0.1);
        }
    }
}

#[test]
fn an_iso_record_has_the_standards_bytes() {
    // Pointing down the image is 270° anticlockwise, or 192 of 256.
    let record = iso_record(
        &[Minutia { confidence: 0.5, ..minutia(300.4, 9.6, 90.0) }],
        [388, 374],
        Dpi::default(),
        77,
    );
    let expected = [
        &b"FMR\0 20\0"[..],
        &[0, 0, 0, 36, 0, 0, 1, 132, 1, 118, 0, 197, 0, 197, 1, 0],
        &[0, 0, 77, 1],
        &[1, 44, 0, 10, 192, 50],
        &[0, 0],
    ];
    assert_eq!(record, expected.concat());
}
