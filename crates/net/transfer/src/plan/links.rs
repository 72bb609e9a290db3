//! Which links are new. They have no IDs, so they are known by their ends.

use std::collections::HashMap;

use net_model::{DeviceId, Link, LinkEnd, LinkSource};

use super::Plan;
use crate::document::{EndEntry, LinkEntry};

/// Leaves out the `ifIndex`, which for a node is in TWSNMP FK's database but not in its map.
fn identity(link: &Link) -> (LinkSource, [(DeviceId, String); 2]) {
    let mut ends = link.ends.clone().map(|end| (end.device, end.port));
    ends.sort();
    (link.source, ends)
}

impl Plan<'_> {
    pub(super) fn add_links(&mut self, entries: &[LinkEntry]) {
        // Counted, since two cables may join the same two nodes.
        let mut stored: HashMap<_, usize> = HashMap::new();
        for link in &self.planning.links {
            *stored.entry(identity(link)).or_default() += 1;
        }
        for entry in entries {
            let [(a, name_a), (b, name_b)] = entry.ends.each_ref().map(|end| self.end(end));
            let name = format!("{name_a} - {name_b}");
            let (Some(a), Some(b)) = (a, b) else {
                let text = "all of it, since one of its ends is not imported";
                self.findings.leave_out(&format!("link `{name}`"), text);
                continue;
            };
            let link = Link {
                source: entry.source,
                ends: [a, b],
                label: entry.label.clone(),
            };
            if let Some(count @ 1..) = stored.get_mut(&identity(&link)) {
                *count -= 1;
                self.existing.links += 1;
            } else {
                self.list("link", None, name, format!("{:.80}", link.label));
                self.additions.links.push(link);
            }
        }
    }

    /// Returns the end if it is imported, and its name for the report.
    fn end(&self, entry: &EndEntry) -> (Option<LinkEnd>, String) {
        let Some((id, name)) = self.devices.get(&(entry.kind, entry.id)) else {
            return (None, format!("{} {}", entry.kind, entry.id));
        };
        let end = LinkEnd {
            device: *id,
            if_index: entry.if_index,
            port: entry.port.clone(),
        };
        let name = format!("{name} {:.80}", entry.port);
        (Some(end), name.trim_end().to_owned())
    }
}
