//! `snmpwalk`.

use std::sync::Arc;
use std::time::Duration;

use mcp_kit::{Call, Paging, Tool, ToolError, ToolResult};
use net_monitor::Monitor;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;

use super::device::DeviceArguments;
use super::{NamedValue, name_of, resolve_object};
use crate::twsnmp::OLD_SNMP_MODE;

/// What a row takes besides its name and value.
const ROW_BYTES: usize = r#"{"Name":"","Value":""},"#.len();

/// Once a walk without `limit` is sure to be refused, it goes on only this long, to give its size.
const TIME_TO_MEASURE: Duration = Duration::from_secs(2);

pub(in crate::tools) fn tool() -> Tool<Monitor> {
    let description =
        "Reads the SNMP values under a MIB object. Give `limit` to page a large subtree.";
    Tool::reads("snmpwalk", description, snmpwalk)
        .open_world()
        .argument_alias(OLD_SNMP_MODE, "snmp_mode")
        .when_missing("target", "no target")
        .when_missing("mib_object_name", "no mib_object_name")
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    device: DeviceArguments,
    /// Such as system, ifDescr.1, IF-MIB::ifTable or .1.3.6.1.
    mib_object_name: String,
    /// Give each Name as numbers.
    numeric: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

async fn snmpwalk(monitor: Arc<Monitor>, call: Call, arguments: Arguments) -> ToolResult {
    let mibs = monitor.prober().mibs();
    let root = resolve_object(&mibs, &arguments.mib_object_name)?;
    let pager = call.pager(&arguments.paging, ())?;
    let device = arguments.device.find(&monitor, &call).await?;
    let session = device.session(&call);
    let mut walk = match pager.after::<String>()? {
        Some(last) => session.walk_after(&root, &mibs.resolve(&last)?),
        None => session.walk(&root),
    };

    let (limit, budget) = (arguments.paging.limit, call.max_result_bytes());
    let mut rows = Vec::new();
    let mut size = 0;
    let mut too_large_since = None;
    let failure = loop {
        let binding = match walk.next().await {
            Ok(Some(binding)) => binding,
            Ok(None) => break None,
            Err(error) => break Some(error),
        };
        let oid = binding.oid.clone();
        let row = NamedValue {
            name: name_of(&mibs, &oid, arguments.numeric == Some(true)),
            value: device.render(&mibs, binding),
        };
        call.report_progress(format!(
            "{} values read, up to {}",
            rows.len() + 1,
            row.name
        ));
        // One row past the page shows that there is more.
        let is_past_page = limit.is_some_and(|limit| rows.len() >= limit || size > budget);
        size += ROW_BYTES + row.name.len() + row.value.len();
        rows.push((oid, row));
        if is_past_page {
            break None;
        }
        if limit.is_none()
            && size > budget
            && too_large_since.get_or_insert_with(Instant::now).elapsed() > TIME_TO_MEASURE
        {
            return Err(ToolError::new(format!(
                "the result is over {size} bytes and the limit is {budget} (--max-result-bytes); pass `limit` \
                 to page through its more than {} rows, or narrow it with `mib_object_name`",
                rows.len()
            )));
        }
    };

    let cause = match &failure {
        Some(error) => Some(device.explain(&call, error).await),
        None => None,
    };
    let listing = pager.of(&rows).keyed_by(|(oid, _)| net_mib::numeric(oid));
    match cause {
        None => listing.array(|&(_, row)| row, &["mib_object_name"]),
        Some(cause) if rows.is_empty() => Err(ToolError::new(cause)),
        Some(cause) => Err(listing.ended_early(|&(_, row)| row, &cause)),
    }
}
