//! `get_interfaces`.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use mcp_kit::{Call, Entry, Paging, Tool, ToolError, ToolResult};
use net_model::{Interface, InterfaceStatus};
use net_monitor::{InterfacesView, Monitor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::device::check_restriction;
use super::topology::joined;
use crate::twsnmp::local_time;

const RANKED: usize = 20;
const NAMED_IN_NOTE: usize = 5;
const TIME_TO_ANSWER: Duration = Duration::from_secs(1);

pub(super) fn tool() -> Tool<Monitor> {
    let description = "Ranks the network's interfaces, or lists a node's: status, traffic, utilization (%), \
        and errors, discards and flaps in 24 h. Use it to find why the network is slow.";
    Tool::reads("get_interfaces", description, get_interfaces).open_world()
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Sort {
    Utilization,
    Traffic,
    Errors,
    Discards,
    Flaps,
    Index,
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A node or a switch.
    node: Option<String>,
    /// Highest first. Default: utilization, or index for a node.
    sort: Option<Sort>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Answer<'a> {
    interfaces: Vec<Entry<&'a Found<'a>>>,
    total: usize,
    #[serde(skip_serializing_if = "str::is_empty")]
    note: &'a str,
}

#[derive(Serialize)]
struct Row<'a> {
    node: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<&'a str>,
    index: u32,
    name: &'a str,
    alias: &'a str,
    status: InterfaceStatus,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    disabled: bool,
    speed_bps: Option<u64>,
    in_bps: Option<u64>,
    out_bps: Option<u64>,
    utilization: Option<f64>,
    errors: Option<u64>,
    discards: Option<u64>,
    flaps: Option<u64>,
    /// When it was last read, if that is too long ago.
    #[serde(skip_serializing_if = "Option::is_none")]
    stale_since: Option<String>,
}

struct Found<'a> {
    view: &'a InterfacesView,
    interface: &'a Interface,
}

impl<'a> Found<'a> {
    /// How it was when its agent fell silent is not how it is now.
    fn current(&self) -> Option<&'a Interface> {
        (!self.view.is_stale).then_some(self.interface)
    }

    fn traffic(&self) -> Option<u64> {
        let it = self.current()?;
        [it.in_bps, it.out_bps]
            .into_iter()
            .flatten()
            .reduce(u64::saturating_add)
    }

    /// What is unknown comes last. Among equals, other trouble and then traffic decide.
    fn rank(&self, sort: Sort) -> impl Ord + use<> {
        let it = self.interface;
        let measure = match sort {
            Sort::Utilization => self
                .current()
                .and_then(Interface::utilization)
                .map(|percent| (percent * 1e6) as u64),
            Sort::Traffic => self.traffic(),
            Sort::Errors => it.errors,
            Sort::Discards => it.discards,
            Sort::Flaps => it.flaps,
            Sort::Index => None,
        };
        Reverse((
            measure,
            [it.flaps, it.errors, it.discards].map(Option::unwrap_or_default),
            self.traffic(),
        ))
    }

    fn row(&self, own_site: &str) -> Row<'a> {
        let (it, current) = (self.interface, self.current());
        let stale = self.view.reading.as_ref().filter(|_| self.view.is_stale);
        Row {
            node: self.view.device.name(),
            site: Some(self.view.device.site()).filter(|site| *site != own_site),
            index: it.index,
            name: &it.name,
            alias: &it.alias,
            status: current.map(|it| it.status).unwrap_or_default(),
            disabled: it.is_disabled,
            speed_bps: it.speed_bps,
            in_bps: current.and_then(|it| it.in_bps),
            out_bps: current.and_then(|it| it.out_bps),
            utilization: current
                .and_then(Interface::utilization)
                .map(|percent| (percent * 100.0).round() / 100.0),
            errors: it.errors,
            discards: it.discards,
            flaps: it.flaps,
            stale_since: stale.map(|reading| local_time(reading.read)),
        }
    }
}

