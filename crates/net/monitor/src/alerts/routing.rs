//! Decides which channel hears what of each incident. Like the rule, it does no I/O and reads no clock.
//!
//! An incident's `Audience` says what each channel knows. A notice is the difference between that and the
//! channel's share of the incident now, so whatever a channel missed outside its hours follows by itself.

use std::collections::{BTreeMap, HashMap};

use jiff::SignedDuration;
use net_model::{AlertKind as Kind, Condition, ConditionId, DeviceId, State};
use net_notify::{AlertChannel, Notice, whole_second};
use net_store::{Audience, Incident, Told};
use net_text::Text;

use super::history;
use super::ledger::Entry;
use super::observe::MOST_AFFECTED;
use super::rule::{Failure, Now, Seen, Step, notice, take_in};
use super::shares::Share;
use crate::problems::reason;

/// A monitor that has just started may still hold the states from before it stopped.
const WARM_UP: SignedDuration = SignedDuration::from_mins(2);

pub(super) struct Router<'a> {
    pub(super) site: &'a str,
    pub(super) channels: &'a [AlertChannel],
    /// The former names of the channels, each with the present one.
    pub(super) renames: &'a BTreeMap<String, String>,
    /// Who has acknowledged each stage.
    pub(super) acknowledged: &'a HashMap<i64, Text>,
    /// This monitor judges in place of one that has the channels, and queues the ends of incidents for it.
    pub(super) is_standing_in: bool,
    pub(super) now: Now,
}

/// An incident that is open after the rule's round.
struct Case<'a> {
    old: Option<&'a Incident>,
    incident: &'a Incident,
    audience: Audience,
    /// This is `None` while the device is in maintenance, cut off, unknown or about to recover.
    failure: Option<&'a Failure>,
    is_changed: bool,
    news: Option<Kind>,
    notices: Vec<(String, Notice)>,
}

/// A channel's share of an incident, as far as it has outlasted the delay.
struct View<'a> {
    is_whole: bool,
    conditions: Vec<&'a Condition>,
    level: State,
    affected: &'a [String],
}

