//! The HTTP client, for models and MCP servers alike.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Client, Response};
use url::{Host, Url};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 5;
const ERROR_BYTES: usize = 16 << 10;

pub(crate) fn parse_url(text: &str) -> Result<Url> {
    let example = "give an http or https URL, such as http://127.0.0.1:8089/mcp";
    let url = Url::parse(text).ok().context(example)?;
    ensure!(["http", "https"].contains(&url.scheme()), example);
    Ok(url)
}

/// A client for `url`'s origin, which sends `headers` with every request.
pub(crate) fn client(url: &Url, headers: HeaderMap) -> Result<Client> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far lighter to build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only if this was done already.
    provider.install_default().ok();
    let origin = url.origin();
    let redirects = Policy::custom(move |attempt| {
        // The headers hold secrets, which are for one origin.
        if attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    let mut builder = Client::builder()
        .user_agent(concat!("mcp-ask/", env!("CARGO_PKG_VERSION")))
        .default_headers(headers)
        .redirect(redirects)
        .connect_timeout(CONNECT_TIME);
    if is_this_machine(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Plain HTTP has to work on a machine that has no CA certificates.
        builder = builder.tls_certs_only([]);
    }
    builder.build().context("cannot set up HTTP")
}

fn is_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        None => false,
    }
}

pub(crate) fn secret_header(value: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::from_str(value).context("it cannot be sent in an HTTP header")?;
    value.set_sensitive(true);
    Ok(value)
}

/// Without the password and the query, which may be secret.
pub(crate) fn shown(url: &Url) -> String {
    let path = url.path().trim_end_matches('/');
    format!("{}{path}", url.origin().ascii_serialization())
}

/// The innermost cause. The outer ones say "error sending request", and repeat the URL.
pub(crate) fn cause(mut error: &(dyn std::error::Error + 'static)) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

/// The start of a failed response's body.
pub(crate) async fn error_body(mut response: Response) -> String {
    let mut body = Vec::new();
    while body.len() < ERROR_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend(chunk);
    }
    String::from_utf8_lossy(&body).into_owned()
}

/// The start of a text from a peer, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(300) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
