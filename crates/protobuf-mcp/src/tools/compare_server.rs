use std::sync::Arc;
use std::time::Instant;

use mcp_kit::{Call, Reply, Tool, ToolResult};
use proto_call::{Comparison, Difference};
use proto_index::{Index, ItemKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call_rpc::{Server, failure, latest_deadline, timeout};
use super::query::{Place, Scope, counted, omit_missing_imports, warnings};
use crate::workspace::{Workspace, current_index};

const MOST_DIFFERENCES: usize = 50;
const MOST_NAMED: usize = 5;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "List how a running gRPC server's schema differs from the files.";
    Tool::reads("compare_server", description, run)
        .open_world()
        .object_is_lines(&["headers"])
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    server: Server,
    #[serde(flatten)]
    scope: Scope,
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    let (address, headers) = arguments.server.check(&workspace)?;
    let project = workspace.project(&call, arguments.scope.project_path.as_deref())?;
    let index = current_index(&call, &project).await?;
    call.blocking(move |call| {
        let deadline = latest_deadline(call).min(Instant::now() + timeout(None, &headers)?);
        let compared = proto_call::compare(&index, &address, &headers, deadline);
        let comparison = compared.map_err(failure)?;
        let mut most = MOST_DIFFERENCES;
        loop {
            let reply = Reply::json(&Drift::new(&index, &comparison, most))?;
            if reply.size() <= call.max_result_bytes() || most == 0 {
                return Ok(reply);
            }
            most /= 2;
        }
    })
    .await
}

#[derive(Serialize)]
pub(crate) struct Drift<'a> {
    success: bool,
    pub(crate) message: String,
    pub(crate) differences: Vec<Row<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) incomplete: bool,
    count: usize,
    pub(crate) total: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Row<'a> {
    pub(crate) kind: &'static str,
    pub(crate) full_name: &'a str,
    pub(crate) message: String,
    #[serde(flatten)]
    place: Option<Place<'a>>,
}

impl<'a> Drift<'a> {
    pub(crate) fn new(index: &Index, comparison: &'a Comparison, most: usize) -> Drift<'a> {
        let mut warnings = warnings(index);
        omit_missing_imports(&mut warnings, index);
        let differences = comparison.differences.iter().take(most);
        let differences: Vec<_> = differences.map(Row::new).collect();
        Drift {
            success: true,
            message: summary(comparison, differences.len()),
            incomplete: !comparison.gaps.is_empty(),
            count: differences.len(),
            total: comparison.differences.len(),
            differences,
            warnings,
        }
    }
}

impl<'a> Row<'a> {
    fn new(difference: &'a Difference) -> Row<'a> {
        let kind = difference.kind.word();
        let only = |side: &str, text: &str| match difference.kind {
            ItemKind::Field | ItemKind::Extension | ItemKind::EnumValue => {
                format!("only {side}: {text}")
            }
            _ => format!("only {side}"),
        };
        Row {
            kind,
            full_name: &difference.full_name,
            message: match (&difference.server, &difference.files) {
                (Some(server), Some(files)) => format!("server: {server}; files: {files}"),
                (Some(server), None) => only("on the server", server),
                (None, files) => only("in the files", files.as_deref().unwrap_or(kind)),
            },
            place: (difference.place).map(|it| Place::new(it.file(), it.line())),
        }
    }
}

fn summary(comparison: &Comparison, shown: usize) -> String {
    let total = comparison.differences.len();
    let mut found = counted(total, "difference");
    let all = || comparison.differences.iter();
    let on_server = all().filter(|it| it.files.is_none()).count();
    let in_files = all().filter(|it| it.server.is_none()).count();
    if total > 1 {
        let changed = total - on_server - in_files;
        found += &format!(
            " ({changed} changed, {on_server} only on the server, {in_files} only in the files)"
        );
    }
    let services = counted(comparison.shared_services, "service");
    let mut message = match &comparison.gaps[..] {
        [] if total == 0 => format!("No difference in {services} and their types, options aside"),
        [] => format!("{found}; compared {services} and their types, options aside"),
        gaps => format!("Incomplete: {}. {found} in the rest", some(gaps, "; ")),
    };
    if shown < total {
        message += &format!(
            ". These are the first {shown}; the command `protobuf-mcp compare` lists them all"
        );
    }
    if !comparison.unserved.is_empty() {
        message += &format!(". Not served here: {}", some(&comparison.unserved, ", "));
    }
    message
}

fn some(names: &[String], separator: &str) -> String {
    let named = names[..names.len().min(MOST_NAMED)].join(separator);
    match names.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named}{separator}and {more} more"),
    }
}
