//! `snmp_table`.

use std::collections::HashMap;
use std::sync::Arc;

use mcp_kit::{Call, Paging, Tool, ToolError, ToolResult};
use net_mib::{Access, Mibs, Object, Value};
use net_monitor::Monitor;
use net_probe::snmp::{Binding, Problem, Row};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::device::{Device, DeviceArguments};

pub(in crate::tools) fn tool() -> Tool<Monitor> {
    Tool::reads(
        "snmp_table",
        "Reads an SNMP table as rows, with indexes decoded.",
        snmp_table,
    )
    .open_world()
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    device: DeviceArguments,
    /// Such as ifTable.
    table: String,
    /// Only these.
    columns: Option<Vec<String>>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Page<'a, R> {
    columns: &'a [&'a str],
    rows: Vec<R>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

type Cells = Vec<Option<String>>;

async fn snmp_table(monitor: Arc<Monitor>, call: Call, arguments: Arguments) -> ToolResult {
    let mibs = monitor.prober().mibs();
    let layout = Layout::new(
        &mibs,
        &arguments.table,
        &arguments.columns.unwrap_or_default(),
    )?;
    let pager = call.pager(&arguments.paging, ())?;
    let device = arguments.device.find(&monitor, &call).await?;
    let session = device.session(&call);
    let mut walk = session.walk_table(
        &layout.oids,
        &pager.after::<Vec<u32>>()?.unwrap_or_default(),
    );

    let limit = arguments.paging.limit.unwrap_or(usize::MAX);
    let mut rows: Vec<(Vec<u32>, Cells)> = Vec::new();
    let mut positions = HashMap::new();
    let mut size = 0;
    let failure = loop {
        let row = match walk.next().await {
            Ok(Some(row)) => row,
            Ok(None) => break None,
            Err(error) => break Some(error),
        };
        // One row past the page shows that there is more.
        let is_past_page = rows.len() >= limit || size > call.max_result_bytes();
        let index = row.index.clone();
        let cells = layout.cells(&mibs, &device, row);
        let position = *positions.entry(index.clone()).or_insert(rows.len());
        if let Some((_, earlier)) = rows.get_mut(position) {
            earlier
                .iter_mut()
                .zip(cells)
                .filter(|(_, cell)| cell.is_some())
                .for_each(|(slot, cell)| *slot = cell);
            continue;
        }
        size += serde_json::to_vec(&cells)?.len();
        rows.push((index, cells));
        call.report_progress(format!("{} rows read", rows.len()));
        if is_past_page {
            break None;
        }
    };

    let cause = match &failure {
        Some(error) if rows.is_empty() => {
            return Err(ToolError::new(device.explain(&call, error).await));
        }
        Some(error) if error.problem != Problem::OutOfTime => {
            Some(device.explain(&call, error).await)
        }
        _ => None,
    };
    let mut listing = pager.of(&rows).keyed_by(|(index, _)| index.clone());
    if failure.is_some() {
        listing = listing.partial(None);
    }
    listing.object(
        |&(_, cells)| cells,
        |rows| Page {
            columns: &layout.names,
            rows,
            error: cause.as_deref(),
        },
    )
}

/// The index comes first, then the columns that are not part of it.
struct Layout<'a> {
    entry: Object<'a>,
    names: Vec<&'a str>,
    index_width: usize,
    /// Of the columns that are read.
    oids: Vec<Vec<u32>>,
}

impl<'a> Layout<'a> {
    fn new(mibs: &'a Mibs, table: &str, wanted: &[String]) -> Result<Layout<'a>, ToolError> {
        let oid = mibs
            .resolve(table)
            .map_err(|error| ToolError::argument("table", error))?;
        let Some(entry) = mibs.object(&oid).and_then(Object::row) else {
            let problem = format!(
                "`{}` is not a known table; find one with search_mib, or use snmpwalk",
                mibs.name(&oid)
            );
            return Err(ToolError::argument("table", problem));
        };
        let index = entry.index();
        let is_index = |column: &Object| index.iter().any(|part| part.oid() == column.oid());
        let mut readable = entry.columns();
        readable.retain(|column| {
            !matches!(
                column.access(),
                Access::NotAccessible | Access::AccessibleForNotify
            )
        });

        let mut read = Vec::new();
        for name in wanted {
            let oid = mibs.resolve(name).ok();
            let is_named = |column: &&Object| column.name() == name || Some(column.oid()) == oid;
            match readable.iter().find(is_named) {
                Some(column)
                    if read
                        .iter()
                        .any(|known: &Object| known.name() == column.name()) => {}
                Some(column) => read.push(*column),
                None if index.iter().any(|part| is_named(&part)) => {}
                None => {
                    let names: Vec<_> = readable.iter().map(|column| column.name()).collect();
                    return Err(ToolError::argument(
                        "columns",
                        format!("`{name:.64}` is not one of {}", names.join(", ")),
                    ));
                }
            }
        }
        if wanted.is_empty() {
            read = readable.clone();
        }
        // The index needs no request of its own, unless nothing else shows which rows there are.
        read.retain(|column| !is_index(column));
        let only_index = read.is_empty();
        if only_index {
            read.extend(readable.first());
        }

        let mut names: Vec<&str> = index.iter().map(|part| part.name()).collect();
        if names.is_empty() {
            names.push("index");
        }
        let index_width = names.len();
        if !only_index {
            names.extend(read.iter().map(|column| column.name()));
        }
        Ok(Layout {
            entry,
            names,
            index_width,
            oids: read.iter().map(|column| column.oid()).collect(),
        })
    }

    fn cells(&self, mibs: &Mibs, device: &Device, Row { index, cells }: Row) -> Cells {
        let render = |column: &[u32], value: Value| {
            device.render(
                mibs,
                Binding {
                    oid: [column, &index].concat(),
                    value,
                },
            )
        };
        let mut row: Cells = match self.entry.decode_index(&index) {
            Some(parts) => parts
                .into_iter()
                .map(|(part, value)| Some(render(&part.oid(), value)))
                .collect(),
            None => vec![Some(net_mib::numeric(&index))],
        };
        row.resize(self.index_width, None);
        row.extend(
            self.oids
                .iter()
                .zip(cells)
                .map(|(column, cell)| Some(render(column, cell?))),
        );
        row.truncate(self.names.len());
        row
    }
}
