use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::http::HeaderMap;
use mcp_kit::{AccessSettings, HttpTransports, Listener};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto};

use crate::support::http::{Request, Response, any_port, get, listen, listen_with, post};
use crate::support::{Fixture, assert_mentions, ping};

fn file(directory: &TempDir, name: &str, text: &str) -> Option<PathBuf> {
    let path = directory.path().join(name);
    std::fs::write(&path, text).unwrap();
    Some(path)
}

fn every_route() -> [Request; 4] {
    [
        post("/mcp", ping(1)),
        get("/sse"),
        post("/message?sessionId=0", ping(1)),
        get("/other"),
    ]
}

async fn check_admitted(listener: &Listener, prepare: impl Fn(Request) -> Request) {
    for (request, status) in every_route().into_iter().zip([200, 200, 404, 404]) {
        assert_eq!(
            prepare(request).send(listener.address()).await.status,
            status
        );
    }
}

async fn check_refused(
    listener: &Listener,
    prepare: impl Fn(Request) -> Request,
    status: u16,
    flag: &str,
) {
    for request in every_route() {
        let response = prepare(request).send(listener.address()).await;
        assert_eq!(response.status, status);
        assert_mentions(&response.text().await, &[flag]);
    }
}

async fn start_error(address: &str, access: &AccessSettings) -> String {
    let server = Fixture::new().server;
    let started = server
        .listen(address.parse().unwrap(), HttpTransports::All, access)
        .await;
    let error = started.unwrap_err();
    format!("{error} {error:?}")
}

#[tokio::test]
async fn a_bind_beyond_loopback_needs_a_token_or_no_auth() {
    // No machine has this address, so passing the rule shows as a failed bind and opens no port.
    const ELSEWHERE: &str = "192.0.2.1:0";
    for address in [ELSEWHERE, "0.0.0.0:0", "[::]:0"] {
        assert_mentions(
            &start_error(address, &AccessSettings::default()).await,
            &["--token-file", "--no-auth"],
        );
    }
    let directory = TempDir::new().unwrap();
    for access in [
        AccessSettings {
            no_auth: true,
            ..AccessSettings::default()
        },
        AccessSettings {
            token_file: file(&directory, "token", "s3cret"),
            ..AccessSettings::default()
        },
    ] {
        assert_mentions(
            &start_error(ELSEWHERE, &access).await,
            &["cannot listen on 192.0.2.1"],
        );
    }
}

#[tokio::test]
async fn host_must_be_an_address_localhost_or_an_allowed_name() {
    let access = AccessSettings {
        allow_hosts: vec!["mcp.example".into()],
        ..AccessSettings::default()
    };
    let listener = listen_with(&Fixture::new().server, &access).await;
    for host in [
        "localhost:1",
        "LOCALHOST",
        "127.0.0.1",
        "192.0.2.1:80",
        "[::1]:80",
        "MCP.example:8089",
    ] {
        check_admitted(&listener, |request| request.header("Host", host)).await;
    }
    for host in [
        "evil.example",
        "localhost.evil.example",
        "127.0.0.1.evil.example",
        "a.mcp.example",
        "a@localhost",
        "",
    ] {
        check_refused(
            &listener,
            |request| request.header("Host", host),
            403,
            "--allow-host",
        )
        .await;
    }
    check_refused(
        &listener,
        |request| request.without("Host"),
        403,
        "--allow-host",
    )
    .await;
}

#[tokio::test]
async fn an_origin_must_match_the_host() {
    let listener = listen(&Fixture::new().server).await;
    let from = |host, origin| {
        move |request: Request| request.header("Host", host).header("Origin", origin)
    };
    for (host, origin) in [
        ("localhost:8089", "http://localhost:8089"),
        ("[::1]:8089", "http://[::1]:8089"),
        ("localhost", "https://localhost"),
        ("localhost:80", "http://LOCALHOST"),
    ] {
        check_admitted(&listener, from(host, origin)).await;
    }
    for origin in [
        "http://evil.example:8089",
        "http://localhost:3000",
        "http://localhost",
        "http://192.0.2.1:8089",
        "null",
        "",
    ] {
        check_refused(
            &listener,
            from("localhost:8089", origin),
            403,
            "--allow-host",
        )
        .await;
    }
}

#[tokio::test]
async fn the_token_passes_with_or_without_bearer_and_only_whole() {
    let directory = TempDir::new().unwrap();
    let access = AccessSettings {
        token_file: file(&directory, "token", "s3cret\r\n"),
        ..AccessSettings::default()
    };
    let listener = listen_with(&Fixture::new().server, &access).await;
    for header in ["Bearer s3cret", "bearer  s3cret", "s3cret"] {
        check_admitted(&listener, |request| request.header("Authorization", header)).await;
    }
    for header in [
        "",
        "Bearer ",
        "s3cre",
        "s3crets",
        "Bearer xs3cret",
        "Basic s3cret",
        "S3CRET",
    ] {
        check_refused(
            &listener,
            |request| request.header("Authorization", header),
            401,
            "--token-file",
        )
        .await;
    }
    let response = get("/sse").send(listener.address()).await;
    assert_mentions(&response.head, &["401", "www-authenticate: bearer"]);
    assert!(!format!("{} {access:?} {listener:?}", response.text().await).contains("s3cret"));
}

