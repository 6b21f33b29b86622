//! The HTTP service. `docs/server.md` describes it.
//!
//! A request passes the metrics, CORS, the token and rate check and the limits, in that order.
//! Handlers then work on blocking threads, a few at a time.

mod access;
mod extractors;
mod failures;
mod limits;
mod listener;
mod matching;
mod monitoring;
mod people;
mod prints;
mod problem;

use std::io;
use std::net::TcpListener;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use ridgeprint::Engine;
use ridgeprint_core::{Disk, GalleryFile, Threshold, WritableStore};
use tokio::sync::Semaphore;
use tower_http::cors::CorsLayer;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Info, OpenApi};
use utoipa_axum::router::OpenApiRouter;

use crate::postgres::{Database, PostgresGallery, SESSIONS};
pub use access::{Role, Tokens};
pub(crate) use extractors::{Json, Path, Query};
use failures::FailureCounts;
pub(crate) use problem::Problem;

/// The gallery that a service answers for.
pub enum Gallery {
    /// Opened with [`Disk::sharing`], from this path.
    File(Box<GalleryFile<Disk>>, PathBuf),
    /// Any number of services may share it.
    Database(Box<PostgresGallery>),
}

impl Gallery {
    /// Either, as a store.
    pub fn store(&self) -> &(dyn WritableStore + Sync) {
        match self {
            Self::File(file, _) => &**file,
            Self::Database(tables) => &**tables,
        }
    }
}

/// Where the gallery is, for what is kept beside it.
pub(crate) enum Backend {
    File(PathBuf),
    Database(Database),
}

/// How a service decides, and whom it answers.
pub struct Settings {
    /// What callers must show.
    pub tokens: Tokens,
    /// The origins whose pages may call it, such as `https://kiosk.example`.
    pub origins: Vec<String>,
    /// Whether a client's address is the last one in `X-Forwarded-For`.
    pub is_behind_proxy: bool,
    /// The requests a second that one address may make with one token, in place of each token's default.
    pub rate: Option<NonZero<u32>>,
    /// Whether repeated failures are slowed down.
    pub throttle: bool,
    /// The score that counts as a match.
    pub threshold: Threshold,
    /// How prints are read, unless a request says otherwise.
    pub reading: ridgeprint::ReadOptions,
}

/// What the handlers share.
struct Service {
    gallery: Gallery,
    /// Runs the gallery's own model.
    engine: Engine,
    settings: Settings,
    failures: FailureCounts,
    metrics: monitoring::Metrics,
    rates: access::Rates,
    room: limits::Room,
    readers: Arc<Semaphore>,
    /// Apart from the readers, so that changes that wait for the disk keep no verification waiting.
    writers: Arc<Semaphore>,
}

impl Service {
    async fn read<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        in_turn(self.readers.clone(), move || work(&self)).await
    }

    async fn write<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        in_turn(self.writers.clone(), move || work(&self)).await
    }
}

/// Runs `work` on a thread that may block. It finishes even if the client has gone.
pub(crate) async fn blocking<T: Send + 'static, E: Into<Problem> + Send + 'static>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Problem::internal())?.map_err(Into::into)
}

/// The same once one of `turns` is free, which bounds the memory and the sessions in use.
async fn in_turn<T: Send + 'static>(
    turns: Arc<Semaphore>,
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let turn = turns.acquire_owned().await.map_err(|_| Problem::internal())?;
    blocking(move || {
        let _turn = turn;
        work()
    })
    .await
}

/// One line on standard error. It must hold no print, template or token.
fn log(line: impl std::fmt::Display) {
    _ = io::Write::write_all(&mut io::stderr(), format!("{line}\n").as_bytes());
}

/// Answers on `listener` until SIGINT or SIGTERM, and then finishes the requests under way. It calls
/// `ready` once it answers. `engine` must run the gallery's model.
pub fn serve(
    listener: TcpListener,
    gallery: Gallery,
    engine: Engine,
    settings: Settings,
    ready: impl FnOnce(),
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let backend = match &gallery {
        Gallery::File(_, path) => Backend::File(path.clone()),
        Gallery::Database(tables) => {
            tables.keep_index().map(|()| Backend::Database(tables.database().clone()))?
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let readers = if matches!(backend, Backend::File(_)) { 2 * cores } else { SESSIONS };
    let service = Arc::new(Service {
        gallery,
        engine,
        settings,
        failures: FailureCounts::beside(&backend),
        metrics: Default::default(),
        rates: Default::default(),
        room: Default::default(),
        readers: Semaphore::new(readers).into(),
        writers: Semaphore::new(SESSIONS).into(),
    });
    // A database's sessions must not be closed inside the runtime, so this router outlives it.
    let router = router(&service, &backend)?;
    std::thread::spawn(move || look_after(&service));
    let runtime = tokio::runtime::Runtime::new()?;
    runtime.block_on(listener::answer(listener, router.clone(), ready))?;
    // Work whose client has gone was never acknowledged, and is safe to cut off.
    runtime.shutdown_timeout(Duration::from_secs(1));
    Ok(())
}

/// The work that no request waits for. Each part is safe to cut off, and is tried again if it fails.
fn look_after(service: &Service) {
    for round in 1u64.. {
        std::thread::sleep(Duration::from_secs(2));
        let is_time_to_sweep = round.is_multiple_of(300);
        if let Gallery::Database(tables) = &service.gallery {
            _ = tables.keep_index();
            _ = is_time_to_sweep.then(|| tables.sweep_index());
        }
        _ = is_time_to_sweep.then(|| service.failures.forget_old());
    }
}

fn router(
    service: &Arc<Service>,
    backend: &Backend,
) -> Result<Router, Box<dyn std::error::Error + Send + Sync>> {
    let own = people::routes().merge(matching::routes()).merge(monitoring::routes());
    let (routes, description) = OpenApiRouter::new()
        .merge(own.with_state(service.clone()))
        .merge(crate::sync::routes(backend)?)
        .split_for_parts();
    let origins = service.settings.origins.iter().map(|origin| HeaderValue::from_str(origin));
    let cors = CorsLayer::new()
        .allow_origin(origins.collect::<Result<Vec<_>, _>>()?)
        .allow_methods([Method::GET, Method::PUT, Method::POST, Method::DELETE])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
        .expose_headers([header::RETRY_AFTER])
        .max_age(Duration::from_secs(600));
    Ok(routes
        .route("/openapi.json", get(Json(completed(description))))
        .fallback(Problem::new(
            StatusCode::NOT_FOUND,
            "not-found",
            "there is no such path; see /openapi.json",
        ))
        .method_not_allowed_fallback(Problem::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "not-found",
            "this path does not take that method; see /openapi.json",
        ))
        .layer(DefaultBodyLimit::max(limits::MAX_BODY_BYTES))
        .layer(from_fn_with_state(service.clone(), limits::enforce))
        .layer(from_fn_with_state(service.clone(), access::admit))
        .layer(cors)
        .layer(from_fn_with_state(service.clone(), monitoring::record)))
}

fn completed(mut description: OpenApi) -> OpenApi {
    description.info = Info::new("Ridgeprint", env!("CARGO_PKG_VERSION"));
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);
    description.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
    description
}
