//! Adds what a scan found.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use net_model::{DeviceId, Network, Node, Polling, PollingKind, one_line};
use net_store::Additions;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::plan::{Boxes, Names, icon};
use super::{Discovery, FoundHost, Scan, counted};
use crate::edit::{new_id, with_defaults};
use crate::excerpt::some_of;
use crate::{DEFAULT_POSITION, Error};

const DESCRIPTION_CHARACTERS: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub struct Adoption {
    /// Addresses that answered.
    pub found: usize,
    /// Those of them that belong to a node that was there, or to one that is added under another.
    pub existing: usize,
    pub nodes: Vec<AddedHost>,
    pub networks: usize,
    pub pollings: usize,
    /// With a node that is new, or new to SNMP, at either end.
    pub links: usize,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct AddedHost {
    pub name: String,
    pub address: IpAddr,
    pub icon: String,
    pub snmp: bool,
    /// Its name has a suffix, since it was taken.
    pub renamed: bool,
}

pub(super) fn snmp_polling(node: DeviceId, mode: &str, params: String) -> Polling {
    let mut polling = Polling {
        mode: mode.to_owned(),
        params,
        ..with_defaults(node, PollingKind::Snmp)
    };
    polling.name = polling.automatic_name();
    polling
}

impl Discovery {
    /// What [`Discovery::adopt`] would add before it learns the links.
    pub fn preview_adoption(&self, scan: &Scan) -> Adoption {
        self.plan_adoption(scan).2
    }

    /// What is not learnt of the new nodes by `deadline` is left to the regular collection.
    pub async fn adopt(
        self: &Arc<Self>,
        caller: &str,
        scan: &Scan,
        deadline: Instant,
        progress: &(dyn Fn(String) + Sync),
    ) -> Result<Adoption, Error> {
        let editing = self.replication.begin_edit().await?;
        let (additions, equipped, mut adoption) = self.plan_adoption(scan);
        if additions.nodes.is_empty() && equipped.is_empty() {
            return Ok(adoption);
        }
        let new: Vec<_> = additions.nodes.iter().map(|it| it.id).collect();
        let mut text = format!(
            "added {} and {} from {}",
            counted(new.len(), "node", "nodes"),
            counted(adoption.networks, "network", "networks"),
            scan.span
        );
        if !equipped.is_empty() {
            let nodes = counted(equipped.len(), "node", "nodes");
            text += &format!(", and gave SNMP credentials to {nodes}");
        }
        let mut unread = new.clone();
        unread.extend(equipped.iter().map(|it| it.id));
        self.editor
            .add_found(caller, additions, equipped, &text)
            .await?;
        drop(editing);

        progress(format!("{text}; reading their tables and paths"));
        if timeout_at(deadline, self.learn_about(&unread))
            .await
            .is_err()
        {
            let note =
                "not every table and path is read yet; the other links follow within minutes";
            adoption.notes.push(note.to_owned());
        }
        self.topologies.remap().await;
        // The nodes are in the store, so a failure from here on is no failure of the call.
        if let Err(error) = self.settle_in(caller, &new, &unread, &mut adoption).await {
            let note =
                format!("the nodes were added without positions or traffic pollings ({error})");
            adoption.notes.push(note);
        }
        Ok(adoption)
    }

    /// Also returns the existing nodes that get credentials.
    fn plan_adoption(&self, scan: &Scan) -> (Additions, Vec<Node>, Adoption) {
        let (mut boxes, mut names) = (Boxes::default(), Names::default());
        let (mut networks, mut network_names) = (HashSet::new(), HashSet::new());
        let mut devices = self.inventory.devices();
        devices.retain(|it| it.site() == self.site);
        for device in &devices {
            if let Some(node) = device.node() {
                let tables = self.surveys.of(device).tables;
                boxes.add_known(&node.host, tables.as_ref().map(|it| &it.identity));
                names.taken.insert(node.name.clone());
            }
            if let Some(network) = device.network() {
                networks.insert(network.host.clone());
                network_names.insert(&network.name);
                names.taken.insert(network.name.clone());
            }
        }
        let new = boxes.new_among(&scan.hosts);
        let mut additions = Additions::default();
        let mut adoption = Adoption {
            found: scan.hosts.len(),
            existing: scan.hosts.len() - new.len(),
            notes: scan.notes.clone(),
            ..Adoption::default()
        };
        for host in &new {
            let (name, renamed) = names.take(host);
            let node = self.node_for(host, name);
            let pollings = &mut additions.pollings;
            pollings.extend(
                host.answers_ping
                    .then(|| with_defaults(node.id, PollingKind::Ping)),
            );
            if let Some(agent) = &host.agent {
                pollings.push(snmp_polling(node.id, "sysUpTime", String::new()));
                if agent.identity.bridges && !networks.contains(&node.host) {
                    additions.networks.push(network_for(&node));
                }
            }
            adoption.nodes.push(AddedHost {
                name: node.name.clone(),
                address: host.address,
                icon: node.icon.clone(),
                snmp: host.agent.is_some(),
                renamed,
            });
            additions.nodes.push(node);
        }
        let mut equipped = Vec::new();
        for (node, host) in self.nodes_to_equip(&devices, scan) {
            if !self.polls_uptime(&node) {
                additions
                    .pollings
                    .push(snmp_polling(node.id, "sysUpTime", String::new()));
            }
            let bridges = host.agent.as_ref().is_some_and(|it| it.identity.bridges);
            if bridges && !networks.contains(&node.host) {
                let mut network = network_for(&node);
                if network_names.contains(&network.name) {
                    (network.name, _) = names.take(host);
                }
                additions.networks.push(network);
            }
            equipped.push(node);
        }
        if !equipped.is_empty() {
            let names = some_of(equipped.iter().map(|it| it.name.clone()), "more").join(", ");
            adoption.notes.push(format!(
                "existing nodes without SNMP credentials get those that worked: {names}"
            ));
        }
        let deaf = new.iter().filter(|host| !host.answers_ping).count();
        adoption.notes.extend((deaf > 0).then(|| {
            let count = counted(deaf, "host", "hosts");
            format!("{count} answered ARP but not ping, and got no ping polling")
        }));
        (adoption.networks, adoption.pollings) =
            (additions.networks.len(), additions.pollings.len());
        (additions, equipped, adoption)
    }

    fn node_for(&self, host: &FoundHost, name: String) -> Node {
        let agent = host.agent.as_deref();
        let description = agent.map_or("", |it| &it.identity.description);
        Node {
            id: DeviceId(new_id()),
            site: self.site.clone(),
            name,
            host: host.address.to_string(),
            mac: host.mac.map(|mac| mac.to_string()).unwrap_or_default(),
            icon: icon(agent.map(|it| &it.identity)).to_owned(),
            description: one_line(description, DESCRIPTION_CHARACTERS),
            x: DEFAULT_POSITION,
            y: DEFAULT_POSITION,
            snmp: agent.map(|it| it.snmp.clone()).unwrap_or_default(),
        }
    }
}

fn network_for(node: &Node) -> Network {
    Network {
        id: DeviceId(new_id()),
        site: node.site.clone(),
        name: node.name.clone(),
        host: node.host.clone(),
        description: node.description.clone(),
        x: node.x,
        y: node.y,
        snmp: node.snmp.clone(),
        ports: Vec::new(),
        error: String::new(),
    }
}
