//! Health, and metrics in Prometheus's text format. Neither names a person.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use ridgeprint_core::Damage;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Gallery, Json, Problem, Service, log};

/// The upper bounds of the histogram of durations.
const SECONDS: [f64; 8] = [0.001, 0.005, 0.02, 0.05, 0.2, 1.0, 5.0, f64::INFINITY];

pub(super) fn routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new().routes(routes!(health)).routes(routes!(metrics))
}

#[derive(Default)]
pub struct Metrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    /// By method and route, as labels.
    requests: BTreeMap<String, Requests>,
    verdicts: BTreeMap<(&'static str, bool), u64>,
    damage: HashSet<Damage>,
}

#[derive(Default)]
struct Requests {
    by_status: BTreeMap<u16, u64>,
    /// How many took no longer than each of [`SECONDS`].
    within: [u64; SECONDS.len()],
    seconds: f64,
}

impl Metrics {
    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count_verdict(&self, call: &'static str, is_match: bool) {
        *self.counts().verdicts.entry((call, is_match)).or_default() += 1;
    }

    /// Logs each fault once, however many searches pass over it.
    pub fn note_damage(&self, damage: Vec<Damage>) {
        for damage in damage.into_iter().filter(|damage| self.counts().damage.insert(damage.clone())) {
            log(format_args!("warning: {damage}; see `ridgeprint check`"));
        }
    }

    fn write(&self, text: &mut String) -> std::fmt::Result {
        let Counts { requests, verdicts, damage } = &*self.counts();
        writeln!(text, "# TYPE ridgeprint_requests_total counter")?;
        for (labels, requests) in requests {
            for (status, count) in &requests.by_status {
                writeln!(text, "ridgeprint_requests_total{{{labels},status=\"{status}\"}} {count}")?;
            }
        }
        writeln!(text, "# TYPE ridgeprint_request_seconds histogram")?;
        for (labels, Requests { within, seconds, .. }) in requests {
            for (bound, count) in SECONDS.iter().zip(within) {
                let bound = if bound.is_finite() { bound.to_string() } else { "+Inf".into() };
                writeln!(text, "ridgeprint_request_seconds_bucket{{{labels},le=\"{bound}\"}} {count}")?;
            }
            writeln!(text, "ridgeprint_request_seconds_sum{{{labels}}} {seconds}")?;
            writeln!(text, "ridgeprint_request_seconds_count{{{labels}}} {}", within[SECONDS.len() - 1])?;
        }
        writeln!(text, "# TYPE ridgeprint_verdicts_total counter")?;
        for ((call, is_match), count) in verdicts {
            writeln!(text, "ridgeprint_verdicts_total{{call=\"{call}\",match=\"{is_match}\"}} {count}")?;
        }
        writeln!(text, "# TYPE ridgeprint_damage_met gauge\nridgeprint_damage_met {}", damage.len())
    }
}

/// Counts every request, and keeps every reply out of caches.
pub(super) async fn record(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    // A client can make up any path or method, and must not make up labels.
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str);
    let is_usual = [Method::GET, Method::PUT, Method::POST, Method::DELETE].contains(request.method());
    let labels = format!(
        "method=\"{}\",route=\"{route}\"",
        if is_usual { request.method().as_str() } else { "other" }
    );
    let started = Instant::now();
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));

    let (seconds, mut counts) = (started.elapsed().as_secs_f64(), service.metrics.counts());
    let requests = counts.requests.entry(labels).or_default();
    *requests.by_status.entry(response.status().as_u16()).or_default() += 1;
    SECONDS
        .iter()
        .zip(&mut requests.within)
        .for_each(|(&bound, count)| *count += u64::from(seconds <= bound));
    requests.seconds += seconds;
    response
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// `ok`.
    status: &'static str,
}

/// Check that the gallery can be read
#[utoipa::path(get, path = "/health", security(()), responses(
    (status = 200, description = "It can", body = Health),
    (status = 503, description = "It cannot", body = Problem),
))]
async fn health(State(service): State<Arc<Service>>) -> Result<Json<Health>, Problem> {
    let work = |service: &Service| {
        let outcome = match &service.gallery {
            Gallery::File(..) => service.gallery.store().count().map(drop),
            Gallery::Database(_) => service.gallery.store().ids("", 1).map(drop),
        };
        // Anybody may ask, so the cause goes only to the log.
        outcome.map_err(|cause| {
            log(format_args!("error: {cause}"));
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, "storage-failed", "the gallery cannot be read")
        })?;
        Ok(Json(Health { status: "ok" }))
    };
    service.read(work).await
}

/// Get this copy's metrics
#[utoipa::path(get, path = "/metrics", responses(
    (status = 200, description = "In Prometheus's text format", body = String, content_type = "text/plain"),
    (status = "default", description = "A failure", body = Problem),
))]
async fn metrics(State(service): State<Arc<Service>>) -> Result<impl IntoResponse, Problem> {
    let work = |service: &Service| {
        // The other metrics matter most when the gallery cannot be counted.
        let people = |count| format!("# TYPE ridgeprint_people gauge\nridgeprint_people {count}\n");
        let mut text = service.gallery.store().count().map(people).unwrap_or_default();
        service.metrics.write(&mut text).map_err(|_| Problem::internal())?;
        Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text))
    };
    service.read(work).await
}