#[tokio::test]
async fn a_missing_empty_or_multiline_token_file_stops_the_start() {
    let directory = TempDir::new().unwrap();
    for token_file in [
        Some(directory.path().join("missing")),
        file(&directory, "empty", " \n"),
        file(&directory, "two", "s3cret\ns3cret"),
    ] {
        let path = token_file.clone().unwrap();
        let error = start_error(
            "127.0.0.1:0",
            &AccessSettings {
                token_file,
                ..AccessSettings::default()
            },
        )
        .await;
        assert_mentions(&error, &["--token-file", path.to_str().unwrap()]);
        assert!(!error.contains("s3cret"));
    }
}

#[tokio::test]
async fn allow_from_judges_the_socket_and_not_forwarding_headers() {
    let server = Fixture::new().server;
    let allowing = |network: &str| AccessSettings {
        allow_from: vec![network.parse().unwrap()],
        ..AccessSettings::default()
    };
    let forwarded = |request: Request| {
        request
            .header("X-Forwarded-For", "192.0.2.1")
            .header("X-Real-IP", "192.0.2.1")
            .header("Forwarded", "for=192.0.2.1")
    };
    check_admitted(
        &listen_with(&server, &allowing("127.0.0.0/8")).await,
        forwarded,
    )
    .await;
    check_refused(
        &listen_with(&server, &allowing("192.0.2.0/24")).await,
        forwarded,
        403,
        "--allow-from",
    )
    .await;
}

#[tokio::test]
async fn other_routes_get_the_same_checks_and_never_see_the_token() {
    let directory = TempDir::new().unwrap();
    let access = AccessSettings {
        token_file: file(&directory, "token", "s3cret"),
        ..AccessSettings::default()
    };
    let show_headers = axum::routing::get(async |headers: HeaderMap| format!("{headers:?}"));
    let listener = Listener::start(any_port(), &access, Router::new().route("/", show_headers))
        .await
        .unwrap();
    assert_eq!(get("/").send(listener.address()).await.status, 401);
    let shown = get("/")
        .header("Authorization", "s3cret")
        .send(listener.address())
        .await
        .text()
        .await;
    assert!(
        shown.contains("localhost") && !shown.contains("s3cret"),
        "{shown}"
    );
}

#[tokio::test]
async fn with_a_certificate_it_speaks_tls_and_nothing_else() {
    let directory = TempDir::new().unwrap();
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let access = AccessSettings {
        tls_cert: file(&directory, "cert.pem", &identity.cert.pem()),
        tls_key: file(&directory, "key.pem", &identity.signing_key.serialize_pem()),
        ..AccessSettings::default()
    };
    let listener = listen_with(&Fixture::new().server, &access).await;
    assert!(listener.url().starts_with("https://127.0.0.1:"));
    let _stalled_handshake = TcpStream::connect(listener.address()).await.unwrap();

    let mut reply = Vec::new();
    // The server may reset the connection, which is as good as its TLS alert.
    let _ = post("/mcp", ping(1))
        .start(listener.address())
        .await
        .read_to_end(&mut reply)
        .await;
    assert!(!reply.starts_with(b"HTTP"));

    let mut roots = RootCertStore::empty();
    roots.add(identity.cert.der().clone()).unwrap();
    #[allow(deprecated, reason = "it is the provider that the server uses")]
    let provider = Arc::new(crypto::ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    let socket = TcpStream::connect(listener.address()).await.unwrap();
    let connecting =
        TlsConnector::from(Arc::new(config)).connect("localhost".try_into().unwrap(), socket);
    let mut stream = connecting.await.unwrap();
    post("/mcp", ping(1)).write(&mut stream).await;
    assert_eq!(Response::read(stream).await.json().await["id"], 1);
}

#[tokio::test]
async fn an_unusable_certificate_or_key_stops_the_start() {
    let directory = TempDir::new().unwrap();
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let cert = file(&directory, "cert.pem", &identity.cert.pem());
    let key = file(&directory, "key.pem", &identity.signing_key.serialize_pem());
    let other_key = file(
        &directory,
        "other.pem",
        &rcgen::KeyPair::generate().unwrap().serialize_pem(),
    );
    let junk = file(&directory, "junk.pem", "-----BEGIN s3cret\n");
    let missing = Some(directory.path().join("missing.pem"));
    for (tls_cert, tls_key, problem) in [
        (&missing, &key, "missing.pem"),
        (&key, &key, "no certificate"),
        (&cert, &junk, "no unencrypted private key"),
        (&cert, &other_key, "does not go with"),
        (&cert, &None, "together"),
        (&None, &key, "together"),
    ] {
        let access = AccessSettings {
            tls_cert: tls_cert.clone(),
            tls_key: tls_key.clone(),
            ..AccessSettings::default()
        };
        let error = start_error("127.0.0.1:0", &access).await;
        assert_mentions(&error, &["--tls-", problem]);
        assert!(!error.contains("s3cret"));
    }
}
