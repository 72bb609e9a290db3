//! Adding, changing and removing a device, through its entry in one of the two lists.

use std::sync::Arc;

use net_model::{
    Device, DeviceId, DeviceKind, Invalid, PollingKind, PollingStatus, SnmpEdit, SnmpLogin, Tag,
    valid_host, valid_location, valid_name, valid_text,
};
use net_store::Change;
use net_text::{Text, catalogue};

use super::audit::Audit;
use super::{Applied, DeviceEdit, Edited, Editor, new_id, polling};
use crate::schedule::Work;
use crate::{Error, NodeView};

impl Editor {
    /// Changes the `given` node or network, or else adds one. Either joins the device that is the
    /// same box. A new node gets a ping polling. A network is read before the call returns.
    pub async fn put_device(
        &self,
        caller: &Text,
        kind: DeviceKind,
        given: Option<&str>,
        edit: DeviceEdit,
    ) -> Result<Edited<NodeView>, Error> {
        let editing = self.replication.begin_edit().await?;
        let edited = given
            .map(|it| self.inventory.listed(kind, it))
            .transpose()?;
        let mut former = edited.as_ref().and_then(|it| it.listed_as(kind));
        let is_of_both = edit.is_of_both_listings;
        if is_of_both && let Some((former, whole)) = former.as_mut().zip(edited.as_ref()) {
            former.snmp = whole.main_snmp().clone();
        }
        let gets_ping = kind == DeviceKind::Node && former.is_none() && !edit.skips_ping;
        let clears_login = edit.snmp.clear_login;
        let (part, mut applied) = self.edited_part(kind, former.clone(), edit)?;
        if let Some(old) = &edited {
            check_moves_alone(old, kind, &part, &applied)?;
        }
        let (mut device, merged) =
            self.whole_device(edited.as_deref(), part.clone(), is_of_both, &mut applied)?;
        if edited.is_some() && applied.moved && !clears_login {
            self.bring_back_logins(&mut device, &mut applied).await?;
        }
        let audit = self.audit_device(caller, kind, former.as_ref(), &part, device.id, &applied);

        let merge = merged.map(|network| Change::MergeDevice {
            network,
            node: device.id,
        });
        let mut changes = Vec::from_iter(merge);
        changes.push(Change::PutDevice(device.clone()));
        let schedules = merged.map(|network| self.merged_schedules(network, device.id));
        changes.extend(schedules.iter().flatten().cloned().map(Change::PutSchedule));
        let ping = gets_ping.then(|| polling::with_defaults(device.id, PollingKind::PING));
        let replacement = self.replacement(&self.inventory.lock(), device);
        changes.extend(replacement.changes());
        changes.extend(ping.clone().map(Change::PutPolling));
        let edit = self.commit(changes, audit).await?;

        let node = Arc::clone(&replacement.device);
        let state = {
            let mut inventory = self.inventory.lock();
            if let Some(network) = merged {
                inventory.merge_device(network, node.id);
                self.collected.forget(network);
                (schedules.into_iter().flatten()).for_each(|it| inventory.put_schedule(it));
            }
            if self.replace(&mut inventory, &replacement) && kind == DeviceKind::Node {
                self.collector.collect_soon(std::slice::from_ref(&node));
            }
            let ping = ping.map(|it| (it, PollingStatus::default()));
            for (polling, status) in replacement.restarted.into_iter().chain(ping) {
                self.restart_polling(&mut inventory, polling, status);
            }
            self.problems.state_in(&inventory, &node)
        };
        self.follow_tags().await;
        drop(editing);
        if kind == DeviceKind::Network {
            self.collector.collect_at_once(&node).await;
        }
        Ok(Edited {
            item: NodeView { node, state },
            edit,
            notes: applied.notes,
        })
    }

    /// Removes the whole device from both lists, with its pollings, and hides their history. Its events
    /// stay, and so does a listing of another name that may be another box. It returns the ID and
    /// the name that the device had in this list.
    pub async fn remove_device(
        &self,
        caller: &Text,
        kind: DeviceKind,
        given: &str,
    ) -> Result<Edited<(DeviceId, String)>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let device = self.inventory.listed(kind, given)?;
        let (id, name) = device.listing(kind).expect("it was found in that list");
        let rest = device.without(kind).map(Arc::new);
        let mut pollings = Vec::new();
        if rest.as_ref().is_none_or(|it| !it.is_node) {
            let inventory = self.inventory.lock();
            pollings.extend(inventory.pollings_of(device.id).map(|it| it.job.polling.id));
        }
        let changes = match &rest {
            None => vec![Change::RemoveDevice(device.id)],
            Some(rest) => (pollings.iter().copied().map(Change::RemovePolling))
                .chain([Change::PutDevice(Device::clone(rest))])
                .collect(),
        };
        let text = catalogue::device_removed(kind, &device.host);
        let mut audit = self.audit(caller, Some(&device), text);
        audit.event.node_name = name.to_owned();
        let edit = self.commit(changes, audit).await?;

