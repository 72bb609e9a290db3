use std::sync::Arc;

use mcp_kit::{Call, Entry, Tool, ToolResult};
use proto_index::{Counts, Kind};
use serde::Serialize;

use super::page::{self, Form, Match};
use super::query::Query;
use crate::Workspace;
use crate::wire::Spelling;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "List the project's gRPC services with their methods, request and response types, streaming and comments.";
    Tool::reads("list_services", description, run)
}

async fn run(workspace: Arc<Workspace>, call: Call, query: Query) -> ToolResult {
    page::answer::<ServiceList>(&workspace, &call, query, String::new(), Some(Kind::Service)).await
}

struct ServiceList;

#[derive(Serialize)]
struct Body<'a> {
    services: Vec<Entry<Match<'a>>>,
}

impl Form for ServiceList {
    const SPELLING: Spelling = Spelling::ServiceList;

    fn message(totals: Counts) -> String {
        format!("Found {} services", totals.services)
    }

    fn body<'a>(services: Vec<Entry<Match<'a>>>) -> impl Serialize + 'a {
        Body { services }
    }
}
