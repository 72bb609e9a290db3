//! `describe_node`.

use std::sync::Arc;

use jiff::Timestamp;
use mcp_kit::{Call, Reply, Tool, ToolResult};
use net_diagnose::Topology;
use net_model::{Device, DeviceId, InterfaceStatus, Log, LogLine, Survey};
use net_monitor::{Monitor, PollingView, vendor};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::twsnmp::local_time;

const MOST_POLLINGS: usize = 12;
const MOST_NEIGHBOURS: usize = 12;
const MOST_ADDRESSES: usize = 8;
const RECENT: usize = 5;
const MOST_CHARACTERS: usize = 160;

pub(super) fn tool() -> Tool<Monitor> {
    let description = "Tells all about one node or network: what it is, its state, uptime, pollings, \
        switch port, neighbours, and recent events and logs.";
    Tool::reads("describe_node", description, describe_node)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Its name, ID or address.
    node: String,
}

fn brief(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Without the members that say nothing.
fn known(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null() && *value != "" && *value != json!([]));
    }
    object
}

/// How many there are, if not all are shown.
fn total(count: usize, shown: usize) -> Option<usize> {
    (count > shown).then_some(count)
}

fn polling(
    monitor: &Monitor,
    PollingView {
        polling, status, ..
    }: &PollingView,
) -> Value {
    let rtt = status.values.get("rtt").and_then(|it| it.as_number());
    known(json!({
        "id": polling.id,
        "name": polling.name,
        "type": polling.kind,
        "level": polling.level,
        "interval": polling.interval.as_secs(),
        "expect": brief(&polling.expect),
        "state": status.state,
        "since": status.since.map(local_time),
        "rtt_ms": rtt.map(|nanoseconds| (nanoseconds / 1e3).round() / 1e3),
        "error": status.error().map(brief),
        "maintenance_until": monitor.inventory().muted_until(polling.node, Some(polling.id)).map(local_time),
    }))
}

fn system(survey: &Survey, now: Timestamp) -> Option<Value> {
    let identity = &survey.tables.as_ref()?.identity;
    Some(known(json!({
        "name": brief(&identity.name),
        "description": brief(&identity.description),
        "location": brief(&identity.location),
        "contact": brief(&identity.contact),
        "addresses": identity.addresses[..identity.addresses.len().min(MOST_ADDRESSES)],
        "read": survey.tables.as_ref().map(|it| it.read).filter(|read| now.duration_since(*read).as_hours() > 0).map(local_time),
    })))
}

fn interfaces(survey: &Survey) -> Option<Value> {
    let reading = survey.interfaces.as_ref()?;
    let all = &reading.interfaces;
    Some(known(json!({
        "total": all.len() + reading.unread,
        "up": all.iter().filter(|it| it.status == InterfaceStatus::Up).count(),
        "note": reading.shortfall().map(|it| format!("it {it}")),
    })))
}

fn neighbours(topology: &Topology, id: DeviceId) -> Vec<Value> {
    let row = |(side, link): &(usize, net_diagnose::ShownLink<'_>)| {
        let (near, far) = (&link.ends[*side], &link.ends[1 - side]);
        known(
            json!({ "name": brief(far.name), "port": near.port, "remote_port": brief(far.port), "source": link.source }),
        )
    };
    topology.links_of(id).iter().map(row).collect()
}

fn log_line(log: Log, line: &LogLine<'_>) -> Value {
    known(json!({
        "time": local_time(line.time),
        "log": log,
        "level": (log == Log::Syslog).then(|| line.priority.level()),
        "tag": brief(line.tag),
        "text": brief(line.text),
    }))
}

