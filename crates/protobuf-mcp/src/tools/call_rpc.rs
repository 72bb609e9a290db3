use std::sync::Arc;
use std::time::{Duration, Instant};

use mcp_kit::{Call, Tool, ToolError, ToolResult};
use proto_call::{Address, CallError, Code, Headers, Limits, Request};
use proto_index::{Index, Item, ItemKind, LookupError, Method, Target};
use schemars::JsonSchema;
use serde::Deserialize;

use super::call_answer::Answer;
use super::query::{Scope, lookup};
use crate::workspace::{Workspace, current_index};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_RESPONSES: usize = 100;
const MOST_BYTES: usize = 16 << 20;
const MOST_SUGGESTIONS: usize = 10;
/// What decoding the responses may take of the tool's own time.
const WRAP_UP: Duration = Duration::from_secs(2);

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Call an RPC on a running server. Gives status, responses and error details.";
    Tool::writes("call_rpc", description, run)
        .destructive()
        .open_world()
        .json_is_text(&["json"])
        .object_is_lines(&["headers"])
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Service.Method
    name: String,
    #[serde(flatten)]
    server: Server,
    /// The request; an array for a client stream.
    json: Option<String>,
    /// Default: grpc.
    protocol: Option<Protocol>,
    /// Seconds. Default: 10.
    timeout: Option<f64>,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Server {
    /// host:port, or an https:// URL.
    pub(super) address: String,
    /// Each is "name: value".
    pub(super) headers: Option<Vec<String>>,
}

impl Server {
    pub(super) fn check(&self, workspace: &Workspace) -> Result<(Address, Headers), CallError> {
        Ok((
            Address::judge(&self.address, &workspace.allowed_hosts)?,
            Headers::parse(self.headers.as_deref().unwrap_or_default())?,
        ))
    }
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Protocol {
    #[default]
    Grpc,
    Connect,
    GrpcWeb,
}

impl From<Protocol> for proto_call::Protocol {
    fn from(protocol: Protocol) -> Self {
        match protocol {
            Protocol::Grpc => Self::Grpc,
            Protocol::Connect => Self::Connect,
            Protocol::GrpcWeb => Self::GrpcWeb,
        }
    }
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    let (address, headers) = arguments.server.check(&workspace)?;
    let timeout = timeout(arguments.timeout, &headers)?;
    let project = workspace.project(&call, arguments.scope.project_path.as_deref())?;
    let index = current_index(&call, &project).await?;
    call.blocking(move |call| {
        let (now, latest) = (Instant::now(), latest_deadline(call));
        let request = Request {
            method: method(&index, &arguments.name)?,
            address: &address,
            protocol: arguments.protocol.unwrap_or_default().into(),
            headers: &headers,
            json: arguments.json.as_deref(),
            limits: Limits {
                deadline: latest.min(now + timeout),
                messages: MOST_RESPONSES,
                bytes: MOST_BYTES,
            },
        };
        let mut outcome = proto_call::call(&index, &request, call.cancelled()).map_err(failure)?;
        if outcome.status == Code::DEADLINE_EXCEEDED && latest < now + timeout {
            let seconds = latest.saturating_duration_since(now).as_secs();
            outcome.warnings.push(format!(
                "the timeout was {seconds} s, all that this tool had; the command `protobuf-mcp call` can wait longer"
            ));
        }
        let mut answer = Answer::new(&index, outcome);
        answer.fit(call.max_result_bytes());
        answer.into_result()
    })
    .await
}

pub(super) fn latest_deadline(call: &Call) -> Instant {
    call.deadline().into_std() - WRAP_UP
}

/// The argument, or else what a header asks for.
pub(crate) fn timeout(seconds: Option<f64>, headers: &Headers) -> Result<Duration, ToolError> {
    let asked = match seconds {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        None => headers.timeout().or(Some(DEFAULT_TIMEOUT)),
    };
    (asked.filter(|it| !it.is_zero() && *it <= Duration::from_hours(24))).ok_or_else(|| {
        ToolError::argument("timeout", "give more than 0 seconds, and at most a day")
    })
}

pub(super) fn failure(error: CallError) -> ToolError {
    match error {
        CallError::Unreachable(_) => {
            ToolError::from(error).with("status", Code::UNAVAILABLE.to_string())
        }
        _ => error.into(),
    }
}

/// A name that messages or fields have too still means its one RPC.
pub(crate) fn method<'a>(index: &'a Index, name: &str) -> Result<Method<'a>, ToolError> {
    if let Err(LookupError::Ambiguous {
        candidates, total, ..
    }) = index.lookup(name)
    {
        let items = candidates.iter().filter_map(|it| match index.lookup(it) {
            Ok(Target::Item(copies)) => Some(copies[0]),
            _ => None,
        });
        let mut methods = items.filter(|it| it.kind() == ItemKind::Method);
        if let (Some(Item::Method(method)), None) = (methods.next(), methods.next())
            && total == candidates.len()
        {
            return Ok(method);
        }
    }
    let problem = match lookup(index, name)? {
        Target::Item(copies) => match copies[0] {
            Item::Method(method) => return Ok(method),
            Item::Service(service) => {
                let names = service.methods().take(MOST_SUGGESTIONS).map(Method::name);
                let names = names.collect::<Vec<_>>().join(", ");
                format!("it is a service; add one of its methods, such as {names}")
            }
            other => format!("it is the {} {}", other.kind().word(), other.full_name()),
        },
        Target::Package(_) => "it is a package".to_owned(),
    };
    let problem = format!("give an RPC as Service.Method; {problem}");
    Err(ToolError::argument("name", problem))
}
