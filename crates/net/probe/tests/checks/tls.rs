use std::sync::Arc;
use std::time::{Duration, SystemTime};

use net_model::Verdict::{Passed, Unmet};
use rcgen::{CertificateParams, KeyPair};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::{ServerConfig, crypto};

use crate::support::{HTTP, TLS, assert_silent, assert_value, assert_verdict, poll};

/// Serves a page that ends without TLS's closing alert. Returns its port.
async fn server(expiry: SystemTime) -> String {
    let key = KeyPair::generate().unwrap();
    let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    params.not_after = expiry.into();
    let chain = vec![params.self_signed(&key).unwrap().der().clone()];
    #[allow(deprecated, reason = "it is the provider that the client uses")]
    let config = ServerConfig::builder_with_provider(crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()))
        .unwrap();
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            if let Ok(stream) = acceptor.accept(stream).await {
                crate::http::answer(stream, |_| "HTTP/1.0 200 OK\r\n\r\nhello".to_owned()).await;
            }
        }
    });
    port.to_string()
}

const HOUR: Duration = Duration::from_hours(1);
const DAY: Duration = Duration::from_hours(24);

#[tokio::test]
async fn expire_is_unmet_under_thirty_whole_days() {
    let now = SystemTime::now();
    let enough = poll(TLS, "expire", &server(now + 30 * DAY + HOUR).await).await;
    assert_eq!(enough.verdict, Passed);
    assert_value(&enough, "days_left", 30);
    assert_value(&enough, "valid", false);

    let short = poll(TLS, "expire", &server(now + 30 * DAY - HOUR).await).await;
    assert_verdict(&short, Unmet, "expires in 29 days");

    let expired = poll(TLS, "expire", &server(now - HOUR).await).await;
    assert_verdict(&expired, Unmet, "expired on");
    assert_value(&expired, "days_left", -1);
}

#[tokio::test]
async fn a_certificate_that_never_expires_passes() {
    let end_of_9999 = SystemTime::UNIX_EPOCH + Duration::from_secs(253_402_300_799);
    assert_eq!(
        poll(TLS, "expire", &server(end_of_9999).await)
            .await
            .verdict,
        Passed
    );
}

#[tokio::test]
async fn a_page_may_end_without_the_closing_alert() {
    let url = format!("https://127.0.0.1:{}", server(SystemTime::now()).await);
    let measurement = poll(HTTP, "", &url).await;
    assert_eq!(measurement.verdict, Passed);
    assert_value(&measurement, "bytes", 5);
}

#[tokio::test]
async fn a_port_that_never_shakes_hands_times_out() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    assert_silent(TLS, "version", &port, "no TLS answer").await;
}