async fn get_interfaces(monitor: Arc<Monitor>, call: Call, arguments: Arguments) -> ToolResult {
    let Arguments {
        node,
        sort,
        mut paging,
    } = arguments;
    let one = match &node {
        Some(given) => Some(of_one(&monitor, &call, given, paging.cursor.is_none()).await?),
        None => None,
    };
    let sort = sort.unwrap_or(if one.is_some() {
        Sort::Index
    } else {
        Sort::Utilization
    });
    if one.is_none() {
        paging.limit.get_or_insert(RANKED);
    }
    call.blocking(move |call| {
        let views = one.map_or_else(|| monitor.collector().all_interfaces(), |view| vec![view]);
        let mut found = Vec::new();
        for view in &views {
            let interfaces = view.reading.iter().flat_map(|reading| &reading.interfaces);
            found.extend(interfaces.map(|interface| Found { view, interface }));
        }
        if sort != Sort::Index {
            found.sort_by_cached_key(|it| it.rank(sort));
        }
        let note = note(&views, &found);
        let unread: usize = views
            .iter()
            .flat_map(|it| &it.reading)
            .map(|it| it.unread)
            .sum();
        call.pager(&paging, ())?.of(&found).object(
            |it| it.row(monitor.site()),
            |interfaces| Answer {
                interfaces,
                total: found.len() + unread,
                note: &note,
            },
        )
    })
    .await
}

async fn of_one(
    monitor: &Monitor,
    call: &Call,
    given: &str,
    may_read: bool,
) -> Result<InterfacesView, ToolError> {
    let view = monitor
        .collector()
        .interfaces_of(monitor.inventory().device(given)?);
    if !may_read || !monitor.collector().wants_reading(&view) {
        return Ok(view);
    }
    let device = view.device;
    check_restriction(monitor, call, device.host()).await?;
    let reading = tokio::time::timeout_at(
        call.deadline() - TIME_TO_ANSWER,
        monitor.collector().read_interfaces_now(&device),
    );
    let outcome = reading
        .await
        .unwrap_or_else(|_| Err("its agent is slow; ask again in a minute".to_owned()));
    let view = monitor.collector().interfaces_of(device);
    match outcome {
        Err(error) if view.reading.is_none() => Err(ToolError::new(format!(
            "the interfaces of {} cannot be read: {error}",
            view.device.name()
        ))),
        _ => Ok(view),
    }
}

fn note(views: &[InterfacesView], found: &[Found]) -> String {
    let stale: Vec<_> = views.iter().filter(|view| view.is_stale).collect();
    let mut notes = Vec::new();
    match &stale[..] {
        [] => {}
        [
            InterfacesView {
                device,
                error: Some(error),
                ..
            },
        ] => notes.push(format!("{} cannot be read now: {error}", device.name())),
        _ => {
            let names: Vec<_> = stale
                .iter()
                .take(NAMED_IN_NOTE)
                .map(|view| view.device.name())
                .collect();
            let more = match stale.len() - names.len() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            notes.push(format!(
                "there is no current reading of {}{more}",
                names.join(", ")
            ));
        }
    }
    notes.extend(joined(views.iter().filter_map(|view| {
        let shortfall = view.reading.as_ref()?.shortfall()?;
        Some(format!("{} {shortfall}", view.device.name()))
    })));
    let unmeasurable = found.iter().find(|it| {
        it.current()
            .is_some_and(|it| it.outruns_its_counters() && it.in_bps.and(it.out_bps).is_none())
    });
    if let Some(Found { view, interface }) = unmeasurable {
        notes.push(format!(
            "ports such as {} on {} are too fast for 32-bit counters, so they have no rates; 64-bit ones need SNMP v2c or v3",
            interface.name,
            view.device.name()
        ));
    }
    if views.is_empty() {
        notes.push("no device has been read yet; give a node SNMP credentials with update_node, or add a switch with add_network".to_owned());
    } else if found
        .iter()
        .any(|it| it.current().is_some_and(|it| !it.outruns_its_counters()))
        && found.iter().all(|it| it.traffic().is_none())
    {
        notes.push("rates need a second reading; ask again in 15 s".to_owned());
    }
    notes.join("; ")
}
