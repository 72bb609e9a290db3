//! What of a file is new. An import only adds: what is stored stays as it is, so that a second one
//! undoes no edit.

mod devices;
mod links;
mod pollings;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use net_model::{DeviceId, Port, PortState};
use net_monitor::{BulkEdit, Error, Monitor, Planning};
use net_store::Additions;
use serde::{Deserialize, Serialize};

use self::devices::Placed;
use self::pollings::Pollings;
use crate::device::Device;
use crate::document::{DeviceEntry, DeviceKind, Id};
use crate::report::{Findings, device_subject};
use crate::{Addition, Counts, Format, Report, Source};

/// It holds the file's secrets, and is serialised only for the way to the running monitor.
#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    pub source: Source,
    /// In place of the monitor's site, and of any that the file names.
    pub site: Option<String>,
    pub dry_run: bool,
}

struct Plan<'a> {
    planning: &'a Planning,
    site: Option<String>,
    format: Format,
    additions: Additions,
    listed: Vec<Addition>,
    existing: Counts,
    findings: Findings,
    /// The ID and the name here, of each device by its ID in the file.
    devices: HashMap<(DeviceKind, Id), (Id, String)>,
}

impl Import {
    pub async fn run(self, monitor: &Arc<Monitor>) -> Result<Report, Error> {
        monitor
            .editor()
            .add_in_bulk(|planning| self.plan(planning))
            .await
    }

    fn plan(self, planning: &Planning) -> (Option<BulkEdit>, Report) {
        let Source {
            name,
            format,
            document,
            findings,
        } = self.source;
        let mut plan = Plan {
            planning,
            site: self.site,
            format,
            additions: Additions::default(),
            listed: Vec::new(),
            existing: Counts::default(),
            findings,
            devices: HashMap::new(),
        };
        plan.add_nodes(&document.nodes);
        plan.add_networks(&document.networks);
        plan.add_links(&document.links);
        plan.note_other_sites();

        let additions = plan.additions;
        let added = Counts {
            nodes: additions.nodes.len(),
            networks: additions.networks.len(),
            pollings: additions.pollings.len(),
            links: additions.links.len(),
        };
        let summary = format!("imported {added} from {name}");
        let is_needed = !self.dry_run && added != Counts::default();
        let report = Report {
            format,
            dry_run: self.dry_run,
            added,
            existing: plan.existing,
            additions: plan.listed,
            left_out: plan.findings.left_out,
            notes: plan.findings.notes,
        };
        (is_needed.then_some(BulkEdit { additions, summary }), report)
    }
}

impl Plan<'_> {
    fn add_nodes(&mut self, entries: &[DeviceEntry]) {
        let stored = &self.planning.stored;
        let devices: Vec<_> = stored.nodes.iter().map(Device::from).collect();
        let mut pollings = Pollings::new(stored);
        for Placed {
            entry,
            device,
            is_new,
        } in self.place(DeviceKind::Node, entries, &devices)
        {
            let pollings_before = self.additions.pollings.len();
            self.add_pollings(&mut pollings, &device, &entry.pollings);
            if !is_new {
                self.existing.nodes += 1;
                continue;
            }
            // In our own export, a node has none because its user removed them.
            if self.additions.pollings.len() == pollings_before && self.format != Format::Export {
                let mut ping = self.planning.first_polling(DeviceId(device.id.0));
                ping.id.0 = Id::derived(&[&device.id.to_string(), &ping.name]).0;
                self.add_polling(ping, &device.name);
            }
            self.additions.nodes.push(device.into_node());
        }
        self.note_refused_pollings(&pollings);
    }

    fn add_networks(&mut self, entries: &[DeviceEntry]) {
        let stored = self.planning.stored.networks.iter();
        let devices: Vec<_> = stored.map(Device::from).collect();
        for placed in self.place(DeviceKind::Network, entries, &devices) {
            if !placed.is_new {
                self.existing.networks += 1;
                continue;
            }
            let subject = device_subject(DeviceKind::Network, &placed.device.name);
            let mut names = BTreeMap::new();
            for port in &placed.entry.ports {
                if let Some(earlier) = names.insert(port.index, &port.name) {
                    let text = format!("its port `{earlier:.80}`, whose index another has too");
                    self.findings.leave_out(&subject, text);
                }
            }
            let ports = names.into_iter().map(|(index, name)| Port {
                index,
                name: name.clone(),
                state: PortState::Unknown,
            });
            let network = placed.device.into_network(ports.collect());
            self.additions.networks.push(network);
        }
    }

    fn note_other_sites(&mut self) {
        let own = self.planning.own_site();
        let nodes = self.additions.nodes.iter().map(|it| &it.site);
        let networks = self.additions.networks.iter().map(|it| &it.site);
        let others: BTreeSet<_> = nodes.chain(networks).filter(|it| *it != own).collect();
        for site in others {
            let text = format!("only a monitor with that --site polls it; this one has `{own}`");
            self.findings.note(&format!("site `{site}`"), text);
        }
    }

    fn list(&mut self, kind: impl ToString, id: Option<Id>, name: String, detail: String) {
        self.listed.push(Addition {
            kind: kind.to_string(),
            id: id.map(String::from),
            name,
            detail,
        });
    }
}
