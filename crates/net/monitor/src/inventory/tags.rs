//! Which devices have a tag: those that were given it, and those whose role it names.

use std::collections::BTreeMap;
use std::sync::Arc;

use net_model::{Device, Invalid, Role, Tag, first_of, names_of};
use net_text::{Text, catalogue};

use super::SharedInventory;
use crate::collected::SharedCollected;

/// An error lists this many of the tags that there are.
const MOST_LISTED: usize = 12;
const MOST_SUGGESTED: usize = 3;

impl SharedCollected {
    pub fn has_tag(&self, device: &Device, tag: &Tag) -> bool {
        device.tags.contains(tag) || tag.role().is_some() && self.role(device) == tag.role()
    }

    /// Names those of the devices that may have the tag once their role is read. They would be missed without a word.
    pub fn unread_roles(&self, tag: &Tag, devices: &[Arc<Device>]) -> Option<Text> {
        tag.role()?;
        let unread = (devices.iter()).filter(|it| self.awaits_role(it) && !it.tags.contains(tag));
        names_of(unread).map(catalogue::role_not_read)
    }

    /// The device's role, and then its stored tags.
    pub fn tags_of(&self, device: &Device) -> Vec<Tag> {
        let role = self.role(device).map(Tag::from);
        let role = role.filter(|it| !device.tags.contains(it));
        Vec::from_iter(role.into_iter().chain(device.tags.iter().cloned()))
    }
}

impl SharedInventory {
    /// The tags in use, in order, each with the number of its devices.
    pub fn tags(&self) -> Vec<(Tag, usize)> {
        let mut counts = BTreeMap::new();
        for device in self.devices() {
            for tag in self.collected.tags_of(&device) {
                *counts.entry(tag).or_default() += 1;
            }
        }
        Vec::from_iter(counts)
    }

    /// A tag that some device has, or a role, which a device may yet turn out to have.
    pub fn known_tag(&self, given: &str) -> Result<Tag, Invalid> {
        match Tag::parse("tag", given)?.role() {
            Some(role) => Ok(role.into()),
            None => Ok(self.tagged(given)?.0),
        }
    }

    /// The tag as its devices spell it, and those devices in order of name. There is at least one.
    pub fn tagged(&self, given: &str) -> Result<(Tag, Vec<Arc<Device>>), Invalid> {
        let tag = Tag::parse("tag", given)?;
        let devices = self.devices_with_tag(&tag);
        let spelling = |it: &Arc<Device>| {
            let mut tags = self.collected.tags_of(it).into_iter();
            tags.find(|it| *it == tag)
        };
        match devices.first().and_then(spelling) {
            Some(tag) => Ok((tag, devices)),
            None => Err(Invalid::new("tag", self.why_unused(&tag))),
        }
    }

    pub fn devices_with_tag(&self, tag: &Tag) -> Vec<Arc<Device>> {
        let mut devices = self.devices();
        devices.retain(|device| self.collected.has_tag(device, tag));
        devices
    }

    /// Says that no device has the tag, and what may have been meant.
    pub(crate) fn why_unused(&self, tag: &Tag) -> Text {
        let mut used = self.tags();
        used.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let used = Vec::from_iter(used.into_iter().map(|(tag, _)| tag));
        let roles = Role::ALL.iter().copied().map(Tag::from);
        let known = Vec::from_iter(
            used.iter()
                .cloned()
                .chain(roles.filter(|it| !used.contains(it))),
        );
        let near = nearest(tag, &known);
        let advice = match (&near[..], tag.role()) {
            (_, Some(_)) => catalogue::role_is_learnt(),
            ([], None) => {
                let own = used.iter().filter(|it| it.role().is_none());
                let own = first_of(MOST_LISTED, own.map(Text::verbatim), catalogue::more);
                let roles = Role::WORDS.iter().map(Text::verbatim);
                catalogue::tags_are(Text::list(own.into_iter().chain(roles)))
            }
            (near, None) => catalogue::did_you_mean(near.join("`, `")),
        };
        catalogue::nobody_has_tag(tag).then(advice)
    }
}

/// Whether a word of `whole` starts with `part`. So `all` is no part of `firewall`.
fn has_word(whole: &str, part: &str) -> bool {
    let starts_word = |at: usize| !whole[..at].ends_with(|it: char| it.is_ascii_alphabetic());
    part.len() > 1 && whole.match_indices(part).any(|(at, _)| starts_word(at))
}

fn nearest<'a>(wanted: &Tag, known: &'a [Tag]) -> Vec<&'a str> {
    let likeness = |tag: &'a Tag| {
        let (wanted, key) = (wanted.key(), tag.key());
        let is_part = has_word(key, wanted) || has_word(wanted, key);
        let likeness = strsim::jaro_winkler(wanted, key);
        // Japanese words are so short that one wrong character leaves little likeness.
        let is_near = is_part || likeness > 0.85 || strsim::levenshtein(wanted, key) == 1;
        is_near.then_some((likeness, tag.as_str()))
    };
    let mut near = Vec::from_iter(known.iter().filter_map(likeness));
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    Vec::from_iter(near.into_iter().take(MOST_SUGGESTED).map(|(_, tag)| tag))
}
