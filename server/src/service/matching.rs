//! Verifying and identifying.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use ridgeprint_core::{
    Comparison, Enrolment, Found, Hit, Template, Threshold, check_id, person, renew, renewal, search,
    throttle,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::access::{Caller, forbidden};
use super::failures::{Subject, now};
use super::{Json, Path, Problem, Role, Service, log, prints};

const DEFAULT_TOP: usize = 10;
const MAX_TOP: usize = 100;

pub(super) fn routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new().routes(routes!(verify)).routes(routes!(identify)).routes(routes!(model))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Attempt {
    /// The base64 of an image, a photo, a template, a minutiae record or a container of one finger.
    print: String,
    /// The image's resolution, whatever its file says.
    dpi: Option<f32>,
    /// `contact`, `slap` or `photo`, whatever the content suggests.
    source: Option<String>,
    /// The score that counts as a match. Only the main token may lower the service's own.
    threshold: Option<f32>,
    /// In identifying: how many candidates to give at most, from 1 to 100. The default is 10.
    top: Option<usize>,
    /// In identifying for several readers with the main token: which of them a failure slows down.
    device: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Verdict {
    /// Whether the score is enough.
    #[serde(rename = "match")]
    is_match: bool,
    /// −10·log₁₀ of the share of impostors who would score as high.
    score: f32,
    /// The cosine of the two embeddings.
    cosine: f32,
}

impl From<Comparison> for Verdict {
    fn from(Comparison { is_match, score, cosine }: Comparison) -> Self {
        Self { is_match, score, cosine }
    }
}

#[derive(Serialize, ToSchema)]
struct Candidate {
    id: String,
    #[serde(flatten)]
    verdict: Verdict,
}

impl Service {
    fn threshold(&self, attempt: &Attempt, caller: Caller) -> Result<Threshold, Problem> {
        let own = self.settings.threshold;
        let asked = attempt.threshold.map_or(Ok(own), Threshold::new)?;
        if asked.score() < own.score() && caller.role != Role::Main {
            return Err(forbidden("only the main token may lower the threshold"));
        }
        Ok(asked)
    }

    fn probe(&self, attempt: &Attempt) -> Result<Template, Problem> {
        let reading = self.reading(attempt.dpi, attempt.source.as_deref())?;
        Ok(self.engine.read(&prints::decode(&attempt.print)?, reading)?)
    }

    /// A verdict stands even if its touch cannot be stored.
    fn renew(&self, id: &str, person: &Enrolment, touch: &Template) {
        if let Err(error) = renew(self.gallery.store(), self.engine.comparer(), (id, person), touch) {
            log(format_args!("warning: an entry could not be upgraded: {error}"));
        }
    }
}

/// Verify a person
///
/// Any of their fingers will do.
#[utoipa::path(post, path = "/v1/people/{id}/verify", params(("id" = String, Path)), request_body = Attempt, responses(
    (status = 200, description = "The verdict, which may be no match", body = Verdict),
    (status = 404, description = "Nobody has this id", body = Problem),
    (status = 422, description = "The print cannot be used", body = Problem),
    (status = 429, description = "Too many attempts have failed", body = Problem),
    (status = "default", description = "Another failure", body = Problem),
))]
async fn verify(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
    Json(attempt): Json<Attempt>,
) -> Result<Json<Verdict>, Problem> {
    let threshold = service.threshold(&attempt, caller)?;
    let work = move |service: &Service| {
        let (person, probe) = (person(service.gallery.store(), &id)?, service.probe(&attempt)?);
        let verdict = person.verify(service.engine.comparer(), &probe, threshold)?;
        if service.settings.throttle {
            let count = |counts: &mut [_]| throttle::verify(&mut counts[0], verdict.is_match, now());
            service.failures.change(&[Subject::person(&id)], count)?;
        }
        service.metrics.count_verdict("verify", verdict.is_match);
        if renewal::is_confident(verdict.score, threshold, 1) {
            service.renew(&id, &person, &probe);
        }
        Ok(Json(verdict.into()))
    };
    service.read(work).await
}

/// Identify a print
///
/// The closest people are listed even for a stranger, so check `match`. It allows for the gallery's size.
#[utoipa::path(post, path = "/v1/identify", request_body = Attempt, responses(
    (status = 200, description = "The candidates, the best first", body = [Candidate]),
    (status = 422, description = "The print cannot be used", body = Problem),
    (status = 429, description = "Too many attempts have failed", body = Problem),
    (status = "default", description = "Another failure", body = Problem),
))]
async fn identify(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Json(attempt): Json<Attempt>,
) -> Result<Json<Vec<Candidate>>, Problem> {
    let (threshold, top) = (service.threshold(&attempt, caller)?, attempt.top.unwrap_or(DEFAULT_TOP));
    if !(1..=MAX_TOP).contains(&top) {
        return Err(Problem::invalid(format!("top must be from 1 to {MAX_TOP}")));
    }
    let device = match &attempt.device {
        Some(_) if caller.role != Role::Main => {
            return Err(forbidden("only the main token may name a device"));
        }
        Some(name) => check_id(name).map(|()| Subject::device(format_args!("named {name}")))?,
        None => Subject::device(format_args!("{} {}", caller.token, caller.address)),
    };
    let work = move |service: &Service| {
        let (store, probe) = (service.gallery.store(), service.probe(&attempt)?);
        service.check_searchable([&probe])?;
        let Found { mut hits, among, damage } =
            search(store, service.engine.comparer(), &probe, top, threshold)?;
        service.metrics.note_damage(damage);
        if service.settings.throttle {
            let people = hits.iter().map(|hit| Subject::person(&hit.id));
            hits = service.failures.change(
                &[device].into_iter().chain(people).collect::<Vec<_>>(),
                |counts| {
                    let (device, people) = counts.split_at_mut(1);
                    throttle::identify(&mut device[0], people, hits, threshold.among(among), now())
                },
            )?;
        }
        let found = hits.first().filter(|best| best.comparison.is_match);
        service.metrics.count_verdict("identify", found.is_some());
        if let Some(Hit { id, comparison }) = found
            && renewal::is_confident(comparison.score, threshold, among)
            && let Ok(person) = person(store, id)
        {
            service.renew(id, &person, &probe);
        }
        Ok(Json(
            hits.into_iter()
                .map(|Hit { id, comparison }| Candidate { id, verdict: comparison.into() })
                .collect(),
        ))
    };
    service.read(work).await
}

/// Get the gallery's model
///
/// A client that sends templates must extract them with this.
#[utoipa::path(get, path = "/v1/model", responses(
    (status = 200, description = "The model's file", content_type = "application/octet-stream"),
    (status = "default", description = "A failure", body = Problem),
))]
async fn model(State(service): State<Arc<Service>>) -> Result<Vec<u8>, Problem> {
    service.read(|service| Ok(service.gallery.store().model_file()?)).await
}
