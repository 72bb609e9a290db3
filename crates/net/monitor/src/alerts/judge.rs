//! One round: from the states to incidents, and from those to queued messages.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use net_model::DeviceId;
use net_notify::{Message, Notice};
use net_store::{Announcement, Outgoing, StoreError};
use net_text::Text;
use tokio::time::Instant;

use super::ledger::Ledger;
use super::one_offs::{Damper, Match};
use super::pace::{Form, Pace};
use super::routing::Router;
use super::rule::{AlertTiming, Now, Rule, Seen, Step};
use super::{Alerts, history};
use crate::clock::Clock;
use crate::outbox::tell_anyone;
use crate::tasks::compute;

const BETWEEN_CATCH_UPS: SignedDuration = SignedDuration::from_secs(10);
/// One catch-up tells a channel of so many incidents, and leaves the rest to the next.
const MOST_CAUGHT_UP: u32 = 5000;

pub(super) struct Judge {
    rule: Rule,
    damper: Damper,
    pace: Pace,
    ledger: Ledger,
    /// Who has acknowledged the stages of the open incidents.
    acknowledged: HashMap<i64, Text>,
    started: Instant,
    next_catch_up: SignedDuration,
    clock: Clock,
}

impl Judge {
    pub(super) fn new(timing: AlertTiming, clock: Clock) -> Judge {
        Judge {
            rule: Rule::new(timing),
            damper: Damper::new(timing),
            pace: Pace::default(),
            ledger: Ledger::default(),
            acknowledged: HashMap::new(),
            started: Instant::now(),
            next_catch_up: SignedDuration::ZERO,
            clock,
        }
    }

    fn now(&self) -> Now {
        Now {
            date: self.clock.now(),
            uptime: SignedDuration::try_from(self.started.elapsed()).unwrap_or_default(),
        }
    }

    /// An error is the store's. What was decided is told all the same.
    pub(super) async fn round(&mut self, alerts: &Arc<Alerts>) -> Result<(), StoreError> {
        self.damper.timing = *alerts.timing.lock();
        self.rule.set_timing(self.damper.timing);
        let outcome = self.follow_store(alerts).await;
        let matches = alerts.take_matches();
        if alerts.cluster.judges() || alerts.cluster.outage().is_some() {
            self.catch_up(alerts).await;
            self.decide(alerts).await;
            let notices = self.damper.pass(matches, self.now().uptime);
            self.add_one_offs(alerts, notices);
        } else {
            self.rule.restart_hold_downs();
        }
        alerts.note_untaken(self.ledger.incidents().map(Arc::as_ref));
        let untold = self.ledger.untold_count();
        match self.pace.form(untold, self.now().uptime) {
            Some(form) => outcome.and(self.tell(alerts, form).await),
            None => outcome,
        }
    }

    /// Another monitor may have changed the incidents, or the store may have been replaced. Both are rare.
    async fn follow_store(&mut self, alerts: &Alerts) -> Result<(), StoreError> {
        if self.ledger.is_ahead_of_store() {
            return Ok(());
        }
        let known = Vec::from_iter(self.ledger.incidents().map(|it| it.revision));
        let changed = alerts.store.changed_incidents(&alerts.site, &known);
        if let Some(stored) = alerts.outbox.promptly(changed).await? {
            self.ledger.reload(stored);
        }
        Ok(())
    }

    /// Stores what waits for a digest, for the next monitor to deliver.
    pub(super) async fn finish(&mut self, alerts: &Alerts) {
        let matches = alerts.take_matches();
        if alerts.cluster.judges() {
            let notices = self.damper.pass(matches, self.now().uptime);
            self.add_one_offs(alerts, notices);
        }
        let waiting = self.damper.flush();
        self.add_one_offs(alerts, waiting);
        if let Err(error) = self.tell(alerts, Form::Digest).await {
            tracing::warn!("the alerts that wait cannot be stored: {error}");
        }
    }

    fn add_one_offs(&mut self, alerts: &Alerts, matches: Vec<Match>) {
        let (channels, now) = (alerts.outbox.channels(), self.clock.now());
        for found in matches {
            let [takers, off_duty] = alerts.takers(&channels, &found, now);
            let mut record = history::of_one_off(&alerts.site, found.device, &found.notice);
            if takers.is_empty() {
                record.missed_by = off_duty;
            }
            let takers = takers.into_iter();
            let notices = takers.map(|name| (name, found.notice.clone())).collect();
            self.ledger.add(found.device, notices, Some(record));
        }
    }

    /// Tells the channels whose hours have begun of what ended outside them, and reached nobody.
    async fn catch_up(&mut self, alerts: &Alerts) {
        let now = self.now();
        // The store shows an incident as missed until it has the message that tells of it.
        let is_stored = self.ledger.has_nothing_to_store() && alerts.outbox.unstored().is_empty();
        if now.uptime < self.next_catch_up || !is_stored || alerts.outbox.round_error().is_some() {
            return;
        }
        self.next_catch_up = now.uptime + BETWEEN_CATCH_UPS;
        for channel in alerts.outbox.channels().iter() {
            let (name, selection) = (&channel.name, &channel.selection);
            if selection.is_off || !selection.is_on_duty(now.date) {
                continue;
            }
            let missed = (alerts.store).missed_incidents(&alerts.site, name, MOST_CAUGHT_UP);
            let Ok(missed) = alerts.outbox.promptly(missed).await else {
                return;
            };
            for record in missed {
                let (device, notice) = (record.device, history::notice(record));
                self.ledger.add(device, vec![(name.clone(), notice)], None);
            }
        }
    }

