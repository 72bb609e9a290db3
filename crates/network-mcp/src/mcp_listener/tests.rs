use std::fs;

use mcp_kit::{Call, NoArguments, Registry, Reply, Tool, ToolResult};
use net_text::Text;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Barrier;

use super::*;
use crate::holder::open_monitor;

const CONFIG: &str = "listen = '127.0.0.1:0' # any\n";

struct Running {
    mcp: McpListener,
    config: Config,
    /// The tool `hold` waits here twice: to say that it runs, and for leave to end.
    meeting: Arc<Barrier>,
    _directory: TempDir,
}

async fn hold(meeting: Arc<Barrier>, _: Call, _: NoArguments) -> ToolResult {
    meeting.wait().await;
    meeting.wait().await;
    Ok(Reply::text("held to the end"))
}

impl Running {
    async fn start(given: Given) -> Running {
        let directory = TempDir::new().unwrap();
        fs::write(directory.path().join("network-mcp.toml"), CONFIG).unwrap();
        let config = Config::load(Some(directory.path())).unwrap();
        let meeting = Arc::new(Barrier::new(2));
        let server = Registry::new("test", "1", "")
            .toolset("core", [Tool::reads("hold", "Waits.", hold)])
            .build(Arc::clone(&meeting), &config.server.tools)
            .unwrap();
        let monitor = open_monitor(&config).await.unwrap();
        let mcp = McpListener::start(server, monitor, &config, given)
            .await
            .unwrap();
        Running {
            mcp,
            config,
            meeting,
            _directory: directory,
        }
    }

    fn address(&self) -> SocketAddr {
        self.mcp.state().address
    }

    fn file(&self) -> String {
        fs::read_to_string(&self.config.file).unwrap()
    }

    async fn apply(&self, transport: McpTransport, address: SocketAddr) -> Result<(), String> {
        let applied = self
            .mcp
            .apply(&Text::verbatim("a test"), transport, address);
        applied.await.map_err(|error| error.to_string())
    }

    async fn check_refused(&self, transport: McpTransport, address: SocketAddr, cause: &str) {
        let before = (self.mcp.state(), self.file(), self.offer().await);
        let error = self.apply(transport, address).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert_eq!((self.mcp.state(), self.file(), self.offer().await), before);
    }

    /// The transports that the listener names for a wrong path.
    async fn offer(&self) -> String {
        let answer = answer(post(self.address(), "/", "").await).await;
        answer
            .split_once("this server has ")
            .unwrap()
            .1
            .trim()
            .to_owned()
    }
}

async fn post(address: SocketAddr, path: &str, body: &str) -> TcpStream {
    let request = format!(
        "POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/json\r\n\
         Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    stream
}

async fn answer(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).await.unwrap();
    text
}

#[tokio::test]
async fn a_new_transport_takes_over_the_port_and_a_running_call_is_answered() {
    let running = Running::start(Given::default()).await;
    let address = running.address();
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"hold"}}"#;
    let call = post(address, "/mcp", call).await;
    running.meeting.wait().await;
    running.apply(McpTransport::Sse, address).await.unwrap();
    assert_eq!(running.offer().await, "HTTP+SSE at /sse");
    assert_eq!(running.address(), address);
    assert_eq!(running.file(), format!("{CONFIG}transport = \"sse\"\n"));
    running.meeting.wait().await;
    assert!(answer(call).await.contains("held to the end"));
}

#[tokio::test]
async fn off_frees_the_port_and_a_new_address_is_there_at_the_next_start() {
    let running = Running::start(Given::default()).await;
    let address = running.address();
    running.apply(McpTransport::Off, address).await.unwrap();
    assert_eq!(running.mcp.state().url, None);
    let _ours_now = TcpListener::bind(address).await.unwrap();

    let elsewhere = "127.0.0.2:0".parse().unwrap();
    running
        .apply(McpTransport::Stream, elsewhere)
        .await
        .unwrap();
    assert_eq!(running.offer().await, "Streamable HTTP at /mcp");
    let kept = Config::load(Some(running.config.directory.path()))
        .unwrap()
        .server;
    assert_eq!(
        (kept.listen, kept.transport),
        (Some(elsewhere), HttpTransports::Stream)
    );
}

#[tokio::test]
async fn a_taken_or_unprotected_address_leaves_the_old_listener() {
    let running = Running::start(Given::default()).await;
    for port in [0, running.address().port()] {
        let taken = TcpListener::bind(("127.0.0.2", port)).await.unwrap();
        running
            .check_refused(
                McpTransport::Sse,
                taken.local_addr().unwrap(),
                "cannot listen on 127.0.0.2",
            )
            .await;
    }
    let everywhere = SocketAddr::from(([0; 4], running.address().port()));
    for transport in [McpTransport::All, McpTransport::Off] {
        running
            .check_refused(transport, everywhere, "without a token")
            .await;
    }
}

#[tokio::test]
async fn a_change_that_cannot_be_kept_is_not_made() {
    let running = Running::start(Given::default()).await;
    fs::write(&running.config.file, "[half an edit").unwrap();
    for transport in [McpTransport::Sse, McpTransport::Off] {
        running
            .check_refused(transport, running.address(), "not valid TOML")
            .await;
    }
}

#[tokio::test]
async fn a_flag_fixes_its_own_setting_alone() {
    let elsewhere = "127.0.0.2:0".parse().unwrap();
    let running = Running::start(Given {
        address: true,
        ..Given::default()
    })
    .await;
    running
        .check_refused(McpTransport::All, elsewhere, "--listen")
        .await;
    running
        .apply(McpTransport::Sse, running.address())
        .await
        .unwrap();

    let running = Running::start(Given {
        transport: true,
        ..Given::default()
    })
    .await;
    running
        .check_refused(McpTransport::Sse, running.address(), "--transport")
        .await;
    running.apply(McpTransport::All, elsewhere).await.unwrap();
}

#[tokio::test]
async fn the_demo_writes_no_file() {
    let running = Running::start(Given {
        is_demo: true,
        ..Given::default()
    })
    .await;
    running
        .apply(McpTransport::Off, running.address())
        .await
        .unwrap();
    assert_eq!(running.file(), CONFIG);
}
