//! Accepting connections, and closing them cleanly. `axum::serve` has no limit on a request's headers' time.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

/// How long a connection may be idle, or take over a request's headers. It outlasts the usual proxy's 60 s.
const LONGEST_IDLE: Duration = Duration::from_secs(75);
/// How long requests under way have to finish. Supervisors usually kill a process after 10 s or more.
const LONGEST_SHUTDOWN: Duration = Duration::from_secs(8);

/// The address at the other end of a request's connection.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

pub async fn answer(listener: std::net::TcpListener, router: Router, ready: impl FnOnce()) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let (mut listener, connections) = (TcpListener::from_std(listener)?, GracefulShutdown::new());
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(LONGEST_IDLE);
    let mut stop = std::pin::pin!(stop_signal()?);
    ready();
    loop {
        let (stream, peer) = tokio::select! {
            accepted = axum::serve::Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        _ = stream.set_nodelay(true);
        let router = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(Peer(peer.ip()));
            router.call(request)
        });
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(stream), service)));
    }
    drop(listener);
    _ = tokio::time::timeout(LONGEST_SHUTDOWN, connections.shutdown()).await;
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
