//! `snmpwalk`, `snmp_table` and `snmpset`.

use std::sync::Arc;

use mcp_kit::{Call, Paging, Reply, Tool, ToolResult};
use net_query::{AgentRequest, Query, Room, SetRequest, TableRequest, ValueType, WalkRequest};
use net_text::Text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FromSite, caller, probe_context};
use crate::twsnmp::OLD_SNMP_MODE;

fn room(call: &Call, paging: &Paging) -> Room {
    Room {
        rows: paging.limit,
        bytes: call.max_result_bytes(),
    }
}

pub(super) fn walk_tool() -> Tool<Query> {
    let description =
        "Reads the SNMP values under a MIB object. Give `limit` to page a large subtree.";
    Tool::reads("snmpwalk", description, snmpwalk)
        .open_world()
        .argument_alias(OLD_SNMP_MODE, "snmp_mode")
        .when_missing("target", "no target")
        .when_missing("mib_object_name", "no mib_object_name")
}

#[derive(Deserialize, JsonSchema)]
struct WalkArguments {
    #[serde(flatten)]
    agent: AgentRequest,
    #[serde(flatten)]
    _site: FromSite,
    /// Such as system, ifDescr.1, IF-MIB::ifTable or .1.3.6.1.
    mib_object_name: String,
    /// Give each Name as numbers.
    numeric: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

async fn snmpwalk(query: Arc<Query>, call: Call, arguments: WalkArguments) -> ToolResult {
    let (pager, context) = (call.pager(&arguments.paging, ())?, probe_context(&call));
    let request = WalkRequest {
        agent: arguments.agent,
        object: arguments.mib_object_name,
        numeric: arguments.numeric == Some(true),
        after: pager.after()?,
        room: room(&call, &arguments.paging),
    };
    let walk = query.snmp_walk(&context, request).await?;
    let listing = pager
        .of(&walk.rows)
        .keyed_by(|(oid, _)| net_mib::numeric(oid));
    match &walk.failure {
        None => listing.array(|&(_, row)| row, &["mib_object_name"]),
        Some(cause) => Err(listing.ended_early(|&(_, row)| row, &cause.to_string())),
    }
}

pub(super) fn table_tool() -> Tool<Query> {
    Tool::reads(
        "snmp_table",
        "Reads an SNMP table as rows, with indexes decoded.",
        snmp_table,
    )
    .open_world()
}

#[derive(Deserialize, JsonSchema)]
struct TableArguments {
    #[serde(flatten)]
    agent: AgentRequest,
    #[serde(flatten)]
    _site: FromSite,
    /// Such as ifTable.
    table: String,
    /// Only these.
    columns: Option<Vec<String>>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Page<'a, R> {
    columns: &'a [String],
    rows: Vec<R>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Text>,
}

async fn snmp_table(query: Arc<Query>, call: Call, arguments: TableArguments) -> ToolResult {
    let (pager, context) = (call.pager(&arguments.paging, ())?, probe_context(&call));
    let request = TableRequest {
        agent: arguments.agent,
        table: arguments.table,
        columns: arguments.columns.unwrap_or_default(),
        after: pager.after()?.unwrap_or_default(),
        room: room(&call, &arguments.paging),
    };
    let table = query.snmp_table(&context, request).await?;
    let mut listing = pager.of(&table.rows).keyed_by(|(index, _)| index.clone());
    if table.is_partial {
        listing = listing.partial(None);
    }
    let (columns, error) = (&table.columns, table.failure.as_ref());
    listing.object(
        |&(_, cells)| cells,
        |rows| Page {
            columns,
            rows,
            error,
        },
    )
}

pub(super) fn set_tool() -> Tool<Query> {
    Tool::writes("snmpset", "Writes one SNMP value to a device.", snmpset)
        .destructive()
        .open_world()
        .argument_alias(OLD_SNMP_MODE, "snmp_mode")
        .when_missing("target", "no target")
        .when_missing("mib_object_name", "no mib_object_name")
        .empty_is_value(&["value"])
        .number_is_text(&["value"])
}

#[derive(Deserialize, JsonSchema)]
struct SetArguments {
    #[serde(flatten)]
    agent: AgentRequest,
    #[serde(flatten)]
    _site: FromSite,
    /// Such as ifAdminStatus.3.
    mib_object_name: String,
    /// By default the MIB's.
    #[serde(rename = "type")]
    value_type: Option<ValueType>,
    /// A number, a label, text or hex bytes.
    value: String,
    numeric: Option<bool>,
}

async fn snmpset(query: Arc<Query>, call: Call, arguments: SetArguments) -> ToolResult {
    let request = SetRequest {
        agent: arguments.agent,
        object: arguments.mib_object_name,
        value_type: arguments.value_type,
        value: arguments.value,
        numeric: arguments.numeric == Some(true),
    };
    let (context, caller) = (probe_context(&call), caller(&call));
    let written = query.snmp_set(&context, &caller, request).await;
    Reply::json(&written?)
}
