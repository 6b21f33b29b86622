//! Bounds on a request's size and time, and on the memory of all requests together.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::Semaphore;

use super::{Problem, Service};

pub const MAX_BODY_BYTES: usize = 32 << 20;
const LONGEST_REQUEST: Duration = Duration::from_secs(60);
const LONGEST_DISCARDING: Duration = Duration::from_secs(2);
/// Bodies of up to this size, as of a template or a reader's image, never wait for room.
const SMALL_BODY_BYTES: usize = 256 << 10;
const ROOM_BYTES: usize = 8 * MAX_BODY_BYTES;

/// The bytes that large bodies may take up at once.
pub struct Room(Semaphore);

impl Default for Room {
    fn default() -> Self {
        Self(Semaphore::new(ROOM_BYTES))
    }
}

pub fn too_large() -> Problem {
    let message =
        format!("a request may have {} MiB; send fewer prints, or smaller ones", MAX_BODY_BYTES >> 20);
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "request-too-large", message)
}

/// Throws away the rest of `request` for a moment. A client that is still sending it would otherwise see
/// a broken connection in place of the `problem`.
pub fn refuse(request: Request, problem: Problem) -> Problem {
    let mut body = request.into_body();
    tokio::spawn(tokio::time::timeout(LONGEST_DISCARDING, async move {
        while let Some(Ok(_)) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {}
    }));
    problem
}

pub(super) async fn enforce(
    State(service): State<Arc<Service>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let size = request.body().size_hint().upper().unwrap_or(MAX_BODY_BYTES as u64);
    if size > MAX_BODY_BYTES as u64 {
        return Err(refuse(request, too_large()));
    }
    let answer = async {
        let _room =
            service.room.0.acquire_many(if size > SMALL_BODY_BYTES as u64 { size as u32 } else { 0 }).await;
        next.run(request).await
    };
    tokio::time::timeout(LONGEST_REQUEST, answer).await.map_err(|_| {
        let message =
            "the request took too long, and a change that it asked for may yet be made; send it again";
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, "timed-out", message)
    })
}
