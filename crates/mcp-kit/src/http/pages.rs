//! What browsers need beyond the access check: a sign-in, and a guard against other sites' requests.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{
    ACCEPT, CACHE_CONTROL, CONTENT_SECURITY_POLICY, COOKIE, REFERER, SET_COOKIE, WWW_AUTHENTICATE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Extension, Router};

use super::access::{self, Access, UserCheck};
use super::sessions::{self, Sessions};
use super::{Refusal, body};

const SIGN_IN: &str = "/sign-in";
const SIGN_OUT: &str = "/sign-out";
const MAX_FORM_BYTES: usize = 64 << 10;
const SIGN_IN_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
    form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

/// Routes for browsers. A post to `/sign-out` ends the browser's session.
pub struct Pages {
    pub routes: Router,
    /// HTML that loads nothing, with a form that posts `token` to `/sign-in`. It is given the
    /// request's headers, and whether a wrong token was just sent.
    pub sign_in_page: fn(&HeaderMap, bool) -> String,
    /// Paths that can be read without the token.
    pub open_paths: &'static [&'static str],
    /// Further paths that every user of the machine can read while there is no token.
    pub local_paths: &'static [&'static str],
}

struct Gate {
    access: Access,
    sessions: Mutex<Sessions>,
    /// With the port in it, since browsers share cookies between the ports of a host.
    cookie_name: String,
    is_tls: bool,
    sign_in_page: fn(&HeaderMap, bool) -> String,
    open_paths: &'static [&'static str],
    local_paths: &'static [&'static str],
}

pub(super) fn protect(pages: Pages, access: Access, port: u16, is_tls: bool) -> Router {
    let gate = Gate {
        access,
        sessions: Mutex::default(),
        cookie_name: format!("session-{port}"),
        is_tls,
        sign_in_page: pages.sign_in_page,
        open_paths: pages.open_paths,
        local_paths: pages.local_paths,
    };
    pages
        .routes
        .layer(middleware::from_fn_with_state(Arc::new(gate), guard))
}

async fn guard(
    State(gate): State<Arc<Gate>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Extension(UserCheck(user)): Extension<UserCheck>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let (mut head, body) = request.into_parts();
    gate.access.admit(peer, &head.headers)?;
    let only_reads = matches!(head.method, Method::GET | Method::HEAD);
    if !only_reads {
        check_site(&head.headers)?;
    }
    let is_known =
        gate.access.take_authorization(&mut head.headers) || gate.has_session(&head.headers);
    let (headers, path) = (&head.headers, head.uri.path());
    let is_open = only_reads && gate.open_paths.contains(&path);
    let is_for_any_user = is_open || only_reads && gate.local_paths.contains(&path);
    if !is_for_any_user {
        user?;
    }
    Ok(match (&head.method, path) {
        (&Method::POST, SIGN_IN) => {
            let form = body::read_at_most(MAX_FORM_BYTES, body).await?;
            gate.sign_in(peer, headers, &form)
        }
        (&Method::POST, SIGN_OUT) => gate.sign_out(headers),
        (_, SIGN_IN) if is_known => Redirect::to("/").into_response(),
        _ if is_known || is_open => {
            let form = body::read_at_most(MAX_FORM_BYTES, body).await?;
            next.run(Request::from_parts(head, Body::from(form))).await
        }
        _ if wants_html(headers) => gate.ask_for_token(headers, false),
        _ => access::token_wanted(),
    })
}

/// A browser's write has this header or `Origin`, which is checked on every request. A client that
/// sends neither is no browser, so no other site can be behind it.
fn check_site(headers: &HeaderMap) -> Result<(), Refusal> {
    let mut sites = headers.get_all("sec-fetch-site").iter();
    if sites.all(|site| site == "same-origin" || site == "none") {
        return Ok(());
    }
    let reason = "a change must come from this server's own pages, not from another site\n";
    Err((StatusCode::FORBIDDEN, reason.to_owned()))
}

fn wants_html(headers: &HeaderMap) -> bool {
    let accepted = headers.get(ACCEPT).and_then(|types| types.to_str().ok());
    accepted.is_some_and(|types| types.contains("text/html"))
}

/// The path of the page on which the sign-in form was shown.
fn wanted_page(headers: &HeaderMap) -> Option<String> {
    let page = Uri::try_from(headers.get(REFERER)?.as_bytes()).ok()?;
    let path = page.path_and_query()?.as_str();
    // A browser takes `//name` and `/\name` for another host.
    let is_here = !path.strip_prefix('/')?.starts_with(['/', '\\']);
    (is_here && path.is_ascii()).then(|| path.to_owned())
}

impl Gate {
    fn sessions(&self) -> MutexGuard<'_, Sessions> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// As bytes, since another program on this host may have set a cookie that is not ASCII.
    fn presented<'a>(&'a self, headers: &'a HeaderMap) -> Option<&'a [u8]> {
        let lines = headers.get_all(COOKIE).iter();
        let mut cookies = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        cookies.find_map(|cookie| {
            let rest = cookie
                .trim_ascii()
                .strip_prefix(self.cookie_name.as_bytes())?;
            rest.strip_prefix(b"=")
        })
    }

    fn has_session(&self, headers: &HeaderMap) -> bool {
        (self.presented(headers))
            .is_some_and(|secret| self.sessions().is_open(secret, Instant::now()))
    }

    fn cookie(&self, secret: &str, lifetime: Duration) -> String {
        let (name, seconds) = (&self.cookie_name, lifetime.as_secs());
        let secure = if self.is_tls { "; Secure" } else { "" };
        format!("{name}={secret}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}")
    }

    fn sign_in(&self, peer: SocketAddr, headers: &HeaderMap, form: &[u8]) -> Response {
        let token = form_urlencoded::parse(form).find(|(name, _)| name == "token");
        if !token.is_some_and(|(_, token)| self.access.is_token(token.trim().as_bytes())) {
            tracing::warn!(
                "{} tried to sign in with a wrong token",
                peer.ip().to_canonical()
            );
            return self.ask_for_token(headers, true);
        }
        let cookie = self.cookie(&self.sessions().open(Instant::now()), sessions::LIFETIME);
        let page = wanted_page(headers);
        (
            [(SET_COOKIE, cookie)],
            Redirect::to(page.as_deref().unwrap_or("/")),
        )
            .into_response()
    }

    fn sign_out(&self, headers: &HeaderMap) -> Response {
        if let Some(secret) = self.presented(headers) {
            self.sessions().close(secret);
        }
        (
            [(SET_COOKIE, self.cookie("", Duration::ZERO))],
            Redirect::to("/"),
        )
            .into_response()
    }

    fn ask_for_token(&self, headers: &HeaderMap, was_wrong: bool) -> Response {
        let page = Html((self.sign_in_page)(headers, was_wrong));
        let headers = [
            (WWW_AUTHENTICATE, "Bearer"),
            (CONTENT_SECURITY_POLICY, SIGN_IN_POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (CACHE_CONTROL, "no-store"),
        ];
        (StatusCode::UNAUTHORIZED, headers, page).into_response()
    }
}
