//! A server that is ready to answer, and the ways to serve it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::JsonObject;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::call::Caller;
use crate::execution::Execution;
use crate::registry::Catalog;
use crate::{
    AccessSettings, Answer, HttpTransports, Listener, ServeError, Settings, ToolError, Transport,
    http, shutdown_signal, stdio, streams,
};

/// In effect no limit: a command cannot be called again on what it has read, and has Ctrl-C.
const COMMAND_TIME: Duration = Duration::from_hours(24);

/// Made by [`Registry::build`](crate::Registry::build). Clones share the tools and their state.
#[derive(Clone)]
pub struct Server {
    pub(crate) catalog: Arc<Catalog>,
}

impl Server {
    pub(crate) fn new(catalog: Catalog) -> Self {
        Self {
            catalog: Arc::new(catalog),
        }
    }

    /// Serves HTTP if `settings` has an address, and stdio otherwise, until a signal or the end
    /// of input. Running calls are answered first.
    pub async fn run(&self, settings: &Settings) -> Result<(), ServeError> {
        let shutdown = shutdown_signal()?;
        let Some(address) = settings.listen else {
            return self.serve_stdio(shutdown).await;
        };
        let listener = self
            .listen(address, settings.transport, &settings.access)
            .await?;
        shutdown.await;
        if let Some(listener) = listener {
            listener.stop().await;
        }
        Ok(())
    }

    /// Runs one tool with no client, for a command line.
    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Answer {
        let catalog = &self.catalog;
        let Some(tool) = catalog.find(tool) else {
            return catalog.render(
                Err(ToolError::new(format!("unknown tool `{tool}`"))),
                catalog.budget,
            );
        };
        let execution = Execution {
            tool,
            caller: Caller::new(Transport::Stdio, None),
            turn: None,
            deadline: Instant::now() + COMMAND_TIME,
            cancellation: CancellationToken::new(),
            status: watch::Sender::new(None),
            budget: catalog.budget,
            dialect: catalog.dialect.clone(),
        };
        catalog.render(execution.run(arguments).await, catalog.budget)
    }

    /// Serves this process's stdin and stdout, as [`serve_lines`](Self::serve_lines) does.
    pub async fn serve_stdio(&self, shutdown: impl Future<Output = ()>) -> Result<(), ServeError> {
        self.serve_lines(streams::input(), streams::output(), shutdown)
            .await
    }

    /// Serves one connection with a message on each line, until `input` ends or `shutdown`
    /// completes and every request read by then is answered.
    pub async fn serve_lines(
        &self,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), ServeError> {
        stdio::serve(Arc::clone(&self.catalog), input, output, shutdown).await
    }

    /// Starts serving HTTP in the background and logs the address. With
    /// [`HttpTransports::Off`] it opens no port and returns `None`.
    pub async fn listen(
        &self,
        address: SocketAddr,
        transports: HttpTransports,
        access: &AccessSettings,
    ) -> Result<Option<Listener>, ServeError> {
        if transports == HttpTransports::Off {
            tracing::info!("MCP over HTTP is off (--transport off)");
            return Ok(None);
        }
        let listener = http::listen(&self.catalog, address, transports, access).await?;
        tracing::info!("listening on {}", listener.url());
        Ok(Some(listener))
    }
}
