//! The site's incidents as the rule has decided them, ahead of the store.
//!
//! The store lags while notices wait for a digest, and while it fails. The rule goes on from here in both cases,
//! so a failure that ends meanwhile is still told.

use std::collections::{BTreeMap, HashMap, HashSet};

use net_model::DeviceId;
use net_notify::{Kind, Notice};
use net_store::{Incident, IncidentChange};

use super::rule::Step;

#[derive(Default)]
pub(super) struct Ledger {
    incidents: HashMap<DeviceId, Incident>,
    /// The revision that the store has, for each device whose incident has changed since. Monitors that lock rows
    /// in this one order cannot deadlock.
    unsaved: BTreeMap<DeviceId, Option<i64>>,
    /// The notices that wait to be told, oldest first.
    untold: Vec<(DeviceId, Notice)>,
}

impl Ledger {
    pub(super) fn incidents(&self) -> impl Iterator<Item = &Incident> {
        self.incidents.values()
    }

    pub(super) fn is_ahead_of_store(&self) -> bool {
        !self.unsaved.is_empty()
    }

    /// Call this only while the ledger is not ahead of the store.
    pub(super) fn reload(&mut self, stored: Vec<Incident>) {
        self.incidents = stored.into_iter().map(|it| (it.device, it)).collect();
    }

    pub(super) fn apply(&mut self, step: Step) {
        let old = match step.incident {
            Some(new) => self.incidents.insert(step.device, new),
            None => self.incidents.remove(&step.device),
        };
        let revision = old.map(|it| it.revision);
        self.unsaved.entry(step.device).or_insert(revision);
        self.untold.extend(step.notice.map(|it| (step.device, it)));
    }

    pub(super) fn add_notices(&mut self, notices: Vec<(DeviceId, Notice)>) {
        self.untold.extend(notices);
    }

    pub(super) fn untold_count(&self) -> usize {
        self.untold.len()
    }

    pub(super) fn changes(&self) -> (Vec<DeviceId>, Vec<IncidentChange>) {
        let change = |(device, revision): (&DeviceId, &Option<i64>)| {
            let change = match (*revision, self.incidents.get(device).cloned()) {
                (None, None) => return None,
                (None, Some(new)) => IncidentChange::Open(new),
                (Some(revision), Some(with)) => IncidentChange::Replace { revision, with },
                (Some(revision), None) => IncidentChange::Close { revision },
            };
            Some((*device, change))
        };
        self.unsaved.iter().filter_map(change).unzip()
    }

    /// What is to be told, but for the incidents of the devices that another monitor has decided on first.
    /// An incident that began and recovered untold is one notice of a past outage.
    pub(super) fn notices(&self, overtaken: &HashSet<DeviceId>) -> Vec<Notice> {
        let untold = self.untold.iter();
        let untold = untold.filter(|(device, it)| it.one_off || !overtaken.contains(device));
        let mut by_incident = HashMap::<_, Vec<_>>::new();
        for (place, (_, notice)) in untold.enumerate() {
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

    pub(super) fn note_told(&mut self) {
        self.untold.clear();
    }

    pub(super) fn note_saved(&mut self) {
        self.unsaved.clear();
    }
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

    fn step(kind: Kind, revision: Option<i64>) -> Step {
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
        });
        let until = incident.is_none().then_some(Timestamp::MAX);
        Step {
            device: DEVICE,
            incident,
            notice: Some(Notice {
                until,
                ..example(kind)
            }),
        }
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
        assert_eq!(ledger.notices(&HashSet::new()), [expected]);
        assert_eq!(ledger.changes().1, []);
    }

    #[test]
    fn several_steps_are_one_change_from_the_stored_revision_and_lapse_if_overtaken() {
        let mut ledger = Ledger::default();
        ledger.reload(Vec::from_iter(step(Kind::Failure, Some(1)).incident));
        ledger.apply(step(Kind::Worse, Some(2)));
        ledger.apply(step(Kind::Recovery, None));
        assert_eq!(ledger.changes().1, [IncidentChange::Close { revision: 1 }]);
        let notices = ledger.notices(&HashSet::new());
        let kinds = Vec::from_iter(notices.iter().map(|it| it.kind));
        assert_eq!(kinds, [Kind::Worse, Kind::Recovery]);
        assert_eq!(ledger.notices(&HashSet::from([DEVICE])), []);
    }
}
