//! Prints as requests carry them: any file's bytes, in base64.

use axum::http::StatusCode;
use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT};
use ridgeprint::{Dpi, ReadOptions, Template};

use super::{Problem, Service};

const MOST_SEARCHED_BY_RECORD: usize = 20_000;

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
    /// A search for a minutiae record reads everybody into memory, so a large gallery refuses one.
    pub(super) fn check_searchable<'a>(
        &self,
        probes: impl IntoIterator<Item = &'a Template>,
    ) -> Result<(), Problem> {
        if probes.into_iter().any(Template::is_record)
            && self.gallery.store().count()? > MOST_SEARCHED_BY_RECORD
        {
            let message = format!(
                "a minutiae record is searched for among at most {MOST_SEARCHED_BY_RECORD} people; give an image, verify one id, or enrol with allowDuplicate"
            );
            return Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "unsupported-format", message));
        }
        Ok(())
    }

    /// The service's way of reading prints, with a request's own `dpi` and `source`.
    pub(super) fn reading(&self, dpi: Option<f32>, source: Option<&str>) -> Result<ReadOptions, Problem> {
        let source = source.map(str::parse).transpose();
        let source = source.map_err(|_| Problem::invalid("the source must be contact, slap or photo"))?;
        let usual = self.settings.reading;
        Ok(ReadOptions { dpi: dpi.map(Dpi::new).transpose()?.or(usual.dpi), source: source.or(usual.source) })
    }
}