fn describe(monitor: &Monitor, device: &Device, events: Vec<Value>, logs: Vec<Value>) -> Value {
    let (now, id) = (Timestamp::now(), device.id());
    let (topology, survey) = (
        monitor.topologies().topology(device.site()),
        monitor.surveys().of(device),
    );
    let node = device.node();
    let mut pollings = node
        .map(|node| monitor.inventory().pollings_of(node))
        .unwrap_or_default();
    pollings.sort_by_key(|view| std::cmp::Reverse(view.status.state));
    let state = monitor.problems().state_of(device);
    let agent = monitor.collector().agent_status(device);
    let problems = if state.is_failure() {
        monitor.problems().problems(now)
    } else {
        Vec::new()
    };
    let cause = problems.iter().find(|it| it.cuts_off(id));
    let affected = problems
        .iter()
        .find(|it| it.device.id() == id)
        .map(|it| it.affected.len());
    let macs = topology.macs_of(id);
    let edge = topology.switch_port(id);
    let neighbours = neighbours(&topology, id);
    let booted = survey
        .interfaces
        .as_ref()
        .and_then(|it| Some((it.booted?, it.read)));
    let (id, description) = match device {
        Device::Node(it) | Device::Both(it, _) => (it.id.to_string(), &it.description),
        Device::Network(it) => (it.id.to_string(), &it.description),
    };
    known(json!({
        "node": device.name(),
        "id": id,
        "address": device.host(),
        "site": Some(device.site()).filter(|site| *site != monitor.site()),
        "description": brief(description),
        "state": state,
        "error": agent.iter().map(|it| &it.error).chain(device.network().map(|it| &it.error)).find(|it| !it.is_empty()).map(|it| brief(it)),
        "cut_off_by": cause.map(|it| it.device.name()),
        "cuts_off": affected.filter(|count| *count > 0),
        "maintenance_until": monitor.inventory().muted_until(device.id(), None).map(local_time),
        "maintenance": Some(super::maintenance::rows(monitor, device)).filter(|it| !it.is_empty()),
        "mac": macs.first(),
        "vendor": macs.first().map(|mac| vendor(*mac)),
        "system": system(&survey, now),
        "booted": booted.map(|(booted, _)| local_time(booted)),
        "uptime_seconds": booted.map(|(booted, read)| read.duration_since(booted).as_secs()),
        "interfaces": interfaces(&survey),
        "switch_port": edge.map(|it| known(json!({
            "switch": it.switch.name(), "port": it.port, "vlan": it.vlan, "last_seen": local_time(it.last_seen),
            "status": monitor.problems().is_port_down(&it).then_some(InterfaceStatus::Down),
        }))),
        "pollings": pollings.iter().take(MOST_POLLINGS).map(|view| polling(monitor, view)).collect::<Value>(),
        "pollings_total": total(pollings.len(), MOST_POLLINGS),
        "neighbours": neighbours[..neighbours.len().min(MOST_NEIGHBOURS)],
        "neighbours_total": total(neighbours.len(), MOST_NEIGHBOURS),
        "events": events,
        "logs": logs,
    }))
}

async fn describe_node(
    monitor: Arc<Monitor>,
    call: Call,
    Arguments { node }: Arguments,
) -> ToolResult {
    let device = monitor.inventory().device(&node)?;
    let (mut events, mut logs) = (Vec::new(), Vec::new());
    if let Some(node) = device.node() {
        let recent = monitor
            .store()
            .node_events(node.id, RECENT)
            .await?
            .into_iter();
        events.extend(recent.map(
            |it| json!({ "time": local_time(it.time), "level": it.level, "text": brief(&it.text) }),
        ));
    }
    let aliases = monitor.receivers().aliases(&device).await?;
    for &log in Log::ALL {
        logs.extend(
            monitor
                .recent_lines(device.site(), &aliases, log, RECENT, |line| {
                    (line.time, log_line(log, line))
                })
                .await?,
        );
    }
    logs.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
    let logs = logs
        .into_iter()
        .take(RECENT)
        .map(|(_, line)| line)
        .collect();
    call.blocking(move |_| Reply::json(&describe(&monitor, &device, events, logs)))
        .await
}
