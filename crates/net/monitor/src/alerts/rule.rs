//! Decides what to announce, given what fails now and what was announced. It does no I/O and reads no clock.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use net_model::{AlertKind as Kind, Condition, ConditionId, DeviceId, State};
use net_notify::{Notice, new_id, whole_second};
use net_store::Incident;

use super::brief_failures::BriefFailures;
use super::shares::Share;
use super::stage;
use crate::problems::reason;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AlertTiming {
    /// How long a change must last to be announced.
    pub delay: SignedDuration,
    /// The alert that makes so many for one condition within `flap_window` says that the device flaps. 0 is never.
    pub flap_count: usize,
    /// The window is also how long a device that flaps must keep one state.
    pub flap_window: SignedDuration,
}

impl Default for AlertTiming {
    fn default() -> Self {
        AlertTiming {
            delay: SignedDuration::from_secs(15),
            flap_count: 3,
            flap_window: SignedDuration::from_mins(15),
        }
    }
}

/// The time of a round by two clocks. Durations come from the one that is never set.
#[derive(Clone, Copy, Debug)]
pub(super) struct Now {
    pub(super) date: Timestamp,
    pub(super) uptime: SignedDuration,
}

/// A root cause that is not in maintenance.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub(super) device: DeviceId,
    pub(super) name: String,
    pub(super) host: String,
    /// The worst of it and the affected.
    pub(super) level: State,
    pub(super) since: Timestamp,
    /// The worst condition comes first.
    pub(super) conditions: Vec<Condition>,
    /// The first names of the devices that are cut off.
    pub(super) affected: Vec<String>,
    pub(super) cut_off: Vec<DeviceId>,
    /// Each channel has one share.
    pub(super) shares: Vec<Share>,
}

/// How a condition that was announced stands now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Passes,
    /// The condition fails, even if in maintenance or behind another device, or it cannot be measured.
    Unresolved,
    /// The condition is no longer monitored.
    Gone,
}

pub(super) struct OpenIncident {
    pub(super) incident: Arc<Incident>,
    /// Each of the incident's conditions has one standing.
    pub(super) standings: Vec<Standing>,
    /// Whether the incident's device has an alerting condition, announced or not.
    pub(super) is_failing: bool,
}

pub(super) struct Seen {
    pub(super) failures: Vec<Failure>,
    pub(super) cut_off: HashSet<DeviceId>,
    pub(super) incidents: Vec<OpenIncident>,
}

pub(super) struct Step {
    pub(super) device: DeviceId,
    /// The incident that the device has afterwards.
    pub(super) incident: Option<Incident>,
    /// What has happened. The router words it for each channel.
    pub(super) notice: Option<Notice>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sign {
    Fails,
    IsWorse,
    IsSteady,
    Passes,
    Began(ConditionId),
    Ended(ConditionId),
}

pub(super) struct Rule {
    timing: AlertTiming,
    /// The time since which each sign has been seen in every round.
    signs: HashMap<(DeviceId, Sign), SignedDuration>,
    earlier_signs: HashMap<(DeviceId, Sign), SignedDuration>,
    /// The times within the flap window at which each cause was announced.
    alerts: HashMap<(DeviceId, ConditionId), Vec<SignedDuration>>,
    brief_failures: BriefFailures,
}

impl Failure {
    pub(super) fn has(&self, id: ConditionId) -> bool {
        self.conditions.iter().any(|it| it.is_listed_as(id))
    }
}

impl Rule {
    pub(super) fn new(timing: AlertTiming) -> Rule {
        Rule {
            timing,
            signs: HashMap::new(),
            earlier_signs: HashMap::new(),
            alerts: HashMap::new(),
            brief_failures: BriefFailures::new(timing),
        }
    }

    pub(super) fn set_timing(&mut self, timing: AlertTiming) {
        (self.timing, self.brief_failures.timing) = (timing, timing);
    }

    pub(super) fn restart_hold_downs(&mut self) {
        self.signs.clear();
    }

