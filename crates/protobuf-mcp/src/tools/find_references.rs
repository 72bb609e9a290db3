use std::borrow::Cow;
use std::sync::Arc;

use mcp_kit::{Call, Tool, ToolError, ToolResult};
use proto_index::{Index, Item, Reach, Reached, Reference, Role};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::{List, Place, Query, counted, lookup};
use super::usages;
use crate::workspace::{Workspace, with_current_index};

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
    /// Also list its handlers, callers and uses in the application's source, as `usages`.
    #[serde(default)]
    code: bool,
    #[serde(flatten)]
    query: Query,
}

#[derive(Serialize)]
pub(super) struct User<'a> {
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

async fn run(workspace: Arc<Workspace>, call: Call, arguments: Arguments) -> ToolResult {
    let Arguments {
        name,
        transitive,
        code,
        query,
    } = arguments;
    if code {
        // Source changes while the index does not, so this answer is never kept.
        let project = workspace.project(&call, query.scope.project_path.as_deref())?;
        let (pager, asked) = (call.pager(&query.paging, project.root())?, call.clone());
        return with_current_index(&call, Arc::clone(&project), move |index| {
            let found = Found::new(index, &name, transitive)?;
            let references = (0..found.len()).map(|place| found.user(place)).collect();
            let source = usages::search(&asked, &project, index, &found.items);
            usages::page(index, pager, &found.message, references, source)
        })
        .await;
    }
    query
        .page(&workspace, &call, move |index, pager| {
            let found = Found::new(index, &name, transitive)?;
            let message = format!("{}; source not searched (code=true)", found.message);
            let mut list = List::new(index, "references", &message);
            list.omit_missing_imports(index);
            list.page(pager, 0..found.len(), |place| found.user(*place))
        })
        .await
}

/// What the schema says of a name.
struct Found<'a> {
    message: String,
    /// What the name stands for. There is nothing for a name that is used but not declared.
    items: Vec<Item<'a>>,
    users: Users<'a>,
}

enum Users<'a> {
    Direct(Vec<Reference<'a>>),
    Affected(Reach<'a>),
}

impl<'a> Found<'a> {
    fn new(index: &'a Index, name: &str, transitive: bool) -> Result<Found<'a>, ToolError> {
        let direct = |name: &str, items, found: Vec<Reference<'a>>| Found {
            message: format!("Found {} to {name}", counted(found.len(), "reference")),
            items,
            users: Users::Direct(found),
        };
        let target = match lookup(index, name) {
            Ok(target) => target,
            Err(unknown) => {
                let found = index.references_to_absent(name);
                if transitive || found.is_empty() {
                    return Err(unknown);
                }
                return Ok(direct(
                    &format!("{name}, which the project lacks"),
                    Vec::new(),
                    found,
                ));
            }
        };
        let items = index.items_of(&target);
        if !transitive {
            return Ok(direct(&target.name(), items, index.references(&target)));
        }
        let reach = index.reach(items.clone());
        Ok(Found {
            message: format!(
                "Found {} reaching {}",
                counted(reach.methods.len(), "RPC"),
                target.name()
            ),
            items,
            users: Users::Affected(reach),
        })
    }

    fn len(&self) -> usize {
        match &self.users {
            Users::Direct(found) => found.len(),
            Users::Affected(reach) => reach.methods.len(),
        }
    }

    fn user(&self, place: usize) -> User<'a> {
        match &self.users {
            Users::Direct(found) => {
                User::new(found[place].user, found[place].role, found[place].line())
            }
            Users::Affected(reach) => {
                let reached: Reached = reach.methods[place];
                let method = Item::Method(reached.method);
                User {
                    via: reach.via(reached).map(Item::full_name).collect(),
                    ..User::new(method, reached.role, method.line())
                }
            }
        }
    }
}
