//! What a problem is about. A site and its monitors each stand in for a device.

use net_text::{Text, catalogue};

use crate::{DeviceId, stable_id};

/// Incidents store a site's name after this, so it is a part of the store's format.
const SITE_PREFIX: &str = "site ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Device,
    /// A site where no monitor runs.
    Site,
    /// The monitors of a site, which cannot do all of their job.
    Monitor,
}

impl Subject {
    /// The ID of what stands in for a site or its monitors.
    pub fn id_at(self, site: &str) -> DeviceId {
        DeviceId(match self {
            Subject::Monitor => !stable_id(site),
            _ => stable_id(site),
        })
    }

    /// The name of that stand-in, as tools, webhooks and incidents have it.
    pub fn name_at(self, site: &str) -> String {
        match self {
            Subject::Monitor => catalogue::the_monitor().to_string(),
            _ => format!("{SITE_PREFIX}{site}"),
        }
    }

    /// The site that has this ID and name, if they are not a device's.
    pub fn site_of(id: DeviceId, name: &str) -> Option<&str> {
        name.strip_prefix(SITE_PREFIX)
            .filter(|site| id == Subject::Site.id_at(site))
    }

    /// What people are shown for an ID and a name at `site`. A device keeps its own name.
    pub fn title(id: DeviceId, name: &str, site: &str) -> Text {
        match Subject::site_of(id, name) {
            Some(silent) => catalogue::the_site(silent),
            None if id == Subject::Monitor.id_at(site) => catalogue::the_monitor(),
            None => Text::verbatim(name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_translated_and_a_device_that_is_named_like_one_is_not() {
        let name = Subject::Site.name_at("osaka");
        let title = |id| Subject::title(id, &name, "tokyo").render(net_text::Language::Japanese);
        assert_eq!(title(Subject::Site.id_at("osaka")), "サイト osaka");
        assert_eq!(title(DeviceId(1)), "site osaka");
    }
}
