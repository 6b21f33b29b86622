//! Enrolling, listing and removing people.

use std::sync::Arc;

use axum::extract::State;
use ridgeprint_core::{EnrolOptions, Enrolment, Error, Finger, FingerSummary, Summary, check_id};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Json, Path, Problem, Query, Service, log, prints};

const LONGEST_PAGE: usize = 1000;

pub(super) fn routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new()
        .routes(routes!(list))
        .routes(routes!(get, enroll, remove))
        .routes(routes!(remove_finger))
}

#[derive(Serialize, ToSchema)]
struct Person {
    id: String,
    fingers: Vec<EnrolledFinger>,
    /// Whether any of the fingers is due.
    due: bool,
    /// After enrolling a card: a line for each of its images that gave no template.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skipped: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct EnrolledFinger {
    name: String,
    /// How many impressions it has.
    touches: usize,
    /// That of the best of them, from 0 to 100.
    quality: u8,
    /// Whether it is known only from minutiae records so far.
    due: bool,
}

impl Service {
    fn summary(&self, id: String, person: &Enrolment) -> Person {
        let Summary { id, fingers, due } = Summary::of(id, person, self.engine.model());
        let finger =
            |FingerSummary { name, touches, quality, due }| EnrolledFinger { name, touches, quality, due };
        Person { id, fingers: fingers.into_iter().map(finger).collect(), due, skipped: Vec::new() }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Enrolling {
    /// 1 to 10 touches of one finger or hand, or one ten-print card. Each is the base64 of a file.
    prints: Vec<String>,
    /// The finger's name, `default` unless it is given or the print states it.
    finger: Option<String>,
    /// `false` refuses to take the place of a finger of that name.
    replace: Option<bool>,
    /// `true` enrols a finger that another person has.
    allow_duplicate: Option<bool>,
    /// The images' resolution, whatever their files say.
    dpi: Option<f32>,
    /// `contact`, `slap` or `photo`, whatever the content suggests.
    source: Option<String>,
}

/// Enrol a finger
///
/// The person is new, or keeps their fingers of other names. The change is durable when it is acknowledged.
#[utoipa::path(put, path = "/v1/people/{id}", params(("id" = String, Path)), request_body = Enrolling, responses(
    (status = 200, description = "The person as they now are", body = Person),
    (status = 409, description = "Another person has this finger, or this one has ten", body = Problem),
    (status = 422, description = "A print cannot be used", body = Problem),
    (status = "default", description = "Another failure", body = Problem),
))]
async fn enroll(
    State(service): State<Arc<Service>>,
    Path(id): Path<String>,
    Json(request): Json<Enrolling>,
) -> Result<Json<Person>, Problem> {
    check_id(&id)?;
    Finger::check_touch_count(request.prints.len())?;
    let work = move |service: &Service| {
        let (engine, reading) = (&service.engine, service.reading(request.dpi, request.source.as_deref())?);
        let mut skipped = Vec::new();
        let mut read = |text: &str| {
            let mut fingers = engine.read_fingers(&prints::decode(text)?, reading)?;
            skipped.append(&mut fingers.refused);
            Ok::<_, Problem>(fingers.enrolment()?)
        };
        let prints =
            request.prints.iter().enumerate().map(|(touch, text)| read(text).map_err(|no| no.about(touch)));
        let fingers = Enrolment::enrol(
            engine.comparer(),
            prints.collect::<Result<_, _>>()?,
            request.finger.as_deref(),
        )?;
        let options = EnrolOptions {
            replace: request.replace.unwrap_or(true),
            allow_duplicate: request.allow_duplicate.unwrap_or(false),
            threshold: service.settings.threshold,
        };
        service.check_searchable(fingers.impressions().filter(|_| !options.allow_duplicate))?;
        let person =
            ridgeprint_core::enrol(service.gallery.store(), engine.comparer(), &id, &fingers, options)?;
        service.failures.forget(&id);
        Ok(Json(Person { skipped, ..service.summary(id, &person) }))
    };
    service.write(work).await
}