        let mut notes = Vec::new();
        {
            let mut inventory = self.inventory.lock();
            for id in pollings {
                inventory.remove_polling(id);
                self.schedule.cancel(Work::Poll(id));
            }
            if let Some(rest) = rest {
                notes.push(catalogue::other_listing_stays(&rest.name));
                inventory.put_device(Arc::clone(&rest));
                if self.collector.note_edit(Some(&device), &rest) {
                    self.collector.collect_soon(&[rest]);
                }
            } else {
                inventory.remove_device(device.id);
                self.collected.forget(device.id);
            }
        }
        self.follow_tags().await;
        let item = (id, name.to_owned());
        Ok(Edited { item, edit, notes })
    }

    /// The device that `part` belongs to, and the stored network that thereby ceases to be one of its own.
    fn whole_device(
        &self,
        edited: Option<&Device>,
        part: Device,
        is_of_both: bool,
        applied: &mut Applied,
    ) -> Result<(Device, Option<DeviceId>), Error> {
        let device = match edited {
            Some(old) => carry_over(old, part, applied.moved, is_of_both)?,
            None => part,
        };
        let devices = &self.inventory.lock().devices;
        for kind in DeviceKind::ALL {
            devices.check_name_is_free(*kind, &device)?;
        }
        Ok(match devices.same_box(&device) {
            None => (device, None),
            Some(other) if edited.is_none() => (other.with(device), None),
            // Two pasts cannot be parted again, so an address that may be mistyped is not enough.
            Some(other) if other.name != device.name => {
                applied.notes.push(catalogue::same_address_as(&other.name));
                (device, None)
            }
            Some(network) if device.is_node => (device.with(network.clone()), Some(network.id)),
            Some(node) => (node.with(device.clone()), Some(device.id)),
        })
    }

    /// A node or a network alone, as it is after the edit.
    pub(super) fn edited_part(
        &self,
        kind: DeviceKind,
        former: Option<Device>,
        edit: DeviceEdit,
    ) -> Result<(Device, Applied), Invalid> {
        let mut part =
            former.unwrap_or_else(|| Device::new(DeviceId(new_id()), &self.site, "", ""));
        let applied = self.apply(edit, &mut part)?;
        if kind == DeviceKind::Network {
            let ports = part.network.take().map(|it| it.ports).unwrap_or_default();
            part = part.into_network(ports);
        }
        Ok((part, applied))
    }

    /// `id` is that of the whole device.
    fn audit_device(
        &self,
        caller: &Text,
        kind: DeviceKind,
        former: Option<&Device>,
        part: &Device,
        id: DeviceId,
        applied: &Applied,
    ) -> Audit {
        let text = match former {
            Some(_) => catalogue::device_updated(kind, applied.summary()),
            None => catalogue::device_added(kind, &part.host),
        };
        let mut audit = self.audit(caller, Some(part), text);
        audit.event.node = Some(id);
        let was = former.map_or(["", ""], |it| [&it.name, &it.host]);
        // Some events of a network are found by its name, which was not its own before it was added.
        if was != [&part.name, &part.host] && (former.is_some() || !part.is_node) {
            audit.event = audit.rename(id, &part.name, was);
        }
        audit
    }

    /// Whoever mends a mistyped address expects the device to be read again.
    async fn bring_back_logins(
        &self,
        device: &mut Device,
        applied: &mut Applied,
    ) -> Result<(), Error> {
        if device.agent().is_some() {
            return Ok(());
        }
        let giving = self.store.give_former_logins(self.clock.now(), device);
        if giving.await.map_err(Error::NotSaved)? {
            (applied.notes).retain(|it| !it.is(&catalogue::credentials_dropped::ENTRY));
            applied.notes.push(catalogue::credentials_are_back());
            if !applied.changed.contains(&catalogue::snmp_settings()) {
                applied.changed.push(catalogue::snmp_settings());
            }
        }
        Ok(())
    }

    fn apply(&self, edit: DeviceEdit, device: &mut Device) -> Result<Applied, Invalid> {
        let mut applied = Applied::default();
        applied.set_text("name", &mut device.name, edit.name, valid_name)?;
        applied.moved = applied.set_text("ip", &mut device.host, edit.host, valid_host)?
            | applied.set_text("site", &mut device.site, edit.site, valid_name)?;
        let text = |argument, text: &str| valid_text(argument, text.to_owned());
        applied.set_text(
            "description",
            &mut device.description,
            edit.description,
            text,
        )?;
        let tags = edit.tags.map(|it| it.checked("tags")).transpose()?;
        let is_taken = |tag: &&Tag| tags.as_ref().is_some_and(|it| !it.contains(tag));
        for tag in device.tags.iter().filter(is_taken) {
            let lost = self.lost_with_tag(tag, [&*device].into_iter());
            applied.notes.extend(lost);
        }
        applied.set("tags", &mut device.tags, tags);
        let location = edit.location.as_deref().map(valid_location).transpose()?;
        applied.set("location", &mut device.location, location);
        applied.set("x", &mut device.x, edit.x);
        applied.set("y", &mut device.y, edit.y);
        for (argument, text) in [("name", &device.name), ("ip", &device.host)] {
            if text.is_empty() {
                return Err(Invalid::new(argument, catalogue::required()));
            }
        }

        if let Some(name) = &edit.snmp.credential {
            self.check_profile(name)?;
        }
        let snmp = edit.snmp.apply(&device.snmp, applied.moved)?;
        snmp.settings.login.iter().try_for_each(SnmpLogin::check)?;
        if device.snmp != snmp.settings {
            device.snmp = snmp.settings;
            applied.changed.push(catalogue::snmp_settings());
        }
        applied.set_text("icon", &mut device.icon, edit.icon, valid_name)?;
        if snmp.dropped_login {
            applied.notes.push(catalogue::credentials_dropped());
        }

        applied.notes.extend(self.why_unpolled(device));
        Ok(applied)
    }

    fn why_unpolled(&self, device: &Device) -> Option<Text> {
        let site = &device.site;
        if *site == self.site {
            self.obstacle(&device.host, &device.snmp)
        } else if !self.store.is_shared() {
            Some(catalogue::polls_only_site(&self.site))
        } else {
            let is_unstaffed = self.cluster.leases_at(site).is_empty();
            is_unstaffed.then(|| catalogue::site_is_unstaffed(site))
        }
    }

    pub(super) fn check_profile(&self, name: &str) -> Result<(), Invalid> {
        let profiles = self.prober.profiles();
        let known = Vec::from_iter(profiles.iter().map(|it| it.name.as_str()));
        if known.contains(&name) {
            return Ok(());
        }
        // The name is not repeated, since a community is easily given here by mistake.
        let choice = if known.is_empty() {
            catalogue::none()
        } else {
            Text::verbatim(known.join(", "))
        };
        let problem = catalogue::give_known_profile(choice);
        Err(Invalid::new("credential", problem))
    }
}

