use std::sync::Arc;

use mcp_kit::{Call, Entry, Tool, ToolResult};
use proto_index::{Counts, Kind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page::{self, Form, Match};
use super::query::Query;
use crate::Workspace;
use crate::wire::Spelling;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Get messages, services and enums with their fields, methods, values, options and comments. \
        Exact name matches come first, so `limit` 1 gives just the type named.";
    Tool::reads("get_schema", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Part of a full name, in any case, such as `User` or `pkg.v1.User`. Default: everything.
    name: Option<String>,
    /// Only this kind.
    #[serde(rename = "type")]
    kind: Option<TypeFilter>,
    #[serde(flatten)]
    query: Query,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TypeFilter {
    Message,
    Service,
    Enum,
}

async fn run(
    workspace: Arc<Workspace>,
    call: Call,
    Arguments { name, kind, query }: Arguments,
) -> ToolResult {
    let only = kind.map(|kind| match kind {
        TypeFilter::Message => Kind::Message,
        TypeFilter::Service => Kind::Service,
        TypeFilter::Enum => Kind::Enum,
    });
    page::answer::<SchemaForm>(&workspace, &call, query, name.unwrap_or_default(), only).await
}

struct SchemaForm;

#[derive(Serialize)]
struct Body<'a> {
    schema: Schema<'a>,
}

#[derive(Default, Serialize)]
struct Schema<'a> {
    messages: Vec<Entry<Match<'a>>>,
    services: Vec<Entry<Match<'a>>>,
    enums: Vec<Entry<Match<'a>>>,
}

impl Form for SchemaForm {
    const SPELLING: Spelling = Spelling::Schema;

    fn message(
        Counts {
            messages,
            services,
            enums,
        }: Counts,
    ) -> String {
        format!(
            "Retrieved schema information: {messages} messages, {services} services, {enums} enums"
        )
    }

    fn body<'a>(entries: Vec<Entry<Match<'a>>>) -> impl Serialize + 'a {
        let mut schema = Schema::default();
        for entry in entries {
            match entry.source().1.kind() {
                Kind::Message => schema.messages.push(entry),
                Kind::Service => schema.services.push(entry),
                Kind::Enum => schema.enums.push(entry),
            }
        }
        Body { schema }
    }
}
