use std::io::{self, ErrorKind};

use net_sim::Device;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const SERVER: &str = r#"
name = "server"
tcp = [{ name = "ssh", banner = "hello" }, { name = "smtp", down = true }]
http = [{ name = "web", status = 503, body = "満杯" }]
"#;

async fn exchange(device: &Device, service: &str, request: &str) -> io::Result<String> {
    let mut stream = TcpStream::connect(device.service_address(service).unwrap()).await?;
    stream.write_all(request.as_bytes()).await?;
    stream.shutdown().await?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await?;
    Ok(reply)
}

async fn refuses(device: &Device, service: &str) -> bool {
    exchange(device, service, "")
        .await
        .is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
}

#[tokio::test]
async fn http_gives_its_status_and_body() {
    let device = Device::start(SERVER).await.unwrap();
    let reply = exchange(&device, "web", "GET / HTTP/1.1\r\nHost: x\r\n\r\n")
        .await
        .unwrap();
    assert!(
        reply.starts_with("HTTP/1.1 503 ") && reply.contains("Content-Length: 6\r\n"),
        "{reply}"
    );
    let head = exchange(&device, "web", "HEAD / HTTP/1.1\r\n\r\n")
        .await
        .unwrap();
    assert_eq!(reply.strip_prefix(&head), Some("満杯"));
}

#[tokio::test]
async fn a_service_comes_back_on_its_port_and_a_stopped_one_stays_down() {
    let device = Device::start(SERVER).await.unwrap();
    assert_eq!(exchange(&device, "ssh", "").await.unwrap(), "hello");
    device.set_up(false).unwrap();
    assert!(refuses(&device, "ssh").await);
    device.set_up(true).unwrap();
    assert_eq!(exchange(&device, "ssh", "").await.unwrap(), "hello");
    assert!(refuses(&device, "smtp").await);
    device.set_service_up("smtp", true).unwrap();
    assert!(!refuses(&device, "smtp").await);
}
