//! The baseline in a page, for the browser benchmark.

use ridgeprint::Image;
use wasm_bindgen::prelude::*;

use crate::Minutiae;

/// What mindtct found in a print.
#[wasm_bindgen]
pub struct Print(Minutiae);

#[wasm_bindgen]
impl Print {
    /// Decodes an image file as Ridgeprint does, and runs mindtct on it.
    pub fn extract(file: &[u8]) -> Option<Print> {
        Minutiae::detect(&Image::decode(file).ok()?).map(Self)
    }

    /// What bozorth3 gives the pair.
    pub fn compare(&self, other: &Print) -> f32 {
        self.0.score(&other.0)
    }
}
