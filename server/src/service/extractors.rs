//! axum's extractors, with refusals that are [`Problem`]s.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Problem, limits};

/// The longest explanation, since one may quote a whole print that came in the wrong place.
const MOST_QUOTED: usize = 200;

/// A body, whatever its `Content-Type` says: no browser sends a token on another site's behalf.
#[derive(Clone)]
pub struct Json<T>(pub T);

pub struct Path<T>(pub T);

pub struct Query<T>(pub T);

fn refusal(cause: impl std::fmt::Display) -> Problem {
    Problem::invalid(format!("the request cannot be read: {:.MOST_QUOTED$}", cause.to_string()))
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let body = Bytes::from_request(request, state).await.map_err(|cause| match cause.status() {
            StatusCode::PAYLOAD_TOO_LARGE => limits::too_large(),
            _ => refusal(cause),
        })?;
        serde_json::from_slice(&body).map(Self).map_err(refusal)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        axum::extract::Path::from_request_parts(parts, state).await.map(|path| Self(path.0)).map_err(refusal)
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        axum::extract::Query::try_from_uri(&parts.uri).map(|query| Self(query.0)).map_err(refusal)
    }
}
