//! Prints as requests carry them: any file's bytes, in base64.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT};
use ridgeprint::{Dpi, ReadOptions};

use super::{Problem, Service};

/// Takes either alphabet, the line breaks of the `base64` command, and a `data:` URL.
pub fn decode(text: &str) -> Result<Vec<u8>, Problem> {
    let text =
        text.strip_prefix("data:").and_then(|url| url.split_once(";base64,")).map_or(text, |(_, data)| data);
    let lenient = |_| {
        let bare: String = text.split_ascii_whitespace().collect();
        STANDARD_PAD_INDIFFERENT.decode(&bare).or_else(|_| URL_SAFE_PAD_INDIFFERENT.decode(&bare))
    };
    let bytes = STANDARD_PAD_INDIFFERENT.decode(text).or_else(lenient);
    bytes.map_err(|_| Problem::invalid("a print must be the base64 of a file's bytes"))
}

impl Service {
    /// The service's way of reading prints, with a request's own `dpi` and `source`.
    pub(super) fn reading(&self, dpi: Option<f32>, source: Option<&str>) -> Result<ReadOptions, Problem> {
        let source = source.map(str::parse).transpose();
        let source = source.map_err(|_| Problem::invalid("the source must be contact, slap or photo"))?;
        let usual = self.settings.reading;
        Ok(ReadOptions { dpi: dpi.map(Dpi::new).transpose()?.or(usual.dpi), source: source.or(usual.source) })
    }
}
