//! Who is calling, what their token allows, and how often they may call.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::listener::Peer;
use super::{Problem, Service, limits};

const PUBLIC_PATHS: [&str; 2] = ["/health", "/openapi.json"];

/// What a token is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Everything.
    Main,
    /// Verifying and identifying, at the service's own threshold.
    Kiosk,
    /// Syncing vaults.
    Sync,
    /// Reading the metrics.
    Metrics,
}

impl Role {
    /// Every role, with the environment variable that holds its tokens.
    pub const VARIABLES: [(Self, &str); 4] = [
        (Self::Main, "RIDGEPRINT_TOKEN"),
        (Self::Kiosk, "RIDGEPRINT_KIOSK_TOKEN"),
        (Self::Sync, "RIDGEPRINT_SYNC_TOKEN"),
        (Self::Metrics, "RIDGEPRINT_METRICS_TOKEN"),
    ];

    fn may_use(self, route: &str) -> bool {
        match self {
            Self::Main => true,
            Self::Kiosk => ["/v1/people/{id}/verify", "/v1/identify", "/v1/model"].contains(&route),
            Self::Sync => route.starts_with("/v1/sync/"),
            Self::Metrics => route == "/metrics",
        }
    }
}

/// The tokens that a service accepts. Their hashes are compared, so that timing shows not even a length.
#[derive(Default)]
pub struct Tokens(Vec<([u8; 32], Role)>);

impl Tokens {
    /// Adds `token`, unless it is there already.
    pub fn insert(&mut self, token: &str, role: Role) -> bool {
        let is_new = self.find(token).is_none();
        self.0.extend(is_new.then(|| (Sha256::digest(token).into(), role)));
        is_new
    }

    /// The token's place among them, and its role.
    fn find(&self, token: &str) -> Option<(usize, Role)> {
        let hash = Sha256::digest(token);
        self.0.iter().position(|(known, _)| known.ct_eq(&hash).into()).map(|place| (place, self.0[place].1))
    }
}

/// The sender of a request with a valid token.
#[derive(Clone, Copy)]
pub struct Caller {
    pub role: Role,
    /// The token's place among the service's.
    pub token: usize,
    pub address: IpAddr,
}

/// A token bucket for each address and role, which holds a second's worth of requests.
#[derive(Default)]
pub struct Rates(Mutex<Buckets>);

#[derive(Default)]
struct Buckets {
    /// How much of each is used, from 0 to 1, and as of when.
    used: HashMap<(IpAddr, Option<Role>), (f64, Instant)>,
    /// The number of buckets at which the idle ones are dropped.
    sweep_at: usize,
}

impl Rates {
    /// Requests a second from one address: with the main token, with another, and with none.
    fn default_for(role: Option<Role>) -> u32 {
        match role {
            Some(Role::Main) => 20_000,
            Some(_) => 200,
            None => 100,
        }
    }

    fn admit(&self, client: (IpAddr, Option<Role>), rate: u32) -> Result<(), Problem> {
        let Buckets { used, sweep_at } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if used.len() >= *sweep_at {
            used.retain(|_, (_, at)| at.elapsed().as_secs() < 1);
            *sweep_at = 2 * used.len() + 1024;
        }
        let (level, at) = used.entry(client).or_insert((0.0, Instant::now()));
        let wanted = (*level - at.elapsed().as_secs_f64()).max(0.0) + f64::from(rate).recip();
        if wanted > 1.0 + f64::EPSILON.sqrt() {
            let message = format!("this client may make {rate} requests a second; slow down");
            return Err(
                Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate-limited", message).retry_after(1000)
            );
        }
        (*level, *at) = (wanted, Instant::now());
        Ok(())
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// The client can write anything before the address that the proxy appends.
fn forwarded(headers: &HeaderMap) -> Option<IpAddr> {
    headers
        .get_all("x-forwarded-for")
        .iter()
        .next_back()?
        .to_str()
        .ok()?
        .rsplit(',')
        .next()?
        .trim()
        .parse()
        .ok()
}

/// One IPv6 client has a whole /64 to choose from.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// `None` on a path that anybody may ask for.
fn caller(service: &Service, request: &Request) -> Result<Option<Caller>, Problem> {
    let route = request.extensions().get::<MatchedPath>().map(MatchedPath::as_str);
    if route.is_some_and(|route| PUBLIC_PATHS.contains(&route)) {
        return Ok(None);
    }
    let (settings, headers) = (&service.settings, request.headers());
    let Peer(peer) = *request.extensions().get().ok_or_else(Problem::internal)?;
    let address = network(forwarded(headers).filter(|_| settings.is_behind_proxy).unwrap_or(peer));
    let found = bearer(headers).and_then(|token| settings.tokens.find(token));
    let role = found.map(|(_, role)| role);
    let rate = settings.rate.filter(|_| role.is_some()).map_or(Rates::default_for(role), u32::from);
    service.rates.admit((address, role), rate)?;
    let Some((token, role)) = found else {
        let message = "give a valid token, as `Authorization: Bearer TOKEN`";
        return Err(Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", message));
    };
    if route.is_some_and(|route| !role.may_use(route)) {
        return Err(forbidden("this token does not allow that request"));
    }
    Ok(Some(Caller { role, token, address }))
}

pub(super) async fn admit(
    State(service): State<Arc<Service>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    match caller(&service, &request) {
        Ok(Some(caller)) => _ = request.extensions_mut().insert(caller),
        Ok(None) => {}
        Err(problem) => return Err(limits::refuse(request, problem)),
    }
    Ok(next.run(request).await)
}

pub fn forbidden(message: &str) -> Problem {
    Problem::new(StatusCode::FORBIDDEN, "forbidden", message)
}
