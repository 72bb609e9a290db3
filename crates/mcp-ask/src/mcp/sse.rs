//! The client's end of HTTP+SSE (MCP 2024-11-05), which rmcp does not have.

use std::io;

use anyhow::{Context, Result, ensure};
use futures::stream::BoxStream;
use futures::{StreamExt, future};
use reqwest::{Client, Response, StatusCode};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use sse_stream::{Sse, SseStream};
use tokio_util::sync::CancellationToken;
use url::Url;

const EVENT_BYTES: usize = 16 << 20;

pub(super) struct SseTransport {
    client: Client,
    endpoint: Url,
    events: BoxStream<'static, Sse>,
    /// A server that was cut off forgets the session without ending its stream.
    forgotten: CancellationToken,
}

impl SseTransport {
    /// `stream` is the successful answer to a GET.
    pub(super) async fn open(client: Client, stream: Response) -> Result<Self> {
        let url = stream.url().clone();
        let mut line_bytes = 0;
        let bounded = stream.bytes_stream().take_while(move |chunk| {
            if let Ok(chunk) = chunk {
                let newline = chunk.iter().rposition(|&byte| byte == b'\n');
                line_bytes = newline.map_or(line_bytes + chunk.len(), |at| chunk.len() - at);
            }
            future::ready(line_bytes <= EVENT_BYTES)
        });
        let mut events = SseStream::from_bytes_stream(bounded)
            .scan((), |(), event| future::ready(event.ok()))
            .boxed();
        let endpoint = loop {
            let event = events.next().await.context("it is not an MCP server")?;
            if event.event.as_deref() == Some("endpoint") {
                break url.join(event.data.unwrap_or_default().trim())?;
            }
        };
        let forgotten = CancellationToken::new();
        Ok(Self {
            client,
            endpoint: on_origin_of(&url, &endpoint)?,
            events: events
                .take_until(forgotten.clone().cancelled_owned())
                .boxed(),
            forgotten,
        })
    }
}

/// Servers often name themselves `localhost` or `0.0.0.0`, whatever they were called. Messages go
/// only to the origin that the user gave, since its token goes with them.
fn on_origin_of(url: &Url, endpoint: &Url) -> Result<Url> {
    ensure!(endpoint.has_host(), "it names no URL to post to");
    let mut rebased = url.clone();
    rebased.set_path(endpoint.path());
    rebased.set_query(endpoint.query());
    Ok(rebased)
}

impl rmcp::transport::Transport<RoleClient> for SseTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let request = self.client.post(self.endpoint.clone()).json(&message);
        let forgotten = self.forgotten.clone();
        async move {
            let response = request.send().await.and_then(Response::error_for_status);
            if response
                .as_ref()
                .is_err_and(|it| it.status() == Some(StatusCode::NOT_FOUND))
            {
                forgotten.cancel();
            }
            response
                .map(drop)
                .map_err(|error| io::Error::other(error.without_url()))
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let data = self.events.next().await?.data.unwrap_or_default();
            if let Ok(message) = serde_json::from_str(&data) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
