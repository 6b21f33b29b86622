//! The rules that slow down a vault's repeated failures. The page keeps the counts.

use ridgeprint_core::throttle::{self, Failures};
use ridgeprint_core::{Comparison, Error, Hit};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::{Failure, or_default, to_js};

/// `Counted` in `js/protocol.ts`.
#[derive(Serialize)]
struct Counted {
    changed: Vec<Changed>,
    shown: Vec<Hit>,
    refusal: Option<Refusal>,
}

#[derive(Serialize)]
struct Changed {
    at: usize,
    failures: Option<Failures>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Refusal {
    message: String,
    retry_after_ms: u32,
}

#[derive(Deserialize)]
struct Candidate {
    id: String,
    r#match: bool,
    score: f32,
    cosine: f32,
}

/// A count that is absent or damaged starts again.
fn counted(
    counts: Vec<JsValue>,
    rule: impl FnOnce(&mut Failures, &mut [Failures]) -> Result<Vec<Hit>, Error>,
) -> Result<JsValue, Failure> {
    let read = |count| serde_wasm_bindgen::from_value(count).unwrap_or_default();
    let before: Vec<Failures> = counts.into_iter().map(read).collect();
    let mut after = before.clone();
    let (first, rest) = after.split_first_mut().expect("the page gives the person's count or the device's");
    let (shown, refusal) = match rule(first, rest) {
        Err(error @ Error::Throttled { retry_after_ms }) => {
            (Vec::new(), Some(Refusal { message: error.to_string(), retry_after_ms }))
        }
        outcome => (outcome?, None),
    };
    let changed = (0..after.len()).filter(|&at| after[at] != before[at]);
    let changed = changed.map(|at| Changed { at, failures: Some(after[at]).filter(|left| !left.is_clear()) });
    Ok(to_js(&Counted { changed: changed.collect(), shown, refusal }))
}

/// Counts a verification. `counts` has the person's.
#[wasm_bindgen(js_name = countVerify)]
pub fn count_verify(counts: Vec<JsValue>, is_match: bool, now: f64) -> Result<JsValue, Failure> {
    counted(counts, |person, _| throttle::verify(person, is_match, now).map(|()| Vec::new()))
}

/// Counts an identification `among` so many people. `counts` has the device's, and then each hit's.
#[wasm_bindgen(js_name = countIdentify)]
pub fn count_identify(
    counts: Vec<JsValue>,
    hits: JsValue,
    among: usize,
    threshold: Option<f32>,
    now: f64,
) -> Result<JsValue, JsValue> {
    let hit = |Candidate { id, r#match, score, cosine }| Hit {
        id,
        comparison: Comparison { is_match: r#match, score, cosine },
    };
    let hits = serde_wasm_bindgen::from_value::<Vec<Candidate>>(hits)?.into_iter().map(hit).collect();
    let needed = or_default(threshold).map_err(Failure)?.among(among);
    Ok(counted(counts, |device, people| throttle::identify(device, people, hits, needed, now))?)
}
