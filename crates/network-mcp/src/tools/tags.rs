//! `get_tags` and `update_nodes`.

use std::sync::Arc;

use mcp_kit::{Call, Paging, Reply, Tool, ToolResult};
use net_model::url_tokens::conceal_in_url;
use net_model::{Device, SnmpLogin, Tags, first_of};
use net_monitor::DevicesEdit;
use net_query::{Query, TagPollingView, TagView};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::device::note;
use super::{brief_pager, caller, maintenance, probe_context, without_nulls};

const MOST_NAMES: usize = 10;

pub(super) fn list_tool() -> Tool<Query> {
    let description = "Lists the tags, with their pollings and maintenance.";
    Tool::reads("get_tags", description, list)
}

pub(super) fn update_tool() -> Tool<Query> {
    let description = "Edits many nodes at once: those named, or those with a tag.";
    Tool::writes("update_nodes", description, update)
}

fn names(devices: &[Arc<Device>]) -> Option<Vec<String>> {
    let names = devices.iter().map(|it| it.name.clone());
    Some(first_of(MOST_NAMES, names, |more| format!("{more} more"))).filter(|it| !it.is_empty())
}

pub(super) fn polling_row(view: &TagPollingView) -> Value {
    let polling = &view.whole.polling;
    let mut params = polling.params.clone();
    conceal_in_url(&mut params);
    let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    without_nulls(json!({
        "id": polling.id,
        "name": polling.name,
        "type": polling.kind,
        "mode": given(&polling.mode),
        "params": given(&params),
        "expect": given(&polling.expect),
        "level": polling.level,
        "interval": polling.interval.as_secs(),
        "nodes": view.states.values().sum::<usize>(),
        "states": view.states,
        "edited": names(&view.edited),
        "without": names(&view.without),
    }))
}

fn row(view: &TagView) -> Value {
    let some = |rows: Vec<Value>| (!rows.is_empty()).then_some(rows);
    without_nulls(json!({
        "tag": view.tag,
        "devices": view.devices,
        "pollings": some(view.pollings.iter().map(polling_row).collect()),
        "maintenance": some(maintenance::rows_of_tag(&view.maintenance)),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct ListArguments {
    tag: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(query: Arc<Query>, call: Call, arguments: ListArguments) -> ToolResult {
    call.blocking(move |call| {
        let tags = query.tag_views(arguments.tag.as_deref())?;
        let listing = brief_pager(call, &arguments.paging)?.of(&tags);
        listing.object(
            |it| row(it),
            |rows| json!({ "tags": rows, "total": tags.len() }),
        )
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
struct UpdateArguments {
    #[serde(default)]
    nodes: Vec<String>,
    tag: Option<String>,
    #[serde(default)]
    add_tags: Vec<String>,
    #[serde(default)]
    remove_tags: Vec<String>,
    location: Option<String>,
    /// An SNMP profile of the config.
    credential: Option<String>,
    dry_run: Option<bool>,
}

async fn update(query: Arc<Query>, call: Call, arguments: UpdateArguments) -> ToolResult {
    let edit = DevicesEdit {
        nodes: arguments.nodes,
        tag: arguments.tag,
        add_tags: Tags::parse("add_tags", arguments.add_tags)?,
        remove_tags: Tags::parse("remove_tags", arguments.remove_tags)?,
        login: arguments.credential.map(SnmpLogin::Profile),
        location: arguments.location,
        is_dry_run: arguments.dry_run == Some(true),
    };
    let context = probe_context(&call);
    if query.has_own_rules(&context) {
        for device in query.edits().selection_of(&edit)? {
            query.check_host(&context, &device.host).await?;
        }
    }
    let edited = query.edits().update_devices(&caller(&call), edit).await?;
    let changed = &edited.item.changed;
    Reply::json(&without_nulls(json!({
        "dry_run": arguments.dry_run.filter(|it| *it),
        "selected": edited.item.selected,
        "changed": changed.len(),
        "nodes": names(changed),
        "edit": edited.edit,
        "note": note(&edited.notes),
    })))
}
