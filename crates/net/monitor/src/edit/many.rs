//! One edit of many devices.

use std::sync::Arc;

use net_model::{
    Device, EditNumber, Invalid, MaintenanceTarget, RuleScope, SnmpLogin, Tag, Tags, names_of,
    some_of, valid_location,
};
use net_store::Additions;
use net_text::{Text, catalogue};

use super::{Edited, Editor};
use crate::Error;

/// Either `nodes` or `tag` selects the devices.
#[derive(Clone, Debug, Default)]
pub struct DevicesEdit {
    /// Each is a node's or a network's ID, name or address.
    pub nodes: Vec<String>,
    pub tag: Option<String>,
    pub add_tags: Tags,
    pub remove_tags: Tags,
    /// It takes the place of all their credentials.
    pub login: Option<SnmpLogin>,
    pub location: Option<String>,
    pub is_dry_run: bool,
}

#[derive(Clone, Debug)]
pub struct DevicesEdited {
    pub selected: usize,
    /// The devices that differ, as they are afterwards and in order of name.
    pub changed: Vec<Arc<Device>>,
}

impl DevicesEdit {
    /// What it does, for its event.
    fn summary(&self) -> Vec<Text> {
        let [added, removed] =
            [&self.add_tags, &self.remove_tags].map(|it| (!it.is_empty()).then_some(it));
        let parts = [
            added.map(catalogue::tags_added),
            removed.map(catalogue::tags_removed),
            self.login.as_ref().map(|login| match login {
                SnmpLogin::Profile(name) => catalogue::credential_given(name),
                SnmpLogin::Own { .. } => catalogue::snmp_settings(),
            }),
            self.location.as_ref().map(|_| catalogue::field_location()),
        ];
        parts.into_iter().flatten().collect()
    }

    fn apply(&self, old: &Device) -> Result<Device, Invalid> {
        let mut new = old.clone();
        let all = old.tags.union(&self.add_tags);
        let kept = all.iter().filter(|it| !self.remove_tags.contains(it));
        new.tags = (Tags::from_iter(kept.cloned()).checked("add_tags"))
            .map_err(|it| Invalid::new(it.argument, Text::verbatim(&old.name).then(it.problem)))?;
        if let Some(location) = &self.location {
            new.location = valid_location(location)?;
        }
        if let Some(login) = &self.login {
            let of_network = new.network.iter_mut().map(|it| &mut it.snmp);
            for settings in of_network.chain([&mut new.snmp]) {
                settings.login = Some(login.clone());
            }
        }
        Ok(new)
    }
}

