//! The site's incidents as the rule has decided them, ahead of the store.
//!
//! The store lags while notices wait for a digest, and while it fails. The rule goes on from here in both cases,
//! so a failure that ends meanwhile is still told.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use net_model::{AlertKind as Kind, AlertState, DeviceId};
use net_notify::Notice;
use net_store::{Incident, IncidentChange, IncidentRecord};

/// While the store fails, the history keeps only so many incidents that it does not have yet.
const MOST_UNRECORDED: usize = 20_000;

/// What a round has decided for one device.
pub(super) struct Entry {
    pub(super) device: DeviceId,
    /// The incident that the device has afterwards.
    pub(super) incident: Option<Incident>,
    /// Each notice is for the channel of that name.
    pub(super) notices: Vec<(String, Notice)>,
    pub(super) record: Option<IncidentRecord>,
}

#[derive(Default)]
pub(super) struct Ledger {
    incidents: HashMap<DeviceId, Arc<Incident>>,
    /// The revision that the store has, for each device whose incident has changed since. Monitors that lock rows
    /// in this one order cannot deadlock.
    unsaved: BTreeMap<DeviceId, Option<i64>>,
    unrecorded: BTreeMap<String, IncidentRecord>,
    /// The notices that wait to be told to each channel, oldest first.
    untold: BTreeMap<String, Vec<(DeviceId, Notice)>>,
}

impl Ledger {
    pub(super) fn incidents(&self) -> impl Iterator<Item = &Arc<Incident>> {
        self.incidents.values()
    }

    pub(super) fn is_ahead_of_store(&self) -> bool {
        !self.unsaved.is_empty()
    }

    /// Call this only while the ledger is not ahead of the store.
    pub(super) fn reload(&mut self, stored: Vec<Incident>) {
        let keyed = |it: Incident| (it.device, Arc::new(it));
        self.incidents = stored.into_iter().map(keyed).collect();
    }

    pub(super) fn apply(&mut self, entry: Entry) {
        let old = match entry.incident {
            Some(new) => self.incidents.insert(entry.device, Arc::new(new)),
            None => self.incidents.remove(&entry.device),
        };
        let revision = old.map(|it| it.revision);
        self.unsaved.entry(entry.device).or_insert(revision);
        self.add(entry.device, entry.notices, entry.record);
    }

    pub(super) fn add(
        &mut self,
        device: DeviceId,
        notices: Vec<(String, Notice)>,
        record: Option<IncidentRecord>,
    ) {
        for (channel, notice) in notices {
            self.untold
                .entry(channel)
                .or_default()
                .push((device, notice));
        }
        let Some(mut record) = record else { return };
        if let Some(earlier) = self.unrecorded.remove(&record.id) {
            record.level = record.level.max(earlier.level);
            record.cause = record.cause.or(earlier.cause);
        }
        // The end of a stored incident is always kept, or the history would show it as open for ever.
        if self.unrecorded.len() < MOST_UNRECORDED || record.cause.is_none() {
            self.unrecorded.insert(record.id.clone(), record);
        }
    }

    /// The most notices that wait for one channel. Reminders are always one message, and do not count.
    pub(super) fn untold_count(&self) -> usize {
        let count =
            |all: &Vec<(_, Notice)>| all.iter().filter(|it| it.1.kind != Kind::Reminder).count();
        self.untold.values().map(count).max().unwrap_or_default()
    }

    pub(super) fn has_nothing_to_store(&self) -> bool {
        self.unsaved.is_empty() && self.unrecorded.is_empty() && self.untold.is_empty()
    }

    pub(super) fn records(&self, overtaken: &HashSet<DeviceId>) -> Vec<IncidentRecord> {
        let is_ours = |it: &&IncidentRecord| {
            it.state == AlertState::OneOff || !overtaken.contains(&it.device)
        };
        self.unrecorded.values().filter(is_ours).cloned().collect()
    }

    pub(super) fn changes(&self) -> (Vec<DeviceId>, Vec<IncidentChange>) {
        let change = |(device, revision): (&DeviceId, &Option<i64>)| {
            let new = self.incidents.get(device).map(|it| Incident::clone(it));
            let change = match (*revision, new) {
                (None, None) => return None,
                (None, Some(new)) => IncidentChange::Open(new),
                (Some(revision), Some(with)) => IncidentChange::Replace { revision, with },
                (Some(revision), None) => IncidentChange::Close { revision },
            };
            Some((*device, change))
        };
        self.unsaved.iter().filter_map(change).unzip()
    }

