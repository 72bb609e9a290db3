//! `remove`.

use std::sync::Arc;

use mcp_kit::{Call, Reply, Tool, ToolResult};
use net_query::Query;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::caller;

pub(super) fn tool() -> Tool<Query> {
    let description =
        "Removes a node with its pollings, a network, or a polling. Their history goes too.";
    Tool::writes("remove", description, remove).destructive()
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Node,
    Network,
    Polling,
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    kind: Kind,
    /// Its ID; for a node or a network, also its name or address.
    id: String,
}

async fn remove(query: Arc<Query>, call: Call, Arguments { kind, id }: Arguments) -> ToolResult {
    let caller = caller(&call);
    let (id, name) = match kind {
        Kind::Node => query
            .edits()
            .remove_node(&caller, &id)
            .await
            .map(|it| (it.id.to_string(), it.name.clone())),
        Kind::Network => query
            .edits()
            .remove_network(&caller, &id)
            .await
            .map(|it| (it.id.to_string(), it.name.clone())),
        Kind::Polling => query
            .edits()
            .remove_polling(&caller, &id)
            .await
            .map(|it| (it.id.to_string(), it.name.clone())),
    }?;
    Reply::json(&json!({ "removed": kind, "id": id, "name": name }))
}