    pub(super) fn decide(&mut self, seen: &Seen, now: Now) -> Vec<Step> {
        self.earlier_signs = std::mem::take(&mut self.signs);
        self.alerts.retain(|_, times| {
            times.retain(|time| now.uptime - *time < self.timing.flap_window);
            !times.is_empty()
        });
        self.brief_failures.begin_round(now.uptime, &seen.cut_off);
        let mut failures: HashMap<_, _> = seen.failures.iter().map(|it| (it.device, it)).collect();
        let mut steps = Vec::new();
        for open in &seen.incidents {
            steps.extend(match failures.remove(&open.incident.device) {
                Some(failure) => self.follow(open, failure, now),
                None => self.close(open, now),
            });
        }
        steps.extend(failures.into_values().filter_map(|it| self.open(it, now)));
        steps
    }

    /// Notes that it is seen now, and returns for how long it has been.
    fn lasting(&mut self, device: DeviceId, sign: Sign, now: Now) -> SignedDuration {
        let earlier = self.earlier_signs.get(&(device, sign));
        let since = *earlier.unwrap_or(&now.uptime);
        self.signs.insert((device, sign), since);
        now.uptime - since
    }

    /// How long a device that flaps must keep one state.
    fn settling(&self) -> SignedDuration {
        self.timing.flap_window.max(self.timing.delay)
    }

    /// How long a condition of the incident must pass to have ended.
    fn time_to_end(&self, incident: &Incident) -> SignedDuration {
        match incident.is_flapping {
            true => self.settling(),
            false => self.timing.delay,
        }
    }

    /// Counts an alert for each cause, and says whether all of them flap. Brief failures that add up do.
    fn count_alert(
        &mut self,
        device: DeviceId,
        news: &[&Condition],
        are_brief: bool,
        now: Now,
    ) -> bool {
        let mut causes = Vec::from_iter(news.iter().map(|it| it.cause));
        causes.sort_unstable();
        causes.dedup();
        let counts = causes.into_iter().map(|cause| {
            self.brief_failures.forget(device, cause);
            let times = self.alerts.entry((device, cause)).or_default();
            times.push(now.uptime);
            times.len()
        });
        let fewest = counts.min().unwrap_or_default();
        let fewest = if are_brief { usize::MAX } else { fewest };
        (1..=fewest).contains(&self.timing.flap_count)
    }

    fn open(&mut self, failure: &Failure, now: Now) -> Option<Step> {
        let is_brief = self.lasting(failure.device, Sign::Fails, now) < self.timing.delay;
        let adding_up = failure.conditions.iter();
        let adding_up =
            adding_up.filter(|it| self.brief_failures.adds_up(failure.device, it.cause));
        if adding_up.count() == 0 && is_brief {
            return None;
        }
        let all = Vec::from_iter(&failure.conditions);
        let mut incident = Incident {
            revision: fastrand::i64(..),
            device: failure.device,
            id: new_id(),
            name: failure.name.clone(),
            host: failure.host.clone(),
            level: failure.level,
            since: whole_second(failure.since),
            is_flapping: self.count_alert(failure.device, &all, is_brief, now),
            conditions: Vec::new(),
            stage: stage::first(failure.device, failure.since, &failure.conditions),
            audience: None,
        };
        all.into_iter()
            .for_each(|it| take_in(&mut incident.conditions, it));
        let kind = if incident.is_flapping {
            Kind::Flapping
        } else {
            Kind::Failure
        };
        Some(Step {
            device: failure.device,
            notice: Some(notice(kind, &incident, None)),
            incident: Some(incident),
        })
    }

