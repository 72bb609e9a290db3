use std::borrow::Cow;
use std::sync::Arc;

use mcp_kit::{Call, Pager, Tool, ToolResult};
use proto_index::{Index, Item, Reference, Role, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::{List, Place, Query, counted, lookup};
use crate::Workspace;

pub(super) fn tool() -> Tool<Workspace> {
    let description = "List the fields, RPCs and extensions that use a type, the uses of an option, or the importers of a file or package.";
    Tool::reads("find_references", description, run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A full name, its last parts, a file or a package.
    name: String,
    /// List instead every RPC that a change to it affects, each with its chain of types as `via`.
    #[serde(default)]
    transitive: bool,
    #[serde(flatten)]
    query: Query,
}

#[derive(Serialize)]
struct User<'a> {
    full_name: Cow<'a, str>,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    side: Option<&'static str>,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    via: Vec<Cow<'a, str>>,
}

impl<'a> User<'a> {
    fn new(user: Item<'a>, role: Role, line: u32) -> User<'a> {
        let (kind, side) = match role {
            Role::Field => ("field", None),
            Role::MapValue => ("map_value", None),
            Role::Request => ("method", Some("request")),
            Role::Response => ("method", Some("response")),
            Role::RequestAndResponse => ("method", Some("both")),
            Role::Extension => ("extension", None),
            Role::Extends => ("extends", None),
            Role::Qualifier => ("qualifier", None),
            Role::Option => ("option", None),
            Role::Import => ("import", None),
        };
        User {
            full_name: user.full_name(),
            kind,
            side,
            place: Place::new(user.file(), line),
            via: Vec::new(),
        }
    }
}

async fn run(
    workspace: Arc<Workspace>,
    call: Call,
    Arguments {
        name,
        transitive,
        query,
    }: Arguments,
) -> ToolResult {
    query
        .page(&workspace, &call, move |index, pager| {
            match lookup(index, &name) {
                Ok(target) if transitive => affected(index, pager, &target),
                Ok(target) => direct(index, pager, &target.name(), &index.references(&target)),
                Err(unknown) => match &index.references_to_absent(&name)[..] {
                    found @ [_, ..] if !transitive => direct(
                        index,
                        pager,
                        &format!("{name}, which the project lacks"),
                        found,
                    ),
                    _ => Err(unknown),
                },
            }
        })
        .await
}

fn direct(index: &Index, pager: Pager, name: &str, found: &[Reference<'_>]) -> ToolResult {
    let message = format!("Found {} to {name}", counted(found.len(), "reference"));
    let mut list = List::new(index, "references", &message);
    list.omit_missing_imports(index);
    list.page(pager, found.iter(), |it| {
        User::new(it.user, it.role, it.line())
    })
}

fn affected<'a>(index: &'a Index, pager: Pager, target: &Target<'a>) -> ToolResult {
    let reach = index.reach(index.items_of(target));
    let message = format!(
        "Found {} reaching {}",
        counted(reach.methods.len(), "RPC"),
        target.name()
    );
    let mut list = List::new(index, "references", &message);
    list.omit_missing_imports(index);
    list.page(pager, reach.methods.iter(), |reached| {
        let method = Item::Method(reached.method);
        User {
            via: reach.via(**reached).map(Item::full_name).collect(),
            ..User::new(method, reached.role, method.line())
        }
    })
}
