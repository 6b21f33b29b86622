//! The pairs that a matcher got most nearly wrong, side by side.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use image::GrayImage;
use image::codecs::jpeg::JpegEncoder;
use maud::{Markup, html};
use ridgeprint::{Dpi, Image};

use crate::evaluation::{Outcome, Pair, REFUSED};
use crate::files;

const SHOWN: usize = 4;
const PICTURE_DPI: f32 = 400.0;
const JPEG_QUALITY: u8 = 70;

/// The lowest `genuine` pairs, or the highest impostor ones.
pub fn worst_pairs(outcome: &Outcome, genuine: bool, dpi: Option<Dpi>) -> Markup {
    let compared = outcome.score.pairs().filter(|pair| pair.is_genuine() == genuine && pair.score != REFUSED);
    let mut worst: Vec<Pair> = Vec::new();
    for pair in compared {
        worst.insert(worst.partition_point(|other| (other.score <= pair.score) == genuine), pair);
        worst.truncate(SHOWN);
    }
    html! {
        div.grid {
            @for Pair { prints, score, .. } in worst {
                @let [a, b] = prints.map(|print| &outcome.paths[print]);
                figure {
                    @for path in [a, b] {
                        @if let Some(url) = data_url(path, dpi) { img src=(url) alt=(files::stem(path)); }
                    }
                    figcaption { (a.display()) " and " (b.display()) ": score " (format!("{score:.1}")) }
                }
            }
        }
    }
}

/// `None` for a template, which has no picture.
fn data_url(path: &Path, dpi: Option<Dpi>) -> Option<String> {
    let shown =
        Image::from_plane(&files::read_image(path, dpi).ok()?.resampled(PICTURE_DPI), Dpi::default()).ok()?;
    let picture = GrayImage::from_raw(shown.width() as u32, shown.height() as u32, shown.pixels().to_vec())?;
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&picture).ok()?;
    Some(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)))
}
