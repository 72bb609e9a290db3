//! Adding, changing and removing a polling of a tag. Its copies follow in `membership`.

use std::sync::Arc;

use net_model::{Device, Invalid, Polling, PollingKind, Tag, TagPolling, names_of};
use net_probe::{NODE_HOST, PollingType};
use net_store::Change;
use net_text::{Text, catalogue};

use super::polling::{checks_the_same, with_defaults};
use super::{Edited, Editor, PollingEdit};
use crate::Error;

/// Each makes a polling on every member, so their number is bounded.
const MOST_OF_A_TAG: usize = 50;
const MOST: usize = 1000;

impl Editor {
    /// Adds a polling to every node that has the tag, now or later.
    pub async fn add_tag_polling(
        &self,
        caller: &Text,
        tag: &str,
        kind: PollingKind,
        edit: PollingEdit,
    ) -> Result<Edited<Arc<TagPolling>>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let tag = self.inventory.known_tag(tag)?;
        let mut polling = with_defaults(TagPolling::NO_NODE, kind);
        self.apply_settings(edit, &mut polling)?;
        let all = self.inventory.tag_pollings();
        let siblings = Vec::from_iter(all.iter().filter(|it| it.tag == tag));
        if let Some(twin) = siblings
            .iter()
            .find(|it| checks_the_same(&it.polling, &polling))
        {
            let problem = catalogue::tag_has_twin(&tag, &twin.polling.name, twin.polling.id);
            return Err(Invalid::new("tag", problem).into());
        }
        if siblings.len() >= MOST_OF_A_TAG || all.len() >= MOST {
            let problem = catalogue::too_many_tag_pollings(MOST_OF_A_TAG, MOST);
            return Err(Invalid::new("tag", problem).into());
        }
        let text = catalogue::tag_polling_added(&polling.name, &tag);
        self.put_tag_polling(caller, TagPolling { tag, polling }, text)
            .await
    }

    /// Changes every copy but those that were edited alone.
    pub async fn update_tag_polling(
        &self,
        caller: &Text,
        id: &str,
        edit: PollingEdit,
    ) -> Result<Edited<Arc<TagPolling>>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let mut whole = Arc::unwrap_or_clone(self.find_tag_polling(id)?);
        let applied = self.apply_settings(edit, &mut whole.polling)?;
        let text =
            catalogue::tag_polling_updated(&whole.polling.name, &whole.tag, applied.summary());
        self.put_tag_polling(caller, whole, text).await
    }

    /// Removes every copy too.
    pub async fn remove_tag_polling(
        &self,
        caller: &Text,
        id: &str,
    ) -> Result<Edited<Arc<TagPolling>>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let whole = self.find_tag_polling(id)?;
        let text = catalogue::tag_polling_removed(&whole.polling.name, &whole.tag);
        let changes = vec![Change::RemoveTagPolling(whole.polling.id)];
        let edit = self.commit(changes, self.audit(caller, None, text)).await?;
        self.inventory.lock().remove_tag_polling(whole.polling.id);
        self.follow_tags().await;
        Ok(Edited::new(whole, edit))
    }

    fn find_tag_polling(&self, id: &str) -> Result<Arc<TagPolling>, Error> {
        (self.inventory.tag_polling(id)).ok_or_else(|| Error::NoPolling(id.to_owned()))
    }

    async fn put_tag_polling(
        &self,
        caller: &Text,
        whole: TagPolling,
        text: Text,
    ) -> Result<Edited<Arc<TagPolling>>, Error> {
        self.check_reaches_members(&whole.polling)?;
        let changes = vec![Change::PutTagPolling(whole.clone())];
        let edit = self.commit(changes, self.audit(caller, None, text)).await?;
        self.inventory.lock().put_tag_polling(whole.clone());
        self.follow_tags().await;
        Ok(Edited {
            notes: self.exceptions(&whole),
            item: Arc::new(whole),
            edit,
        })
    }

    /// A check of some other host would pass on every member, dead or not.
    pub(super) fn check_reaches_members(&self, polling: &Polling) -> Result<(), Invalid> {
        let check = self.jobs.compile(polling.clone()).plan?.check;
        if check.asks_its_node() {
            return Ok(());
        }
        let problem = match polling.kind {
            PollingKind::HTTP => catalogue::give_url_of_members(NODE_HOST),
            _ => catalogue::give_params_of_members(),
        };
        Err(Invalid::new("params", problem))
    }

    /// Says which members the polling does not watch as it is written.
    fn exceptions(&self, whole: &TagPolling) -> Vec<Text> {
        let members = self.inventory.devices_with_tag(&whole.tag);
        let mut notes = Vec::from_iter(self.why_tag_is_incomplete(&whole.tag, &members));
        let inventory = self.inventory.lock();
        let copy = |it: &Device| {
            let id = TagPolling::copy_id(whole.polling.id, it.id);
            inventory.pollings.get(&id).map(|it| &*it.job.polling)
        };
        let mut note = |entry: fn(Text) -> Text, is_one: &dyn Fn(&Device) -> bool| {
            notes.extend(names_of(members.iter().filter(|it| is_one(it))).map(entry));
        };
        note(catalogue::networks_take_no_pollings, &|it| {
            !it.takes_pollings()
        });
        note(catalogue::members_without_copy, &|it| {
            it.takes_pollings() && copy(it).is_none()
        });
        note(catalogue::members_with_own_copy, &|it| {
            copy(it).is_some_and(|copy| *copy != whole.copy_for(it.id))
        });
        let uses_snmp = PollingType::of(whole.polling.kind).uses_snmp;
        note(catalogue::members_without_credentials, &|it| {
            uses_snmp && it.takes_pollings() && !it.takes_snmp_pollings()
        });
        note(catalogue::members_with_twin, &|it| {
            let pollings = inventory.pollings_of(it.id);
            pollings
                .filter(|it| checks_the_same(&it.job.polling, &whole.polling))
                .count()
                > 1
        });
        notes
    }

    /// Says that the tag has no members, or that it may have more once their roles are read.
    pub(super) fn why_tag_is_incomplete(&self, tag: &Tag, members: &[Arc<Device>]) -> Option<Text> {
        if members.is_empty() {
            return Some(catalogue::tag_is_empty(tag));
        }
        self.collected.unread_roles(tag, &self.inventory.devices())
    }
}
