//! A failed request, as JSON with the library's code and message.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use ridgeprint_core::{Error, PhotoAdvice};
use serde::Serialize;
use utoipa::ToSchema;

/// Why a request failed.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    /// The kind of failure, which keeps its meaning from release to release.
    code: &'static str,
    /// What to do about it.
    message: String,
    /// With `duplicate-finger`: who has that finger.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    /// The index of the print to capture again.
    #[serde(skip_serializing_if = "Option::is_none")]
    touch: Option<usize>,
    /// For a photo that was refused: what to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    reason: Option<PhotoAdvice>,
    /// With status 429: how long until the next attempt is allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_ms: Option<u32>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            code,
            message: message.into(),
            id: None,
            touch: None,
            reason: None,
            retry_after_ms: None,
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid-argument", message)
    }

    pub fn internal() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "the service failed on this request")
    }

    pub fn retry_after(self, milliseconds: u32) -> Self {
        Self { retry_after_ms: Some(milliseconds), ..self }
    }

    /// The same, about one of several prints.
    pub fn about(self, touch: usize) -> Self {
        Self { message: format!("touch {}: {}", touch + 1, self.message), touch: Some(touch), ..self }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.code() {
            "invalid-argument" | "invalid-id" | "invalid-dpi" | "invalid-threshold" => {
                StatusCode::BAD_REQUEST
            }
            "unknown-id" | "unknown-finger" => StatusCode::NOT_FOUND,
            "duplicate-id" | "duplicate-finger" | "too-many-fingers" => StatusCode::CONFLICT,
            "image-too-large" => StatusCode::PAYLOAD_TOO_LARGE,
            "throttled" => StatusCode::TOO_MANY_REQUESTS,
            "storage-failed" => StatusCode::SERVICE_UNAVAILABLE,
            "invalid-gallery" | "invalid-model" | "device-failed" => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        let problem = Self { touch: error.touch(), ..Self::new(status, error.code(), error.to_string()) };
        match error {
            Error::DuplicateFinger { id } => Self { id: Some(id), ..problem },
            Error::UnusablePhoto(advice) => Self { reason: Some(advice), ..problem },
            Error::Throttled { retry_after_ms } => problem.retry_after(retry_after_ms),
            _ => problem,
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        // Only a fault of the service's own is logged. Other messages may quote the request.
        if self.status.is_server_error() {
            super::log(format_args!("error: {}", self.message));
        }
        let wait = self.retry_after_ms.map(|ms| [(header::RETRY_AFTER, ms.div_ceil(1000))]);
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status, wait, challenge, axum::Json(self)).into_response()
    }
}
