//! `ridgeprint serve`.

use std::net::TcpListener;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use ridgeprint::ReadOptions;
use ridgeprint_server::service::{Role, Settings, Tokens, serve};

use super::Options;
use super::recogniser::Recogniser;
use crate::store::Place;

/// 96 bits, if they are random and in base64.
const SHORTEST_SAFE_TOKEN: usize = 16;

#[derive(Args)]
#[command(
    after_help = "The token is read from RIDGEPRINT_TOKEN. RIDGEPRINT_KIOSK_TOKEN may give one that only \
    verifies and identifies, RIDGEPRINT_SYNC_TOKEN one that only syncs vaults, and RIDGEPRINT_METRICS_TOKEN one \
    that only reads the metrics. Each may hold several, with commas between them."
)]
pub struct Serve {
    /// A gallery file or a postgresql:// URL. The gallery is created if need be
    gallery: PathBuf,
    /// The port to listen on; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The address to listen on. Anywhere but on loopback, put a proxy with TLS in front
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
    /// Let pages of this origin, such as https://kiosk.example, call the service. It may be repeated
    #[arg(long, value_name = "ORIGIN", value_parser = origin)]
    allow_origin: Vec<String>,
    /// Take a client's address from the end of X-Forwarded-For, which your proxy must set
    #[arg(long)]
    behind_proxy: bool,
    /// Requests a second from one address [default: 20000 with the main token, 200 with another]
    #[arg(long, value_name = "N")]
    rate: Option<NonZero<u32>>,
    /// Do not slow down repeated failures
    #[arg(long)]
    no_throttle: bool,
}

/// As a browser writes it, since it is compared as text.
fn origin(text: &str) -> Result<String> {
    let origin = text.strip_suffix('/').unwrap_or(text).to_ascii_lowercase();
    let (scheme, host) = origin.split_once("://").unwrap_or_default();
    let is_valid =
        !host.is_empty() && host.bytes().all(|byte| byte.is_ascii_graphic() && !b"/*?#@,".contains(&byte));
    ensure!(is_valid, "give one origin in full and with no path, such as https://kiosk.example");
    let usual_port = if scheme == "https" { ":443" } else { ":80" };
    Ok(origin.strip_suffix(usual_port).unwrap_or(&origin).to_owned())
}

fn tokens() -> Result<Tokens> {
    let mut tokens = Tokens::default();
    for (role, variable) in Role::VARIABLES {
        let value = std::env::var_os(variable).unwrap_or_default().to_string_lossy().into_owned();
        let given: Vec<&str> = value.split(',').map(str::trim).filter(|token| !token.is_empty()).collect();
        ensure!(
            role != Role::Main || !given.is_empty(),
            "set {variable} to the token that callers must show, such as one from `openssl rand -hex 32`"
        );
        for token in given {
            let is_sendable = token.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ');
            ensure!(is_sendable, "{variable} must be printable ASCII, since it goes in a header");
            ensure!(tokens.insert(token, role), "{variable} repeats another token; give each its own");
            if token.len() < SHORTEST_SAFE_TOKEN {
                eprintln!(
                    "warning: {variable} is short enough to guess; use one from `openssl rand -hex 32`"
                );
            }
        }
    }
    Ok(tokens)
}

impl Serve {
    pub fn run(self, options: &Options) -> Result<()> {
        let (tokens, Self { host, port, .. }) = (tokens()?, &self);
        let listener = TcpListener::bind((host.as_str(), *port))
            .with_context(|| format!("port {port} of {host} cannot be listened on"))?;
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() && !self.behind_proxy {
            eprintln!(
                "warning: tokens and prints cross the network unencrypted, unless a proxy with TLS is in front"
            );
        }
        let gallery = Place::parse(&self.gallery)?.open_to_serve(&options.model()?)?;
        let engine = Recogniser::for_store(gallery.store(), options)?.engine;
        let settings = Settings {
            tokens,
            origins: self.allow_origin,
            is_behind_proxy: self.behind_proxy,
            rate: self.rate,
            throttle: !self.no_throttle,
            threshold: options.threshold,
            reading: ReadOptions { dpi: options.dpi, source: options.source },
        };
        let url = format!("http://{address}");
        let ready =
            || _ = options.print(&serde_json::json!({ "url": url }), || format!("listening on {url}"));
        serve(listener, gallery, engine, settings, ready).map_err(|error| anyhow!(error))
    }
}
