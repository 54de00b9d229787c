//! The HTTP side of `listen`: who may send a problem, and how large it may be.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use http_body_util::{BodyExt, Limited};
use hyper::body::{Body, Incoming};
use hyper::header::{CONTENT_TYPE, HOST, HeaderMap, ORIGIN};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::sync::mpsc::{self, UnboundedSender};

use super::folder::{self, Received};
use crate::files::text::MAX_TEXT_BYTES;
use crate::problem::cph::{Batch, Saved};

/// The extension sends to all of these. The last two are those of popular editors, and are left to them if possible.
const PORTS: [u16; 7] = [10043, 10042, 6174, 4244, 1327, 10045, 27121];
const PATIENCE: Duration = Duration::from_secs(30);

/// What came of one request, and the contest that it belongs to.
type Outcome = (Result<Received>, Option<Batch>);

pub struct Listener(TcpListener);

impl Listener {
    /// Only programs on this machine can reach it.
    pub fn bind(port: Option<u16>) -> Result<Self> {
        let ports = port.as_ref().map_or(&PORTS[..], std::slice::from_ref);
        let addresses: Vec<_> = ports.iter().map(|&port| (Ipv4Addr::LOCALHOST, port).into()).collect();
        let listener = TcpListener::bind(&addresses[..]).with_context(|| match port {
            Some(port) => format!("cannot listen on port {port}"),
            None => "cannot listen on any of the usual ports; add one to the extension, and name it with --port".into(),
        })?;
        listener.set_nonblocking(true)?;
        Ok(Self(listener))
    }

    pub fn port(&self) -> io::Result<u16> {
        self.0.local_addr().map(|address| address.port())
    }

    /// Tells of each request, after it has been answered. With `once`, returns when a whole contest has come.
    pub fn serve(self, once: bool, mut tell: impl FnMut(Result<Received>)) -> Result<()> {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let (listener, (sender, mut outcomes)) =
                (tokio::net::TcpListener::from_std(self.0)?, mpsc::unbounded_channel());
            let accepting = tokio::spawn(async move {
                loop {
                    let (stream, _) = listener.accept().await?;
                    tokio::spawn(tokio::time::timeout(PATIENCE, converse(stream, sender.clone())));
                }
            });
            let mut counts = HashMap::new();
            while let Some((received, batch)) = outcomes.recv().await {
                let is_complete = batch.map_or(received.is_ok(), |Batch { id, size }| {
                    *counts.entry(id).and_modify(|count| *count += 1).or_insert(1) >= size
                });
                tell(received);
                if once && is_complete {
                    return Ok(());
                }
            }
            accepting.await?
        })
    }
}

async fn converse(stream: TcpStream, outcomes: UnboundedSender<Outcome>) {
    let (sender, mut answered) = mpsc::unbounded_channel();
    let service = service_fn(|request| async {
        let (status, outcome) = match read(request).await {
            Ok(mut problem) => match (folder::write(&problem), problem.batch.take()) {
                saved @ (Ok(_), _) => (StatusCode::OK, saved),
                refused => (StatusCode::UNPROCESSABLE_ENTITY, refused),
            },
            Err((status, why)) => (status, (Err(anyhow!(why)), None)),
        };
        let _ = sender.send(outcome);
        let mut response = Response::new(String::new());
        *response.status_mut() = status;
        Ok::<_, Infallible>(response)
    });
    // A connection that breaks has lost only its answer.
    let _ = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service).await;
    let _ = answered.try_recv().map(|outcome| outcomes.send(outcome));
}

/// A browser names the page that sends a request. A page that calls this machine by a name of its own shows in `Host`.
fn is_from_web_page(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_extension =
        |origin: &str| origin.split_once("://").is_some_and(|(scheme, _)| scheme.ends_with("-extension"));
    let is_local = |host: &str| ["localhost", "127.0.0.1"].contains(&host.split(':').next().unwrap_or_default());
    // No page can send this type without asking first, and that question is refused.
    let is_json = |kind: &str| kind.starts_with("application/json");
    !(text(ORIGIN).is_none_or(is_extension)
        && text(HOST).is_some_and(is_local)
        && text(CONTENT_TYPE).is_some_and(is_json))
}

async fn read(request: Request<Incoming>) -> Result<Saved, (StatusCode, String)> {
    if request.method() != Method::POST || is_from_web_page(request.headers()) {
        return Err((
            StatusCode::FORBIDDEN,
            "it may come from a web page; only an extension's POST of JSON is taken".into(),
        ));
    }
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, format!("it is larger than {} MiB", MAX_TEXT_BYTES >> 20));
    if request.body().size_hint().lower() > MAX_TEXT_BYTES {
        return Err(too_large());
    }
    let body =
        Limited::new(request.into_body(), MAX_TEXT_BYTES as usize).collect().await.map_err(|error| match error
            .downcast::<hyper::Error>(
        ) {
            Ok(error) => (StatusCode::BAD_REQUEST, format!("it did not arrive whole: {error}")),
            Err(_) => too_large(),
        })?;
    serde_json::from_slice(&body.to_bytes())
        .map_err(|error| (StatusCode::BAD_REQUEST, format!("it is no problem: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_extensions_and_local_programs_may_send() {
        for (origin, host, kind, is_refused) in [
            ("", "localhost:10043", "application/json", false),
            ("chrome-extension://abc", "localhost:10043", "application/json", false),
            ("moz-extension://abc", "127.0.0.1:1327", "application/json; charset=utf-8", false),
            ("https://example.org", "localhost:10043", "application/json", true),
            ("http://a-extension://", "localhost:10043", "application/json", true),
            ("null", "localhost:10043", "application/json", true),
            ("", "localhost.example.org:10043", "application/json", true),
            ("", "localhost:10043", "text/plain", true),
        ] {
            let stated = [(ORIGIN, origin), (HOST, host), (CONTENT_TYPE, kind)].into_iter();
            let headers =
                stated.filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name, value.parse().unwrap()));
            assert_eq!(is_from_web_page(&headers.collect()), is_refused, "{origin} {host} {kind}");
        }
    }
}