    async fn decide(&mut self, alerts: &Arc<Alerts>) {
        // Without the shared store, a monitor knows only the states of its own share.
        let is_alone = alerts.cluster.outage().is_some();
        let is_ours = |device: DeviceId| match is_alone {
            false => true,
            true if device == alerts.own_id() => alerts.cluster.leads(|lease| lease.alerts),
            true => alerts.cluster.owns(device),
        };
        let now = self.now();
        let incidents = self.ledger.incidents().filter(|it| is_ours(it.device));
        let incidents = incidents.cloned().collect();
        let channels = alerts.outbox.channels();
        let observed = Arc::clone(&channels);
        let observe = move |it: &Alerts| it.observe(&observed, incidents, now.date);
        let Some(mut seen) = compute(alerts, observe).await else {
            return;
        };
        seen.failures.retain(|it| is_ours(it.device));
        // Every site sees that another is silent, and the first to say so says it for all.
        let is_site = |device, name: &str| alerts.problems.is_still_silent(device, name).is_some();
        if !tell_anyone(&channels) {
            // This one could tell nobody, and would keep the others from telling.
            seen.failures.retain(|it| !is_site(it.device, &it.name));
        } else if seen.failures.iter().any(|it| is_site(it.device, &it.name)) {
            let elsewhere = alerts.store.site_incidents_elsewhere(&alerts.site);
            let elsewhere = alerts.outbox.promptly(elsewhere).await;
            seen.failures.retain(|it| match &elsewhere {
                Ok(announced) => !announced.contains(&it.device),
                Err(_) => !is_site(it.device, &it.name),
            });
        }
        let steps = self.rule.decide(&seen, now);
        if tell_anyone(&channels) {
            self.read_acknowledgements(alerts, &seen, &steps).await;
        }
        let router = Router {
            site: &alerts.site,
            channels: &channels,
            renames: &alerts.outbox.renames(),
            acknowledged: &self.acknowledged,
            is_standing_in: !tell_anyone(&channels) && alerts.store.is_shared(),
            now,
        };
        for entry in router.route(&seen, &steps) {
            self.ledger.apply(entry);
        }
    }

    /// While the store fails, nothing can be acknowledged, and what was known before holds.
    async fn read_acknowledgements(&mut self, alerts: &Alerts, seen: &Seen, steps: &[Step]) {
        let open = seen.incidents.iter().map(|it| &*it.incident);
        let changed = steps.iter().filter_map(|it| it.incident.as_ref());
        let mut stages = HashSet::<_>::from_iter(open.chain(changed).map(|it| it.stage));
        self.acknowledged.retain(|stage, _| stages.remove(stage));
        let stages = Vec::from_iter(stages);
        if !stages.is_empty() && alerts.outbox.round_error().is_none() {
            let found = alerts
                .outbox
                .promptly(alerts.store.acknowledgements(&stages))
                .await;
            let found = found.into_iter().flatten();
            self.acknowledged
                .extend(found.map(|it| (it.stage, it.caller)));
        }
    }

    /// Stores incidents and messages together. If that fails, the messages go out from memory.
    async fn tell(&mut self, alerts: &Alerts, form: Form) -> Result<(), StoreError> {
        let (site, now, count) = (&alerts.site, self.now(), self.ledger.untold_count());
        let unstored = alerts.outbox.unstored();
        if unstored.is_empty() && self.ledger.has_nothing_to_store() {
            return Ok(());
        }
        let messages = |overtaken: &HashSet<DeviceId>| {
            let notices = self.ledger.notices(overtaken);
            outgoing(notices, form, site, now.date)
        };
        let (devices, changes) = self.ledger.changes();
        let announce = |took_effect: &[bool]| {
            let all = devices.iter().zip(took_effect);
            let overtaken =
                all.filter_map(|(device, took_effect)| (!took_effect).then_some(*device));
            let overtaken = overtaken.collect();
            Announcement {
                messages: [unstored.clone(), messages(&overtaken)].concat(),
                records: self.ledger.records(&overtaken),
            }
        };
        let storing = (alerts.store).change_incidents(site, &changes, now.date, announce);
        let outcome = alerts.outbox.promptly(storing).await;
        if outcome.is_ok() {
            alerts.outbox.forget_unstored(&unstored);
            self.ledger.note_saved();
        } else {
            alerts.outbox.keep_unstored(messages(&HashSet::new()));
        }
        self.ledger.note_told();
        self.pace.note_sent(form, count, now.uptime);
        alerts.outbox.wake();
        outcome.map(drop)
    }
}

fn outgoing<'a>(
    notices: impl Iterator<Item = (&'a str, [Vec<Notice>; 2])>,
    form: Form,
    site: &str,
    now: Timestamp,
) -> Vec<Outgoing> {
    let mut queued = Vec::new();
    for (channel, [news, reminders]) in notices {
        let mut groups = match form {
            Form::Singly => news.into_iter().map(|notice| vec![notice]).collect(),
            Form::Digest => vec![news],
        };
        groups.push(reminders);
        for group in groups.into_iter().filter(|group| !group.is_empty()) {
            let notices = group
                .iter()
                .map(|it| (it.incident.clone(), it.kind))
                .collect();
            let message = Message::new(site, now, group);
            queued.push(Outgoing {
                channel: channel.to_owned(),
                message: message.stored(),
                id: message.id,
                notices,
                outcome: None,
            });
        }
    }
    queued
}