impl Router<'_> {
    /// When one reminder is due, all that are half-way there go with it. So a channel gets at most
    /// two messages of reminders in each interval, however many incidents there are.
    pub(super) fn route(&self, seen: &Seen, steps: &[Step]) -> Vec<Entry> {
        let mut are_due = vec![false; self.channels.len()];
        let entries = self.entries(seen, steps, |case, place| {
            are_due[place] = are_due[place] || self.reminder(case, place, 1).is_some();
        });
        if !are_due.contains(&true) {
            return entries;
        }
        self.entries(seen, steps, |case, place| {
            if are_due[place] {
                self.remind(case, place);
            }
        })
    }

    /// Takes one incident at a time, since there may be thousands and few of them change. `visit` is
    /// shown each, with the place of a channel that has just been told its news.
    fn entries(
        &self,
        seen: &Seen,
        steps: &[Step],
        mut visit: impl FnMut(&mut Case<'_>, usize),
    ) -> Vec<Entry> {
        let failures = HashMap::<_, _>::from_iter(seen.failures.iter().map(|it| (it.device, it)));
        let open = seen.incidents.iter().map(|it| &*it.incident);
        let mut untouched = HashMap::<DeviceId, _>::from_iter(open.map(|it| (it.device, it)));
        let mut route = |old: Option<&Incident>, incident: &Incident, step: Option<&Step>| {
            let mut case = Case {
                audience: old.map(|it| self.audience_of(it)).unwrap_or_default(),
                failure: failures.get(&incident.device).copied(),
                old,
                incident,
                is_changed: step.is_some(),
                news: step.and_then(|it| Some(it.notice.as_ref()?.kind)),
                notices: Vec::new(),
            };
            for (place, channel) in self.channels.iter().enumerate() {
                self.tell(&mut case, place, channel);
                visit(&mut case, place);
            }
            self.entry(case)
        };
        let mut entries = Vec::new();
        for step in steps {
            let old = untouched.remove(&step.device);
            entries.extend(match &step.incident {
                Some(incident) => route(old, incident, Some(step)),
                None => (old.zip(step.notice.as_ref())).map(|(old, it)| self.end(old, it)),
            });
        }
        entries.extend((untouched.into_values()).filter_map(|it| route(Some(it), it, None)));
        entries
    }

    fn channel(&self, name: &str) -> Option<&AlertChannel> {
        self.channels.iter().find(|it| it.name == name)
    }

    fn audience_of(&self, incident: &Incident) -> Audience {
        let mut audience = incident.audience.clone().unwrap_or_else(|| {
            let told = Told {
                level: incident.level,
                conditions: incident.conditions.clone(),
                is_flapping: incident.is_flapping,
                time: self.now.date,
            };
            let channels = self.channels.iter();
            let reached = channels.filter(|it| it.min_level <= told.level && !it.selection.is_off);
            Audience {
                told: reached.map(|it| (it.name.clone(), told.clone())).collect(),
                ..Audience::default()
            }
        });
        // The settings may have changed since this round took its channels.
        for (old, new) in self
            .renames
            .iter()
            .filter(|it| self.channel(it.0).is_none())
        {
            let (told, held) = (audience.told.remove(old), audience.held.remove(old));
            audience.told.extend(told.map(|it| (new.clone(), it)));
            audience.held.extend(held.map(|it| (new.clone(), it)));
        }
        audience
    }

    /// Whoever was told of the failure is told of its end, whatever the hour. For a channel that is not
    /// in the config now, that waits in its queue. If nobody who is there was told, the channels that
    /// waited for their hours are told of the outage when those begin.
    fn end(&self, incident: &Incident, notice: &Notice) -> Entry {
        let Audience { told, held, .. } = self.audience_of(incident);
        let is_there = |name: &String| self.is_standing_in || self.channel(name).is_some();
        let mut record = history::of_end(self.site, incident, notice);
        if !told.keys().any(is_there) && notice.kind == Kind::Recovery {
            let takes_all = |it: &AlertChannel| it.selection.escalate_after.is_none();
            let has_missed = |name: &String| self.channel(name).is_some_and(takes_all);
            record.missed_by = held.into_keys().filter(has_missed).collect();
        }
        let told = told.into_iter();
        let at_level = |level| Notice {
            level,
            ..notice.clone()
        };
        Entry {
            device: incident.device,
            incident: None,
            notices: told.map(|(name, it)| (name, at_level(it.level))).collect(),
            record: Some(record),
        }
    }

    fn tell(&self, case: &mut Case<'_>, place: usize, channel: &AlertChannel) {
        let Some((failure, view)) = case.failure.zip(case.view(place)) else {
            return;
        };
        let notice = match case.audience.told.get(&channel.name).cloned() {
            None => self.begin(case, channel, &view),
            Some(told) => self.follow(case, channel, &view, failure, &told),
        };
        let notice = notice.map(|it| (channel.name.clone(), it));
        case.notices.extend(notice);
    }

    fn begin(
        &self,
        case: &mut Case<'_>,
        channel: &AlertChannel,
        view: &View<'_>,
    ) -> Option<Notice> {
        let (name, selection, now) = (&channel.name, &channel.selection, self.now.date);
        if view.conditions.is_empty() || view.level < channel.min_level {
            // A condition that passes for a moment must not restart the wait.
            if case.is_changed {
                case.audience.held.remove(name);
            }
            return None;
        }
        let acknowledged_by = self.acknowledged.get(&case.incident.stage);
        let waiting = case.audience.held.entry(name.clone()).or_default();
        let is_escalation = selection.escalate_after.is_some();
        let since = waiting.map_or(now, |it| it.min(now));
        *waiting = (!is_escalation || acknowledged_by.is_none()).then_some(since);
        let waited = now.duration_since((*waiting)?);
        if Some(waited) < selection.escalate_after || !selection.is_on_duty(now) {
            return None;
        }
        case.audience.held.remove(name);
        let is_flapping = case.begins_to_flap();
        let told = Told {
            level: view.level,
            conditions: view.listed(case.incident, &[]),
            is_flapping,
            time: now,
        };
        case.audience.told.insert(name.clone(), told);
        let kind = if is_flapping {
            Kind::Flapping
        } else {
            Kind::Failure
        };
        let listed_before = case.old.filter(|_| case.news.is_some());
        Some(Notice {
            escalated: is_escalation,
            acknowledged_by: acknowledged_by.cloned(),
            new_reason: listed_before.and_then(|old| view.news_after(&old.conditions)),
            ..case.notice(kind, view)
        })
    }

    fn follow(
        &self,
        case: &mut Case<'_>,
        channel: &AlertChannel,
        view: &View<'_>,
        failure: &Failure,
        told: &Told,
    ) -> Option<Notice> {
        let (incident, now) = (case.incident, self.now.date);
        let is_listed = |id: &ConditionId| incident.conditions.contains(id);
        let has_lost = !told.conditions.iter().all(is_listed);
        // Such a condition is unknown, muted, or has not passed for long enough.
        let is_unresolved = |id: &ConditionId| is_listed(id) && !failure.has(*id);
        let is_resolved = has_lost && !told.conditions.iter().any(is_unresolved);
        let level = match view.is_whole || is_resolved {
            true => view.level,
            false => view.level.max(told.level),
        };
        // The rule is silent about conditions that were removed.
        let is_quiet = case.is_changed && case.news.is_none();
        let is_over = !view.is_whole && is_resolved && view.conditions.is_empty();
        // A `min_level` that was raised is no recovery. The channel then hears only of the end.
        let is_too_low = level < channel.min_level;
        if is_over || is_too_low && level < told.level {
            case.audience.told.remove(&channel.name);
            let kind = if is_over && is_quiet {
                Kind::Closed
            } else {
                Kind::Recovery
            };
            return Some(Notice {
                level: told.level,
                until: Some(whole_second(now).max(incident.since)),
                others_remain: is_over && kind == Kind::Recovery,
                ..notice(kind, incident, Some(failure))
            });
        }
        if is_too_low || !channel.selection.is_on_duty(now) {
            return None;
        }
        let new_reason = view.news_after(&told.conditions);
        let kind = if new_reason.is_some() || level > told.level {
            Some(if case.begins_to_flap() {
                Kind::Flapping
            } else {
                Kind::Worse
            })
        } else if level < told.level || has_lost {
            (!is_quiet).then_some(Kind::Better)
        } else {
            (told.is_flapping && !incident.is_flapping).then_some(Kind::Failure)
        };
        let now_told = Told {
            level,
            conditions: view.listed(incident, &told.conditions),
            is_flapping: incident.is_flapping && (told.is_flapping || kind == Some(Kind::Flapping)),
            time: if kind.is_some() {
                now
            } else {
                told.time.min(now)
            },
        };
        case.audience.told.insert(channel.name.clone(), now_told);
        kind.map(|kind| Notice {
            level,
            previous_level: (kind != Kind::Failure).then_some(told.level),
            new_reason,
            ..case.notice(kind, view)
        })
    }

    /// The channel's reminder, if it has heard nothing for one part in `parts` of its interval.
    fn reminder(&self, case: &Case<'_>, place: usize, parts: i32) -> Option<Notice> {
        let (channel, now) = (&self.channels[place], self.now.date);
        let interval = channel.selection.remind_every?;
        let told = case.audience.told.get(&channel.name)?;
        let is_due = told.level >= channel.min_level
            && now.duration_since(told.time) >= interval / parts
            && self.now.uptime >= interval.min(WARM_UP)
            && !self.acknowledged.contains_key(&case.incident.stage)
            && channel.selection.is_on_duty(now);
        let view = is_due.then(|| case.view(place))??;
        (!view.conditions.is_empty()).then(|| Notice {
            level: told.level,
            ..case.notice(Kind::Reminder, &view)
        })
    }

    fn remind(&self, case: &mut Case<'_>, place: usize) {
        if let Some(notice) = self.reminder(case, place, 2) {
            let name = &self.channels[place].name;
            case.notices.push((name.clone(), notice));
            (case.audience.told.entry(name.clone())).and_modify(|it| it.time = self.now.date);
        }
    }

    /// Returns `None` if there is nothing to store.
    fn entry(&self, mut case: Case<'_>) -> Option<Entry> {
        (case.audience.held).retain(|name, _| self.is_standing_in || self.channel(name).is_some());
        let affected = case.failure.map_or(0, |it| it.cut_off.len());
        // An older format kept no cause.
        let is_carried = case.old.is_some_and(|it| it.audience.is_none());
        let lacks_cause = is_carried || affected > case.audience.most_affected;
        case.audience.most_affected = case.audience.most_affected.max(affected);
        let has_new_cause = lacks_cause || case.news.is_some_and(|it| it < Kind::Reminder);
        let record = (case.is_changed || lacks_cause).then(|| {
            history::of_open(
                self.site,
                case.incident,
                case.failure.filter(|_| has_new_cause),
            )
        });
        // A monitor without the channels cannot say which of them an older format told.
        let is_known = !self.is_standing_in || case.old.is_none_or(|it| it.audience.is_some());
        let audience = is_known.then_some(case.audience);
        (case.is_changed || audience != case.incident.audience).then(|| Entry {
            device: case.incident.device,
            incident: Some(Incident {
                revision: fastrand::i64(..),
                audience,
                ..case.incident.clone()
            }),
            notices: case.notices,
            record,
        })
    }
}

