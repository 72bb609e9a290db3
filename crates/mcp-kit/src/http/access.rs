//! Who may send a request: the peer's address and user, the `Host` and `Origin` headers, and the token.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::path::Path;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use ipnet::IpNet;
use subtle::ConstantTimeEq;

use super::Refusal;
use crate::{AccessSettings, ServeError};

pub(super) struct Access {
    token: Option<Token>,
    allow_from: Vec<IpNet>,
    allow_hosts: Vec<String>,
}

/// Whether the user behind a connection is served, which is decided once, when it is accepted.
#[derive(Clone)]
pub(super) struct UserCheck(pub(super) Result<(), Refusal>);

/// It has neither `Debug` nor `Display`, so it cannot reach a log.
struct Token(String);

impl AccessSettings {
    /// Whether only the user who started the server, and root, are served.
    pub fn is_for_own_user(&self) -> bool {
        self.token_file.is_none() && !self.no_auth
    }

    /// Refuses an address that nobody could reach, or that other machines could without a token.
    pub fn check_bind(&self, address: SocketAddr) -> Result<(), ServeError> {
        check_unicast(address)?;
        if self.is_for_own_user() && !address.ip().to_canonical().is_loopback() {
            return Err(ServeError::Unprotected(address));
        }
        Ok(())
    }
}

/// Refuses a broadcast or multicast address as one to listen on.
pub fn check_unicast(address: SocketAddr) -> Result<(), ServeError> {
    if is_for_many(address.ip().to_canonical()) {
        return Err(ServeError::NotUnicast(address));
    }
    Ok(())
}

/// Linux lets a TCP socket listen on a broadcast or multicast address, though nothing can connect to it.
fn is_for_many(address: IpAddr) -> bool {
    let IpAddr::V4(v4) = address else {
        return address.is_multicast();
    };
    // Only the kernel knows the broadcast addresses of its subnets. It lets a UDP socket choose one
    // as its peer only with `SO_BROADCAST`, and choosing a peer sends nothing.
    let may_choose = |broadcast| {
        let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
        socket.set_broadcast(broadcast)?;
        socket.connect((v4, 9))
    };
    v4.is_broadcast()
        || v4.is_multicast()
        || !v4.is_unspecified() && may_choose(false).is_err() && may_choose(true).is_ok()
}

impl Access {
    pub(super) fn new(settings: &AccessSettings, address: SocketAddr) -> Result<Self, ServeError> {
        let token = settings
            .token_file
            .as_deref()
            .map(Token::read)
            .transpose()?;
        settings.check_bind(address)?;
        Ok(Self {
            token,
            allow_from: settings.allow_from.clone(),
            allow_hosts: settings.allow_hosts.clone(),
        })
    }

    /// The checks that come before the token.
    pub(super) fn admit(&self, peer: SocketAddr, headers: &HeaderMap) -> Result<(), Refusal> {
        self.check_peer(peer.ip())
            .and_then(|()| self.check_host_and_origin(headers))
            .map_err(|reason| (StatusCode::FORBIDDEN, reason))
    }

    /// It removes the header, so that nothing behind this layer can log it.
    pub(super) fn take_authorization(&self, headers: &mut HeaderMap) -> bool {
        let presented = headers.remove(AUTHORIZATION);
        (self.token.as_ref())
            .is_none_or(|token| presented.is_some_and(|header| token.is_in(&header)))
    }

    pub(super) fn is_token(&self, given: &[u8]) -> bool {
        self.token.as_ref().is_some_and(|token| token.is(given))
    }

    fn check_peer(&self, peer: IpAddr) -> Result<(), String> {
        // A socket bound to `::` shows IPv4 peers as mapped addresses.
        let peer = peer.to_canonical();
        if self.allow_from.is_empty()
            || self
                .allow_from
                .iter()
                .any(|network| network.contains(&peer))
        {
            return Ok(());
        }
        Err(format!(
            "{peer} is not in the server's --allow-from networks\n"
        ))
    }

    /// A web page can point a name of its own at this address (DNS rebinding), or post to it from
    /// elsewhere. It can forge neither of these headers.
    fn check_host_and_origin(&self, headers: &HeaderMap) -> Result<(), String> {
        let mut hosts = headers.get_all(HOST).iter();
        let host = hosts
            .next()
            .filter(|_| hosts.next().is_none())
            .and_then(|host| Authority::try_from(host.as_bytes()).ok())
            .filter(|host| self.answers_to(host))
            .ok_or("the Host header must be an IP address, localhost, or a name given to the server's --allow-host\n")?;
        if headers
            .get_all(ORIGIN)
            .iter()
            .all(|origin| is_same_origin(origin, &host))
        {
            return Ok(());
        }
        Err("the Origin header must match the Host header; reach the server by the page's own name, \
             and give that name to its --allow-host\n"
            .to_owned())
    }

    fn answers_to(&self, host: &Authority) -> bool {
        let name = host.host();
        let is_address = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        let mut names = self
            .allow_hosts
            .iter()
            .map(String::as_str)
            .chain(["localhost"]);
        !host.as_str().contains('@')
            && (is_address || names.any(|allowed| allowed.eq_ignore_ascii_case(name)))
    }
}

fn is_same_origin(origin: &HeaderValue, host: &Authority) -> bool {
    let Ok(origin) = Uri::try_from(origin.as_bytes()) else {
        return false;
    };
    // The scheme is not compared, since a proxy in front may end TLS.
    let default_port = match origin.scheme_str() {
        Some("http") => 80,
        Some("https") => 443,
        _ => return false,
    };
    origin
        .host()
        .is_some_and(|name| name.eq_ignore_ascii_case(host.host()))
        && origin.port_u16().unwrap_or(default_port) == host.port_u16().unwrap_or(default_port)
}

impl Token {
    fn read(path: &Path) -> Result<Self, ServeError> {
        let unusable = |problem: String| ServeError::file("--token-file", path, problem);
        let text = std::fs::read_to_string(path).map_err(|error| unusable(error.to_string()))?;
        let token = text.trim_start_matches('\u{feff}').trim();
        if token.is_empty() || token.contains(char::is_control) {
            return Err(unusable("it must hold the token, on one line".to_owned()));
        }
        Ok(Self(token.to_owned()))
    }

    fn is_in(&self, header: &HeaderValue) -> bool {
        const SCHEME: &[u8] = b"Bearer ";
        let whole = header.as_bytes();
        let after_scheme = match whole.split_at_checked(SCHEME.len()) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case(SCHEME) => {
                token.trim_ascii_start()
            }
            _ => whole,
        };
        self.is(after_scheme)
    }

    fn is(&self, given: &[u8]) -> bool {
        given.ct_eq(self.0.as_bytes()).into()
    }
}

pub(super) fn protect(routes: Router, access: Access) -> Router {
    routes.layer(middleware::from_fn_with_state(Arc::new(access), guard))
}

async fn guard(
    State(access): State<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Extension(UserCheck(user)): Extension<UserCheck>,
    mut request: Request,
    next: Next,
) -> Response {
    if let Err(refusal) = access.admit(peer, request.headers()).and(user) {
        return refusal.into_response();
    }
    if !access.take_authorization(request.headers_mut()) {
        return token_wanted();
    }
    next.run(request).await
}

pub(super) fn token_wanted() -> Response {
    let reason = "send the token of the server's --token-file, as `Authorization: Bearer TOKEN`\n";
    (
        StatusCode::UNAUTHORIZED,
        [(WWW_AUTHENTICATE, "Bearer")],
        reason,
    )
        .into_response()
}
