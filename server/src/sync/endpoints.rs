//! The three requests of sync.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Collections;
use super::wire::{Address, Collection, Upload, framed, tag_of};
use crate::service::{Path, Problem, blocking};

type Hosted = Arc<dyn Collections>;

pub fn router(hosted: Hosted) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(read_commits, append_commit))
        .routes(routes!(read_records))
        .with_state(hosted)
}

fn named(name: String) -> Result<Collection, Problem> {
    Collection::new(name)
        .ok_or_else(|| Problem::invalid("name a collection with 1 to 64 lower-case letters, digits, - and _"))
}

/// Reads a collection's commits, from this number on.
#[utoipa::path(
    get,
    path = "/v1/sync/{collection}/commits/{number}",
    tag = "sync",
    params(("collection" = String, Path), ("number" = u32, Path)),
    responses((
        status = 200,
        description = "Frames: the tag of the commit before, which is empty if there is none, then each commit",
        content_type = "application/octet-stream",
    )),
)]
async fn read_commits(
    State(hosted): State<Hosted>,
    Path((name, number)): Path<(String, u32)>,
) -> Result<Vec<u8>, Problem> {
    let collection = named(name)?;
    let mut frames = blocking(move || hosted.commits(&collection, number.saturating_sub(1))).await?;
    match frames.first_mut().filter(|_| number > 0) {
        Some(before) => *before = tag_of(before),
        None => frames.insert(0, Vec::new()),
    }
    Ok(framed(frames))
}

/// Adds the next commit with its records, and erases those that it replaces.
#[utoipa::path(
    put,
    path = "/v1/sync/{collection}/commits/{number}",
    tag = "sync",
    params(("collection" = String, Path), ("number" = u32, Path)),
    request_body(
        description = "Frames: the commit, the addresses of the records to erase, then each record",
        content_type = "application/octet-stream",
    ),
    responses(
        (status = 204, description = "It is stored durably"),
        (status = 409, description = "That is not the next number, and nothing was stored"),
    ),
)]
async fn append_commit(
    State(hosted): State<Hosted>,
    Path((name, number)): Path<(String, u32)>,
    body: Bytes,
) -> Result<StatusCode, Problem> {
    let collection = named(name)?;
    let upload = Upload::parse(body)
        .filter(|upload| upload.replaced.iter().all(|address| address.commit < number))
        .ok_or_else(|| {
            Problem::invalid("the body is not a commit with its records; send it with vault.sync")
        })?;
    if blocking(move || hosted.append(&collection, number, &upload)).await? {
        return Ok(StatusCode::NO_CONTENT);
    }
    Err(Problem::new(
        StatusCode::CONFLICT,
        "out-of-turn",
        "that is not the next commit; read the others first",
    ))
}

/// Reads records.
#[utoipa::path(
    post,
    path = "/v1/sync/{collection}/records",
    tag = "sync",
    params(("collection" = String, Path)),
    request_body(description = "The records' addresses", content_type = "application/octet-stream"),
    responses((
        status = 200,
        description = "A frame for each of the first records, which is empty if the record was erased",
        content_type = "application/octet-stream",
    )),
)]
async fn read_records(
    State(hosted): State<Hosted>,
    Path(name): Path<String>,
    body: Bytes,
) -> Result<Vec<u8>, Problem> {
    let collection = named(name)?;
    let wanted = Address::all_in(&body)
        .ok_or_else(|| Problem::invalid("give up to 1,000 addresses of 8 bytes each"))?;
    Ok(framed(blocking(move || hosted.records(&collection, &wanted)).await?))
}
