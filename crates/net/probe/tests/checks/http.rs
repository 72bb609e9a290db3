use std::sync::atomic::{AtomicUsize, Ordering};

use net_model::Verdict::{Failed, Passed, Unknown, Unmet};
use net_text::catalogue;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::support::{HTTP, Node, assert_silent, assert_value, assert_verdict, poll};

pub(crate) async fn answer(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    reply: impl Fn(&str) -> String,
) {
    let mut request = String::new();
    while !request.ends_with("\r\n\r\n") {
        let Ok(byte) = stream.read_u8().await else {
            return;
        };
        request.push(byte.into());
    }
    // The client may stop reading at its limit.
    let _ = stream.write_all(reply(&request).as_bytes()).await;
    let _ = stream.flush().await;
}

/// Returns its URL.
async fn server(reply: impl Fn(&str) -> String + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            answer(stream, &reply).await;
        }
    });
    url
}

fn page(code: u16, body: &str) -> String {
    format!(
        "HTTP/1.1 {code} Words\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn redirect(location: &str) -> String {
    format!("HTTP/1.1 302 Found\r\nLocation: {location}\r\n\r\n")
}

#[tokio::test]
async fn statuses_from_400_are_unmet_and_the_reason_holds_no_query() {
    let url = server(|request| page(request[5..8].parse().unwrap(), "")).await;
    for code in [200, 304, 399] {
        assert_eq!(
            poll(HTTP, "", &format!("{url}/{code}")).await.verdict,
            Passed
        );
    }
    let measurement = poll(HTTP, "", &format!("{url}/400?token=hunter2")).await;
    assert_eq!(
        measurement.verdict,
        Unmet(catalogue::http_status(&url, "400 Bad Request"))
    );
    assert_value(&measurement, "code", 400);
}

#[tokio::test]
async fn a_redirect_to_a_refused_address_is_not_followed() {
    let refused = std::net::TcpListener::bind("127.0.0.9:0").unwrap();
    refused.set_nonblocking(true).unwrap();
    let location = format!("http://admin:hunter2@{}/", refused.local_addr().unwrap());
    let url = server(move |_| redirect(&location)).await;
    let measurement = Node {
        denied: Some("127.0.0.9"),
        ..Node::default()
    }
    .poll(HTTP, "", &url)
    .await;
    assert_verdict(&measurement, Unknown, "127.0.0.9 is refused");
    assert!(!format!("{measurement:?}").contains("hunter2"));
    assert!(refused.accept().is_err());
}

#[tokio::test]
async fn a_cookie_goes_back_to_its_own_site_and_path_within_one_poll() {
    let set = |location: &str| {
        let cookies = "Set-Cookie: seen=1; Path=/in\r\nSet-Cookie: gone=1; Max-Age=0";
        format!("HTTP/1.1 302 Found\r\nLocation: {location}\r\n{cookies}\r\n\r\n")
    };
    let cookieless = |request: &str| page(if request.contains("Cookie") { 500 } else { 200 }, "");
    let elsewhere = server(cookieless).await.replace("127.0.0.1", "localhost") + "/in";
    let url = server(move |request| match &request[4..7] {
        "/in" if request.contains("\r\nCookie: seen=1\r\n") => page(200, ""),
        "/in" => set("/in"),
        "/up" => set("/other"),
        "/go" => set(&elsewhere),
        _ => cookieless(request),
    });
    let url = url.await;
    for path in ["/in", "/up", "/go"] {
        assert_value(&poll(HTTP, "", &format!("{url}{path}")).await, "code", 200);
    }
}

#[tokio::test]
async fn a_broken_answer_is_a_failure_that_says_what_is_wrong() {
    for (reply, words) in [
        (redirect("/again"), "redirects more than 10 times"),
        (redirect("ftp://127.0.0.1/"), "not http or https"),
        (redirect("http://["), "malformed URL"),
        (
            "SSH-2.0-OpenSSH_9.2\r\n".to_owned(),
            "check the URL's scheme and port",
        ),
        (
            "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut".to_owned(),
            "no valid HTTP answer",
        ),
        (
            format!("HTTP/1.1 200 OK\r\nLong: {}\r\n\r\n", "x".repeat(1 << 20)),
            "no valid HTTP answer",
        ),
        (String::new(), "no valid HTTP answer"),
    ] {
        let url = server(move |_| reply.clone()).await;
        assert_verdict(&poll(HTTP, "", &url).await, Failed, words);
    }
}

#[tokio::test]
async fn an_appliances_sloppy_headers_are_put_up_with() {
    let url = server(|request| {
        assert!(request.contains("\r\nHost: 127.0.0.1:"), "{request}");
        let many = "X: a\n".repeat(120);
        format!("HTTP/1.0  200\nServer : old\nFolded: a\n b\nno colon\n{many}\nh   o")
    });
    let measurement = poll(HTTP, "", &url.await).await;
    assert_eq!(measurement.verdict, Passed);
    assert_value(&measurement, "bytes", 5);
}

#[tokio::test]
async fn a_server_that_accepts_and_says_nothing_times_out() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    assert_silent(HTTP, "", &url, "in 0.25 s").await;
}

#[tokio::test]
async fn a_body_is_read_up_to_4_mib_and_a_longer_one_has_no_hash() {
    const LIMIT: usize = 4 << 20;
    let exact = server(|_| page(200, &"x".repeat(LIMIT))).await;
    assert_eq!(poll(HTTP, "hash", &exact).await.verdict, Passed);

    let longer = server(|_| page(200, &"x".repeat(LIMIT + 1))).await;
    let measurement = poll(HTTP, "", &longer).await;
    assert_eq!(measurement.verdict, Passed);
    assert_value(&measurement, "bytes", LIMIT as i64);
    assert_verdict(&poll(HTTP, "hash", &longer).await, Unknown, "over 4 MiB");
}

#[tokio::test]
async fn a_page_that_changes_during_an_outage_is_unmet_once() {
    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let replies = [
        page(200, "abc"),
        page(200, "abc"),
        page(503, "busy"),
        String::new(),
        page(200, "new"),
        page(200, "new"),
    ];
    let served = AtomicUsize::new(0);
    let url = server(move |_| replies[served.fetch_add(1, Ordering::Relaxed)].clone()).await;
    let mut node = Node::default();
    let mut next = async || node.poll(HTTP, "hash", &url).await;

    assert_value(&next().await, "sha256", ABC);
    assert_eq!(next().await.verdict, Passed);
    assert_verdict(&next().await, Failed, "503");
    assert_verdict(&next().await, Failed, "no valid HTTP answer");
    let changed = next().await;
    assert_verdict(&changed, Unmet, "changed");
    assert_value(&changed, "last_sha256", ABC);
    let settled = next().await;
    assert_eq!(settled.verdict, Passed);
    assert_value(&settled, "first_sha256", ABC);
}

#[tokio::test]
async fn status_has_the_servers_own_words() {
    let url = server(|_| page(200, "")).await;
    assert_value(&poll(HTTP, "", &url).await, "status", "200 Words");
}