impl<'a> Case<'a> {
    fn view(&self, place: usize) -> Option<View<'a>> {
        let failure = self.failure?;
        let is_listed = |id| self.incident.conditions.contains(&id);
        let is_announced = |it: &Condition| is_listed(it.id) && is_listed(it.cause);
        let (part, affected) = match &failure.shares[place] {
            Share::Whole => {
                return Some(View {
                    is_whole: true,
                    conditions: Vec::from_iter(
                        failure.conditions.iter().filter(|it| is_announced(it)),
                    ),
                    level: self.incident.level,
                    affected: &[],
                });
            }
            Share::Nothing => (&[][..], &[][..]),
            Share::Part {
                conditions,
                affected,
            } => (&conditions[..], &affected[..]),
        };
        let part = part
            .iter()
            .map(|(at, level)| (&failure.conditions[*at], *level));
        let (conditions, levels): (_, Vec<_>) = part.filter(|(it, _)| is_announced(it)).unzip();
        let level = levels.into_iter().max().unwrap_or_default();
        Some(View {
            is_whole: false,
            conditions,
            level: level.min(self.incident.level),
            affected,
        })
    }

    fn begins_to_flap(&self) -> bool {
        (self.news).map_or(self.incident.is_flapping, |it| it == Kind::Flapping)
    }

    fn notice(&self, kind: Kind, view: &View<'_>) -> Notice {
        let mut notice = notice(kind, self.incident, self.failure);
        notice.level = view.level;
        if !view.is_whole && !view.conditions.is_empty() {
            notice.reason = Some(reason(view.conditions.iter().copied()));
            // The channel's own devices are named first.
            notice.affected.retain(|it| !view.affected.contains(it));
            notice.affected.splice(..0, view.affected.iter().cloned());
            notice.affected.truncate(MOST_AFFECTED);
        }
        notice
    }
}

impl View<'_> {
    /// The conditions and causes that the channel knows of once it is told, if it knew of `known`.
    fn listed(&self, incident: &Incident, known: &[ConditionId]) -> Vec<ConditionId> {
        let mut listed = incident.conditions.clone();
        if !self.is_whole {
            listed.retain(|id| known.contains(id));
            self.conditions
                .iter()
                .for_each(|it| take_in(&mut listed, it));
        }
        listed
    }

    fn news_after(&self, known: &[ConditionId]) -> Option<Text> {
        let mut news = self
            .conditions
            .iter()
            .filter(|it| it.is_news_after(known))
            .peekable();
        news.peek().is_some().then(|| reason(news.copied()))
    }
}