impl Editor {
    /// The devices that the edit is for, in order of name.
    pub fn selection_of(&self, edit: &DevicesEdit) -> Result<Vec<Arc<Device>>, Error> {
        let mut devices = match (&edit.nodes[..], &edit.tag) {
            ([], Some(tag)) => self.inventory.tagged(tag)?.1,
            (nodes @ [_, ..], None) => {
                let found = nodes.iter().map(|given| self.inventory.device(given));
                found.collect::<Result<_, _>>()?
            }
            _ => return Err(Invalid::new("nodes", catalogue::give_nodes_or_tag()).into()),
        };
        devices.sort_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id)));
        devices.dedup_by_key(|it| it.id);
        Ok(devices)
    }

    /// Changes all the devices, or none.
    pub async fn update_devices(
        &self,
        caller: &Text,
        edit: DevicesEdit,
    ) -> Result<Edited<DevicesEdited, Option<EditNumber>>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let selected = self.selection_of(&edit)?;
        self.check_devices_edit(&edit)?;
        let mut changed = Vec::new();
        for old in &selected {
            let new = edit.apply(old)?;
            changed.extend((new != **old).then(|| Arc::new(new)));
        }
        let notes = self.surprises(&edit, &selected, &changed);
        let mut number = None;
        if let Some(names) = names_of(changed.iter()).filter(|_| !edit.is_dry_run) {
            let text = catalogue::devices_updated(changed.len(), names, Text::list(edit.summary()));
            number = Some(self.replace_devices(caller, &changed, text).await?);
        }
        let selected = selected.len();
        Ok(Edited {
            item: DevicesEdited { selected, changed },
            edit: number,
            notes,
        })
    }

    fn check_devices_edit(&self, edit: &DevicesEdit) -> Result<(), Invalid> {
        if edit.summary().is_empty() {
            return Err(Invalid::new("add_tags", catalogue::give_a_change()));
        }
        if let Some(SnmpLogin::Profile(name)) = &edit.login {
            self.check_profile(name)?;
        }
        edit.login.iter().try_for_each(SnmpLogin::check)?;
        for tag in edit.remove_tags.iter() {
            let problem = if edit.add_tags.contains(tag) {
                catalogue::tag_added_and_removed(tag)
            } else if self.inventory.devices_with_tag(tag).is_empty() {
                self.inventory.why_unused(tag)
            } else {
                continue;
            };
            return Err(Invalid::new("remove_tags", problem));
        }
        Ok(())
    }

    fn surprises(
        &self,
        edit: &DevicesEdit,
        selected: &[Arc<Device>],
        changed: &[Arc<Device>],
    ) -> Vec<Text> {
        let tag = edit.tag.clone().map(Tag::from);
        let mut notes =
            Vec::from_iter(tag.and_then(|it| self.why_tag_is_incomplete(&it, selected)));
        for tag in edit.remove_tags.iter() {
            let had_it = |it: &&Arc<Device>| self.collected.has_tag(it, tag);
            let leaving = selected.iter().filter(had_it).map(Arc::as_ref);
            notes.extend(self.lost_with_tag(tag, leaving));
        }
        let keeps_role = |it: &&Arc<Device>| {
            (self.collected.role(it)).is_some_and(|role| edit.remove_tags.contains(&role.into()))
        };
        notes.extend(names_of(selected.iter().filter(keeps_role)).map(catalogue::role_stays));
        if edit.login.is_some() {
            let obstacle = |it: &Device| {
                let obstacle = (it.site == self.site).then(|| self.obstacle(&it.host, &it.snmp));
                obstacle.flatten()
            };
            let barred = Vec::from_iter(changed.iter().filter(|it| obstacle(it).is_some()));
            let first = barred.first().and_then(|it| obstacle(it));
            let names = names_of(barred.into_iter());
            notes.extend(
                names
                    .zip(first)
                    .map(|(names, why)| catalogue::cannot_be_read(names, why)),
            );
        }
        notes
    }

    /// Says what stops on devices that the tag is taken from, since a check that stops raises no alert.
    pub(super) fn lost_with_tag<'a>(
        &self,
        tag: &Tag,
        devices: impl Iterator<Item = &'a Device>,
    ) -> Option<Text> {
        let leaves = |it: &&Device| tag.role().is_none() || self.collected.role(it) != tag.role();
        let names = devices.filter(leaves).map(|it| Text::verbatim(&it.name));
        let names = some_of(names, catalogue::more);
        let pollings = self.inventory.tag_pollings();
        let own = pollings.iter().filter(|it| it.tag == *tag);
        let own = own.map(|it| catalogue::the_polling(&it.polling.name));
        let mut things = some_of(own, catalogue::more);
        let scope = RuleScope::Tag(tag.clone());
        let has_rules = self.inventory.rules().iter().any(|it| it.scope == scope);
        things.extend(has_rules.then(catalogue::limits_of_tag));
        let schedules = self.schedules_of(&MaintenanceTarget::Tag(tag.clone()));
        things.extend((!schedules.is_empty()).then(catalogue::maintenance_of_tag));
        (!names.is_empty() && !things.is_empty())
            .then(|| catalogue::lost_with_tag(tag, Text::list(names), Text::list(things)))
    }

    async fn replace_devices(
        &self,
        caller: &Text,
        devices: &[Arc<Device>],
        text: Text,
    ) -> Result<EditNumber, Error> {
        let additions = Additions {
            devices: Vec::from_iter(devices.iter().map(|it| Device::clone(it))),
            ..Additions::default()
        };
        let only = devices.first().filter(|_| devices.len() == 1);
        let audit = self.audit(caller, only.map(Arc::as_ref), text);
        self.commit_additions(additions, Vec::new(), audit, None)
            .await
    }
}
