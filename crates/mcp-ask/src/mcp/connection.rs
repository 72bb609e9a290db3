//! One server, over whichever transport it has.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::header::{ACCEPT, HeaderMap};
use reqwest::{Client, StatusCode};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig,
    ClientRequest, ContentBlock, Implementation, ProtocolVersion, ResourceContents, ServerResult,
};
use rmcp::service::{ClientInitializeError, PeerRequestOptions, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError, ServiceExt};
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::child::Child;
use super::config::{Place, Server, USUAL_URL};
use super::sse::SseTransport;
use crate::agent::ports::{Arguments, ToolResult};
use crate::http;

/// Long enough for `npx` or `uvx` to fetch the server first.
const START_TIME: Duration = Duration::from_secs(60);
/// Each progress report starts it anew.
const CALL_SILENCE: Duration = Duration::from_secs(300);
const FAREWELL_TIME: Duration = Duration::from_secs(2);

type Service = RunningService<RoleClient, ClientConfig>;

pub(super) struct Connection {
    pub(super) name: String,
    pub(super) instructions: Option<String>,
    pub(super) tools: Vec<rmcp::model::Tool>,
    service: Mutex<Service>,
    /// Where to connect again, for a server on the web.
    address: Option<(Url, HeaderMap)>,
    child: Option<Child>,
}

impl Connection {
    pub(super) async fn open(server: &Server) -> Result<Self> {
        let seconds = START_TIME.as_secs();
        let late = |_| {
            Err(anyhow!(
                "no answer in {seconds} s; check that it is an MCP server"
            ))
        };
        let opened = timeout(START_TIME, Self::start(server)).await;
        let verb = match server.place {
            Place::Web { .. } => "reach",
            Place::Process(_) => "start",
        };
        (opened.unwrap_or_else(late))
            .with_context(|| format!("cannot {verb} the MCP server {}", server.label()))
    }

    async fn start(server: &Server) -> Result<Self> {
        let (service, child) = match &server.place {
            Place::Web { url, headers } => (over_http(url, headers).await?, None),
            Place::Process(command) => {
                let (mut child, pipes) = Child::start(command)?;
                match greet(pipes).await {
                    Ok(service) => (service, Some(child)),
                    Err(error) => {
                        let cause = match *error {
                            ClientInitializeError::ConnectionClosed(_)
                            | ClientInitializeError::TransportError { .. } => {
                                child.exit_report().await
                            }
                            ClientInitializeError::ResponseTooLarge { max_line_length } => {
                                too_large(max_line_length)
                            }
                            _ => http::excerpt(&error.to_string()),
                        };
                        child.stop().await;
                        bail!("{cause}; run the command yourself to check it");
                    }
                }
            }
        };
        let info = service.peer_info().context("it did not describe itself")?;
        let tools = match service.list_all_tools().await {
            Ok(tools) => tools,
            Err(ServiceError::McpError(_)) if info.capabilities.tools.is_none() => Vec::new(),
            Err(ServiceError::ResponseTooLarge { max_line_length }) => {
                bail!(too_large(max_line_length))
            }
            Err(error) => bail!("it does not list its tools: {}", http::cause(&error)),
        };
        let own_name = info.server_info.as_ref().map(|it| it.name.clone());
        Ok(Self {
            name: server
                .name
                .clone()
                .or(own_name)
                .unwrap_or_else(|| "server".to_owned()),
            instructions: info.instructions.clone(),
            tools,
            service: Mutex::new(service),
            address: match &server.place {
                Place::Web { url, headers } => Some((url.clone(), headers.clone())),
                Place::Process(_) => None,
            },
            child,
        })
    }

