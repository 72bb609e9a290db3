//! Streamable HTTP at `/mcp`: rmcp's service, in its stateless mode.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;

use super::{Lifetime, Refusal, body};
use crate::call::Caller;
use crate::handler::Handler;
use crate::registry::Catalog;
use crate::{Transport, message};

type Service = StreamableHttpService<Handler, NeverSessionManager>;

pub(super) fn routes(catalog: Arc<Catalog>, lifetime: &Lifetime) -> Router {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(body::MAX_BODY_BYTES)
        // The listener checks `Host` on every route, by wider rules than a list of names.
        .disable_allowed_hosts();
    let tasks = lifetime.tasks.clone();
    let handler = move || {
        let caller = Caller::new(Transport::Stream, None);
        Ok(Handler::new(
            Arc::clone(&catalog),
            caller,
            Some(tasks.token()),
        ))
    };
    let service = Service::new(handler, Arc::default(), config);
    Router::new().route("/mcp", any(answer)).with_state(service)
}

async fn answer(State(service): State<Service>, request: Request) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let mut bytes = body::read(body).await?;
    if let Ok(mut value) = serde_json::from_slice::<Value>(&bytes)
        && message::drop_null_arguments(&mut value)
    {
        bytes = value.to_string().into_bytes();
    }
    let request = Request::from_parts(head, Body::from(bytes));
    Ok(service.handle(request).await.into_response())
}
