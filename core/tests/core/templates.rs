use proptest::prelude::*;
use ridgeprint_core::template::TEMPLATE_BYTES;
use ridgeprint_core::{Error, Template};
use serde::Deserialize;

use crate::{fixture, print, resealed, seeded};

#[derive(Deserialize)]
struct Invalid {
    name: String,
    length: usize,
    edits: Vec<Edit>,
    message: String,
}

#[derive(Deserialize)]
struct Edit {
    at: usize,
    hex: String,
}

#[test]
fn a_template_survives_its_bytes() {
    for name in ["1_1", "1_2-rotated"] {
        assert_eq!(print(name).to_bytes(), fixture(&format!("templates/{name}.rpt")));
        assert!((print(name).embedding().iter().map(|value| value * value).sum::<f32>() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn each_invalid_template_is_refused_with_its_cause() {
    let cases: Vec<Invalid> = serde_json::from_slice(&fixture("invalid-templates.json")).unwrap();
    for Invalid { name, length, edits, message } in cases {
        let mut bytes = fixture("template.rpt");
        for Edit { at, hex } in &edits {
            for (byte, digit) in bytes[*at..].iter_mut().zip((0..hex.len()).step_by(2)) {
                *byte = u8::from_str_radix(&hex[digit..digit + 2], 16).unwrap();
            }
        }
        if edits.iter().all(|edit| edit.at < 4092) {
            bytes = resealed(bytes);
        }
        bytes.resize(length, 0);
        assert!(Template::from_bytes(&bytes).unwrap_err().to_string().contains(&message), "{name}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_damaged_byte_is_noticed(at in 0..TEMPLATE_BYTES, flip in 1..=255u8) {
        let mut bytes = print("1_1").to_bytes();
        bytes[at] ^= flip;
        prop_assert!(matches!(Template::from_bytes(&bytes), Err(Error::InvalidTemplate(_))));
    }
}