    pub(super) async fn call(
        &self,
        tool: &str,
        arguments: Arguments,
        stop: &CancellationToken,
    ) -> ToolResult {
        let params = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(params));
        let name = &self.name;
        let mut service = self.service.lock().await;
        let response = match stop.run_until_cancelled(self.reconnect(&mut service)).await {
            Some(Ok(())) => Self::request(&service, request, stop).await,
            Some(Err(error)) => {
                return ToolResult::error(format!(
                    "not run, because the server {name} is gone: {error:#}"
                ));
            }
            None => Err(ServiceError::Cancelled { reason: None }),
        };
        match response {
            Ok(ServerResult::CallToolResult(result)) => as_text(result),
            Ok(ServerResult::EmptyResult(_)) => as_text(CallToolResult::default()),
            Ok(_) => ToolResult::error(format!("the server {name} did not answer with a result")),
            Err(ServiceError::McpError(error)) => ToolResult::error(error.message),
            Err(ServiceError::Cancelled { .. }) => ToolResult::error("cancelled by the user"),
            Err(ServiceError::Timeout { timeout }) => ToolResult::error(format!(
                "no answer from the server {name} in {} s",
                timeout.as_secs()
            )),
            Err(ServiceError::ResponseTooLarge { max_line_length }) => ToolResult::error(format!(
                "{}; call it with narrower arguments",
                too_large(max_line_length)
            )),
            Err(ServiceError::TransportClosed) => {
                // So that the next call sees it closed, however far its shutdown has come.
                service.cancellation_token().cancel();
                let remedy = match self.address {
                    Some(_) => "the next call connects again",
                    None => "start mcp-ask again to restart it",
                };
                ToolResult::error(format!(
                    "the server {name} closed the connection, so the call may or may not have run; {remedy}"
                ))
            }
            Err(error) => ToolResult::error(format!(
                "the connection to the server {name} failed: {}",
                http::excerpt(&http::cause(&error))
            )),
        }
    }

    /// Only ever before a call is sent: one that was under way may have run, and is not sent again.
    async fn reconnect(&self, service: &mut Service) -> Result<()> {
        if service.is_closed() || service.is_transport_closed() {
            let (url, headers) =
                (self.address.as_ref()).context("start mcp-ask again to restart it")?;
            let connecting = timeout(START_TIME, over_http(url, headers));
            *service = connecting.await.ok().context("it does not answer")??;
        }
        Ok(())
    }

    async fn request(
        service: &Service,
        request: ClientRequest,
        stop: &CancellationToken,
    ) -> Result<ServerResult, ServiceError> {
        let options = PeerRequestOptions::with_timeout(CALL_SILENCE).reset_timeout_on_progress();
        let pending = service.send_cancellable_request(request, options).await?;
        let cancellation =
            rmcp::model::CancelledNotificationParam::new(Some(pending.id.clone()), None);
        match stop.run_until_cancelled(pending.await_response()).await {
            Some(response) => response,
            None => {
                timeout(FAREWELL_TIME, service.notify_cancelled(cancellation))
                    .await
                    .ok();
                Err(ServiceError::Cancelled { reason: None })
            }
        }
    }

    pub(super) async fn close(mut self) {
        self.service
            .get_mut()
            .close_with_timeout(FAREWELL_TIME)
            .await
            .ok();
        if let Some(child) = self.child {
            child.stop().await;
        }
    }
}

fn too_large(limit: usize) -> String {
    format!("its answer is over the limit of {} MiB", limit >> 20)
}

async fn greet<E, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
) -> Result<Service, Box<ClientInitializeError>>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let identity = Implementation::new("mcp-ask", env!("CARGO_PKG_VERSION"));
    let mut client = ClientConfig::new(ClientCapabilities::default(), identity);
    client.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
    client.serve(transport).await.map_err(Box::new)
}

/// As the specification advises: Streamable HTTP first, then HTTP+SSE.
async fn over_http(url: &Url, headers: &HeaderMap) -> Result<Service> {
    let client = http::client(url, headers.clone())?;
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    match greet(StreamableHttpClientTransport::with_client(
        client.clone(),
        config,
    ))
    .await
    {
        Ok(service) => Ok(service),
        Err(error) => match *error {
            ClientInitializeError::JsonRpcError(error)
                if error.code == rmcp::model::ErrorCode::UNSUPPORTED_PROTOCOL_VERSION =>
            {
                bail!(
                    "it refuses MCP revisions up to {}",
                    ProtocolVersion::LATEST_WITH_INITIALIZE
                )
            }
            _ => over_sse(client, url).await,
        },
    }
}

/// Its errors stand for both transports, since a plain GET shows the cause best.
async fn over_sse(client: Client, url: &Url) -> Result<Service> {
    let request = client.get(url.clone()).header(ACCEPT, "text/event-stream");
    let response = request.send().await.map_err(|error| {
        let cause = http::cause(&error.without_url());
        let how = if url.as_str() == USUAL_URL {
            " with `network-mcp serve`"
        } else {
            ""
        };
        anyhow!("{cause}; start it{how}, or name another with --server, --stdio or --config")
    })?;
    match response.status() {
        status if status.is_success() => {}
        status @ StatusCode::UNAUTHORIZED => {
            bail!("{status}; give its token with --token-file, or as `headers` in a --config file")
        }
        status @ StatusCode::FORBIDDEN => {
            bail!(
                "{status}: {}",
                http::excerpt(&http::error_body(response).await)
            )
        }
        status => bail!("{status}; check the URL, whose path is usually /mcp or /sse"),
    }
    let transport = SseTransport::open(client, response).await;
    let transport = transport.map_err(|error| anyhow!("{error}; check the URL"))?;
    greet(transport)
        .await
        .map_err(|error| anyhow!(http::excerpt(&error.to_string())))
}

fn as_text(result: CallToolResult) -> ToolResult {
    let left_out = |kind: &str| format!("[{kind} content, which cannot be shown as text]");
    let mut texts: Vec<String> = (result.content.into_iter())
        .map(|block| match block {
            ContentBlock::Text(content) => content.text,
            ContentBlock::Image(image) => left_out(&image.mime_type),
            ContentBlock::Audio(audio) => left_out(&audio.mime_type),
            ContentBlock::ResourceLink(link) => format!("[resource {}]", link.uri),
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { text, .. } => text,
                _ => left_out("binary"),
            },
            _ => left_out("other"),
        })
        .collect();
    if texts.is_empty() {
        texts.extend(result.structured_content.map(|json| json.to_string()));
    }
    ToolResult {
        text: texts.join("\n"),
        is_error: result.is_error == Some(true),
    }
}