    /// Each channel with its news and its reminders, but for the incidents of the devices that another
    /// monitor has decided on first.
    pub(super) fn notices(
        &self,
        overtaken: &HashSet<DeviceId>,
    ) -> impl Iterator<Item = (&str, [Vec<Notice>; 2])> {
        self.untold.iter().map(|(channel, untold)| {
            let ours = untold.iter();
            let ours = ours.filter(|(device, it)| it.one_off || !overtaken.contains(device));
            let (mut news, mut reminders) = (Vec::new(), BTreeMap::new());
            for (_, notice) in ours {
                // Any later notice takes the place of a reminder.
                reminders.remove(&notice.incident);
                match notice.kind {
                    Kind::Reminder => drop(reminders.insert(&notice.incident, notice.clone())),
                    _ => news.push(notice),
                }
            }
            let reminders = reminders.into_values().collect();
            (channel.as_str(), [with_past_outages(news), reminders])
        })
    }

    pub(super) fn note_told(&mut self) {
        self.untold.clear();
    }

    pub(super) fn note_saved(&mut self) {
        self.unsaved.clear();
        self.unrecorded.clear();
    }
}

/// An incident that began and recovered untold is one notice of a past outage.
fn with_past_outages(untold: Vec<&Notice>) -> Vec<Notice> {
    let mut by_incident = HashMap::<_, Vec<_>>::new();
    for (place, notice) in untold.into_iter().enumerate() {
        let notices = by_incident.entry(&notice.incident).or_default();
        notices.push((place, notice.clone()));
    }
    let mut notices = Vec::new();
    for mut story in by_incident.into_values() {
        if let [(_, first), .., (_, last)] = &mut story[..]
            && first.previous_level.is_none()
            && matches!(first.kind, Kind::Failure | Kind::Flapping)
            && last.kind == Kind::Recovery
        {
            (first.kind, first.until) = (Kind::PastOutage, last.until);
            let worst = story.iter().map(|(_, it)| it.level).max();
            story.truncate(1);
            story[0].1.level = worst.unwrap_or_default();
        }
        notices.extend(story);
    }
    notices.sort_by_key(|(place, _)| *place);
    notices.into_iter().map(|(_, notice)| notice).collect()
}

#[cfg(test)]
pub(super) fn example(kind: Kind) -> Notice {
    Notice {
        kind,
        incident: "incident".to_owned(),
        node: "core".to_owned(),
        node_id: String::new(),
        address: String::new(),
        level: net_model::State::Low,
        previous_level: None,
        since: jiff::Timestamp::UNIX_EPOCH,
        until: None,
        reason: None,
        new_reason: None,
        one_off: false,
        escalated: false,
        others_remain: false,
        acknowledged_by: None,
        affected: Vec::new(),
        affected_total: 0,
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use net_model::State;

    use super::*;

    const DEVICE: DeviceId = DeviceId(1);

    fn step(kind: Kind, revision: Option<i64>) -> Entry {
        let incident = revision.map(|revision| Incident {
            revision,
            device: DEVICE,
            id: String::new(),
            name: String::new(),
            host: String::new(),
            level: State::Low,
            since: Timestamp::UNIX_EPOCH,
            is_flapping: false,
            conditions: Vec::new(),
            stage: 0,
            audience: None,
        });
        let until = incident.is_none().then_some(Timestamp::MAX);
        let notice = Notice {
            until,
            ..example(kind)
        };
        Entry {
            device: DEVICE,
            incident,
            notices: vec![("ops".to_owned(), notice)],
            record: None,
        }
    }

    fn told(ledger: &Ledger, overtaken: &[DeviceId]) -> Vec<Notice> {
        let overtaken = HashSet::from_iter(overtaken.iter().copied());
        let all = ledger.notices(&overtaken);
        all.flat_map(|(_, notices)| notices.concat()).collect()
    }

    #[test]
    fn a_failure_that_ended_untold_is_one_past_outage_and_no_change_to_the_store() {
        let mut ledger = Ledger::default();
        ledger.apply(step(Kind::Failure, Some(1)));
        ledger.apply(step(Kind::Recovery, None));
        let expected = Notice {
            until: Some(Timestamp::MAX),
            ..example(Kind::PastOutage)
        };
        assert_eq!(told(&ledger, &[]), [expected]);
        assert_eq!(ledger.changes().1, []);
    }

    #[test]
    fn several_steps_are_one_change_from_the_stored_revision_and_lapse_if_overtaken() {
        let mut ledger = Ledger::default();
        ledger.reload(Vec::from_iter(step(Kind::Failure, Some(1)).incident));
        ledger.apply(step(Kind::Worse, Some(2)));
        ledger.apply(step(Kind::Reminder, Some(3)));
        ledger.apply(step(Kind::Recovery, None));
        assert_eq!(ledger.changes().1, [IncidentChange::Close { revision: 1 }]);
        let notices = told(&ledger, &[]);
        let kinds = Vec::from_iter(notices.iter().map(|it| it.kind));
        assert_eq!(kinds, [Kind::Worse, Kind::Recovery]);
        assert_eq!(told(&ledger, &[DEVICE]), []);
    }
}
