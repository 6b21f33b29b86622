use std::f32::consts::PI;

use proptest::prelude::*;
use ridgeprint::geometry::{Point, wrap_radians};
use ridgeprint::minutiae::MapLayout;
use ridgeprint::{Minutia, MinutiaKind};

use crate::seeded;

fn minutia(x: f32, y: f32, degrees: f32) -> Minutia {
    Minutia::at(Point::new(x, y), degrees.to_radians())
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
        prop_assert_eq!([found[0].kind, found[1].kind], [MinutiaKind::Ending, MinutiaKind::Bifurcation]);
        for (found, drawn) in found.iter().zip(drawn) {
            prop_assert!((found.position - drawn.position).length() < 1e-3);
            prop_assert!(wrap_radians(found.radians - drawn.radians).abs() < 1e-3);
        }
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