/// Refuses a new address that would take along a listing of another name, which may be another box.
pub(super) fn check_moves_alone(
    old: &Device,
    kind: DeviceKind,
    part: &Device,
    applied: &Applied,
) -> Result<(), Invalid> {
    match old.without(kind) {
        Some(other) if applied.moved && other.name != part.name => Err(Invalid::new(
            "ip",
            catalogue::moves_other_device(&other.name),
        )),
        _ => Ok(()),
    }
}

/// The device with its edited entry, and with the rest of it brought in line.
pub(super) fn carry_over(
    old: &Device,
    part: Device,
    has_moved: bool,
    is_of_both: bool,
) -> Result<Device, Invalid> {
    let (is_node_edited, edited) = (part.is_node, part.snmp.clone());
    let mut new = old.with_edited(part);
    if has_moved {
        new.mac.clear();
        new.network.iter_mut().for_each(|it| it.ports.clear());
    }
    if let Some(entry) = new.network.as_mut().filter(|_| old.is_node) {
        if is_of_both && entry.name == old.name {
            entry.name.clone_from(&new.name);
        }
        let is_shared = is_of_both && (has_moved || edited != *old.main_snmp());
        let other = if is_node_edited {
            &mut entry.snmp
        } else {
            &mut new.snmp
        };
        // Settings that were the same stay so. Others lose their secrets at a new address.
        *other = match is_shared || old.snmp_settings().all(|it| *it == old.snmp) {
            true => edited,
            false => SnmpEdit::default().apply(other, has_moved)?.settings,
        };
    }
    Ok(new)
}
