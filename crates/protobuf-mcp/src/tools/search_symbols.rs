use std::borrow::Cow;
use std::sync::Arc;

use mcp_kit::{Call, Tool, ToolError, ToolResult};
use proto_index::{Caveat, Findings, ItemKind, Search};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::{List, Place, Query, counted};
use crate::Workspace;

/// The best matches come first, and the rest would fill a small model's context.
const DEFAULT_LIMIT: usize = 20;
const MOST_OTHER_ROUTES: usize = 5;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "Find services, RPCs, messages, enums and fields by words of their names or comments, \
        by HTTP route, or by option. The best 20 unless `limit` is given.";
    Tool::reads("search_symbols", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Words in any language or case style, or a route such as `GET /v1/users/42`. Default: everything.
    query: Option<String>,
    /// Only this kind.
    kind: Option<KindFilter>,
    /// Only this package and those below it.
    package: Option<String>,
    /// Only what carries this option, such as `deprecated`, `buf.validate` or `field_behavior=REQUIRED`.
    option: Option<String>,
    #[serde(flatten)]
    list: Query,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum KindFilter {
    Service,
    Method,
    Message,
    Field,
    Enum,
    EnumValue,
    Extension,
}

#[derive(Serialize)]
struct Found<'a> {
    full_name: Cow<'a, str>,
    kind: &'static str,
    #[serde(flatten)]
    place: Place<'a>,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<String>,
}

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    let Arguments {
        query,
        kind,
        package,
        option,
        mut list,
    } = arguments;
    if query.is_none() && kind.is_none() && package.is_none() && option.is_none() {
        return Err(ToolError::argument(
            "query",
            "give it, or `kind`, `package` or `option`",
        ));
    }
    list.paging.limit.get_or_insert(DEFAULT_LIMIT);
    list.page(&workspace, &call, move |index, pager| {
        let findings = index.search(Search {
            query: query.as_deref(),
            kind: kind.map(ItemKind::from),
            package: package.as_deref(),
            option: option.as_deref(),
        })?;
        let message = message(&findings);
        let mut list = List::new(index, "results", &message);
        if !findings.items.is_empty() {
            list.omit_missing_imports(index);
        }
        list.page(
            pager,
            findings.items.iter().enumerate(),
            |&(position, item)| Found {
                full_name: item.full_name(),
                kind: item.kind().word(),
                place: Place::new(item.file(), item.line()),
                summary: item.summary(),
                route: findings.routes.get(position).map(ToString::to_string),
            },
        )
    })
    .await
}

fn message(findings: &Findings<'_>) -> String {
    let found = format!("Found {}", counted(findings.items.len(), "symbol"));
    match &findings.caveat {
        None => found,
        Some(Caveat::NoneHasEveryWord) => {
            format!("{found} with some of the words; none has them all")
        }
        Some(Caveat::OtherVerbs(routes)) => {
            let routes: Vec<_> = routes
                .iter()
                .take(MOST_OTHER_ROUTES)
                .map(ToString::to_string)
                .collect();
            format!("{found}. That path is served only as {}", routes.join(", "))
        }
    }
}

impl From<KindFilter> for ItemKind {
    fn from(kind: KindFilter) -> ItemKind {
        match kind {
            KindFilter::Service => ItemKind::Service,
            KindFilter::Method => ItemKind::Method,
            KindFilter::Message => ItemKind::Message,
            KindFilter::Field => ItemKind::Field,
            KindFilter::Enum => ItemKind::Enum,
            KindFilter::EnumValue => ItemKind::EnumValue,
            KindFilter::Extension => ItemKind::Extension,
        }
    }
}
