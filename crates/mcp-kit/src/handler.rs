//! The MCP methods, in rmcp's terms.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult,
    Implementation, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    ProtocolVersion, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::task_tracker::TaskTrackerToken;

use crate::call::Caller;
use crate::execution::{Execution, WORKING_TIME};
use crate::order::Turn;
use crate::registry::Catalog;
use crate::{Answer, suggest};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Handler {
    catalog: Arc<Catalog>,
    caller: Caller,
    /// Makes a stopping listener wait for a stateless call whose client has left.
    _running: Option<TaskTrackerToken>,
}

impl Handler {
    pub(crate) fn new(
        catalog: Arc<Catalog>,
        caller: Caller,
        running: Option<TaskTrackerToken>,
    ) -> Self {
        Self {
            catalog,
            caller,
            _running: running,
        }
    }

    fn caller(&self, context: &RequestContext<RoleServer>) -> Caller {
        let mut caller = self.caller.clone();
        if let Some(request) = context.extensions.get::<Parts>() {
            let peer = request.extensions.get::<ConnectInfo<SocketAddr>>();
            caller.address = peer.map(|peer| peer.0);
        }
        caller
    }

    fn unknown_tool(&self, name: &str) -> ErrorData {
        let offered: Vec<_> = self.catalog.offered().map(|tool| tool.name).collect();
        let remedy = suggest::remedy(name, &offered);
        ErrorData::invalid_params(
            format!("unknown tool `{}`; {remedy}", suggest::excerpt(name)),
            None,
        )
    }

    fn describe(&self, capabilities: ServerCapabilities) -> ServerConfig {
        let identity = &self.catalog.identity;
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(identity.name, identity.version))
            .with_instructions(identity.instructions)
    }
}

#[expect(deprecated, reason = "the revisions before 2026-07-28 have logging")]
impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        self.describe(
            ServerCapabilities::builder()
                .enable_logging()
                .enable_tools()
                .build(),
        )
    }

    async fn discover(&self, _: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        let server = self.describe(ServerCapabilities::builder().enable_tools().build());
        Ok(DiscoverResult::from_server_info(
            ProtocolVersion::KNOWN_VERSIONS.to_vec(),
            server,
        ))
    }

    /// Logs go to stderr, so every level is met. Some clients give up if this request fails.
    async fn set_level(
        &self,
        _: rmcp::model::SetLevelRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offered = self.catalog.offered();
        let mut tools: Vec<_> = offered.map(|tool| tool.listing.clone()).collect();
        if let Some(upstream) = &self.catalog.upstream
            && let Some(offered_there) = upstream.offered_tools().await
        {
            tools.retain(|tool| offered_there.iter().any(|name| *name == tool.name));
        }
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let catalog = &self.catalog;
        let tool = catalog
            .find(&request.name)
            .ok_or_else(|| self.unknown_tool(&request.name))?;
        let (status, latest_status) = watch::channel(None);
        let execution = Execution {
            tool,
            caller: self.caller(&context),
            turn: context.extensions.get::<Arc<Turn>>().map(Arc::as_ref),
            deadline: Instant::now() + WORKING_TIME,
            cancellation: context.ct.child_token(),
            status,
            budget: catalog.budget,
        };
        let outcome = tokio::select! {
            biased;
            outcome = execution.run(request.arguments.unwrap_or_default()) => outcome,
            never = send_progress(&context, latest_status) => match never {},
        };
        let Answer { is_error, texts } = catalog.render(outcome, catalog.budget);
        let content = texts.into_iter().map(ContentBlock::text).collect();
        let result = if is_error {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        };
        Ok(result.into())
    }
}

/// Counts the seconds that a call has run, since the protocol wants a number that always grows.
async fn send_progress(
    context: &RequestContext<RoleServer>,
    status: watch::Receiver<Option<String>>,
) -> std::convert::Infallible {
    if let Some(token) = context.meta.get_progress_token() {
        for seconds in 1u32.. {
            tokio::time::sleep(PROGRESS_INTERVAL).await;
            let mut progress = ProgressNotificationParam::new(token.clone(), seconds.into());
            progress.message = status.borrow().clone();
            if context.peer.notify_progress(progress).await.is_err() {
                break;
            }
        }
    }
    std::future::pending().await
}