    fn follow(&mut self, open: &OpenIncident, failure: &Failure, now: Now) -> Option<Step> {
        let (old, delay) = (&*open.incident, self.timing.delay);
        let mut new = Incident {
            name: failure.name.clone(),
            host: failure.host.clone(),
            // A start that is yet to come was dated by a clock that has been set back since.
            since: match old.since > now.date {
                true => whole_second(failure.since),
                false => old.since,
            },
            ..old.clone()
        };
        let (mut began, mut are_brief) = (Vec::new(), true);
        for condition in &failure.conditions {
            let cause = condition.cause;
            if condition.is_news_after(&old.conditions) {
                let has_lasted = self.lasting(old.device, Sign::Began(cause), now) >= delay;
                if !self.brief_failures.adds_up(old.device, cause) && !has_lasted {
                    continue;
                }
                are_brief &= !has_lasted;
                began.push(condition);
            }
            take_in(&mut new.conditions, condition);
        }
        let absent = old.conditions.iter().zip(&open.standings);
        let (unresolved, ending): (Vec<_>, Vec<_>) = absent
            .filter(|(id, _)| !failure.has(**id))
            .partition(|(_, standing)| **standing == Standing::Unresolved);
        // Conditions that end within the delay of each other are one piece of news.
        let passing = ending.iter();
        let passing = passing.map(|(id, _)| self.lasting(old.device, Sign::Ended(**id), now));
        let have_ended = passing.min() >= Some(self.time_to_end(old));
        let mut is_better = false;
        if have_ended {
            new.conditions
                .retain(|id| ending.iter().all(|(ended, _)| *ended != id));
            new.is_flapping = false;
            if unresolved.is_empty() {
                new.level = old.level.min(failure.level);
            }
            is_better = new.level < old.level || ending.iter().any(|it| *it.1 == Standing::Passes);
        }
        let has_risen =
            failure.level > old.level && self.lasting(old.device, Sign::IsWorse, now) >= delay;
        let has_settled = old.is_flapping
            && ending.is_empty()
            && self.lasting(old.device, Sign::IsSteady, now) >= self.settling();

        let kind = if has_risen || !began.is_empty() {
            (new.level, new.stage) = (new.level.max(failure.level), fastrand::i64(..));
            let flaps = self.count_alert(old.device, &began, are_brief && !began.is_empty(), now);
            new.is_flapping |= flaps;
            Some(if flaps { Kind::Flapping } else { Kind::Worse })
        } else if has_settled {
            new.is_flapping = false;
            Some(Kind::Failure)
        } else {
            is_better.then_some(Kind::Better)
        };
        let news = kind.map(|kind| notice(kind, &new, None));
        (new != *old).then_some(Step {
            device: old.device,
            incident: Some(new),
            notice: news,
        })
    }

    fn close(&mut self, open: &OpenIncident, now: Now) -> Option<Step> {
        let (incident, standings) = (&open.incident, &open.standings);
        let (kind, until) = if open.is_failing || standings.contains(&Standing::Unresolved) {
            return None;
        } else if standings.contains(&Standing::Passes) {
            let passing = self.lasting(incident.device, Sign::Passes, now);
            (passing >= self.time_to_end(incident)).then(|| (Kind::Recovery, now.date - passing))?
        } else {
            (Kind::Closed, now.date)
        };
        let until = whole_second(until);
        Some(Step {
            device: incident.device,
            incident: None,
            notice: Some(Notice {
                since: incident.since.min(until),
                until: Some(until),
                ..notice(kind, incident, None)
            }),
        })
    }
}

pub(super) fn take_in(listed: &mut Vec<ConditionId>, condition: &Condition) {
    for id in [condition.id, condition.cause] {
        if !listed.contains(&id) {
            listed.push(id);
        }
    }
}

pub(super) fn notice(kind: Kind, incident: &Incident, failure: Option<&Failure>) -> Notice {
    Notice {
        kind,
        incident: incident.id.clone(),
        node: incident.name.clone(),
        node_id: incident.device.to_string(),
        address: incident.host.clone(),
        level: incident.level,
        previous_level: None,
        since: incident.since,
        until: None,
        reason: failure.map(|it| reason(&it.conditions)),
        new_reason: None,
        one_off: false,
        escalated: false,
        others_remain: false,
        acknowledged_by: None,
        affected: failure.map(|it| it.affected.clone()).unwrap_or_default(),
        affected_total: failure.map_or(0, |it| it.cut_off.len()),
    }
}

#[cfg(test)]
mod tests;