/// Look up a person
#[utoipa::path(get, path = "/v1/people/{id}", params(("id" = String, Path)), responses(
    (status = 200, description = "Their fingers, with no template", body = Person),
    (status = "default", description = "A failure", body = Problem),
))]
async fn get(State(service): State<Arc<Service>>, Path(id): Path<String>) -> Result<Json<Person>, Problem> {
    service
        .read(move |service| {
            let person = ridgeprint_core::person(service.gallery.store(), &id)?;
            Ok(Json(service.summary(id, &person)))
        })
        .await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before.
    after: Option<String>,
    /// How many people to look at, from 1 to 1,000, which is the default.
    limit: Option<usize>,
    /// `true` leaves out those who are not due, so a page may be empty before the last.
    due: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct Page {
    people: Vec<Person>,
    /// What gives the next page, as `after`. The last page has none.
    next: Option<String>,
}

/// List people
#[utoipa::path(get, path = "/v1/people", params(Paging), responses(
    (status = 200, description = "A page of people", body = Page),
    (status = "default", description = "A failure", body = Problem),
))]
async fn list(
    State(service): State<Arc<Service>>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page>, Problem> {
    let limit = paging.limit.unwrap_or(LONGEST_PAGE);
    if !(1..=LONGEST_PAGE).contains(&limit) {
        return Err(Problem::invalid(format!("the limit must be from 1 to {LONGEST_PAGE}")));
    }
    let work = move |service: &Service| {
        let (store, mut people) = (service.gallery.store(), Vec::new());
        let ids = store.ids(paging.after.as_deref().unwrap_or(""), limit)?;
        for ids in ids.chunks(100) {
            let mut stored = store.get(&ids.iter().map(String::as_str).collect::<Vec<_>>())?;
            for (id, person) in ids.iter().filter_map(|id| stored.remove_entry(id)) {
                match person {
                    Ok(person) => people.push(service.summary(id, &person)),
                    Err(damage) => log(format_args!("warning: {damage}; see `ridgeprint check`")),
                }
            }
        }
        people.retain(|person| person.due || paging.due != Some(true));
        Ok(Json(Page { people, next: ids.get(limit - 1).cloned() }))
    };
    service.read(work).await
}

#[derive(Serialize, ToSchema)]
struct Removal {
    /// Whether there was anything to remove.
    removed: bool,
}

/// Remove a person
#[utoipa::path(delete, path = "/v1/people/{id}", params(("id" = String, Path)), responses(
    (status = 200, description = "The person is not enrolled now", body = Removal),
    (status = "default", description = "A failure", body = Problem),
))]
async fn remove(
    State(service): State<Arc<Service>>,
    Path(id): Path<String>,
) -> Result<Json<Removal>, Problem> {
    let work = move |service: &Service| {
        let removed = !service.gallery.store().remove(&[&id])?.is_empty();
        service.failures.forget(&id);
        Ok(Json(Removal { removed }))
    };
    service.write(work).await
}

/// Remove one finger
///
/// A person goes with their last finger.
#[utoipa::path(
    delete,
    path = "/v1/people/{id}/fingers/{finger}",
    params(("id" = String, Path), ("finger" = String, Path)),
    responses(
        (status = 200, description = "The finger is not enrolled now", body = Removal),
        (status = "default", description = "A failure", body = Problem),
    )
)]
async fn remove_finger(
    State(service): State<Arc<Service>>,
    Path((id, finger)): Path<(String, String)>,
) -> Result<Json<Removal>, Problem> {
    let work = move |service: &Service| match ridgeprint_core::remove_finger(
        service.gallery.store(),
        &id,
        &finger,
    ) {
        Err(Error::UnknownId(_) | Error::UnknownFinger(_)) => Ok(Json(Removal { removed: false })),
        result => {
            if result?.is_none() {
                service.failures.forget(&id);
            }
            Ok(Json(Removal { removed: true }))
        }
    };
    service.write(work).await
}
