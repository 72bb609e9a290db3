//! One round: from the states to incidents, and from those to queued messages.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use net_model::DeviceId;
use net_notify::{AlertChannel, Message, Notice};
use net_store::{Outgoing, StoreError};
use tokio::time::Instant;

use super::ledger::Ledger;
use super::one_offs::Damper;
use super::pace::{Form, Pace};
use super::rule::{Now, Rule};
use super::{AlertSettings, Alerts};
use crate::clock::Clock;
use crate::tasks::compute;

pub(super) struct Judge {
    channels: Vec<AlertChannel>,
    rule: Rule,
    damper: Damper,
    pace: Pace,
    ledger: Ledger,
    started: Instant,
    clock: Clock,
}

impl Judge {
    pub(super) fn new(settings: &AlertSettings, clock: Clock) -> Judge {
        Judge {
            channels: settings.channels.clone(),
            rule: Rule::new(settings.timing),
            damper: Damper::new(settings.timing),
            pace: Pace::default(),
            ledger: Ledger::default(),
            started: Instant::now(),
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
        let mut outcome = Ok(());
        if !self.ledger.is_ahead_of_store() {
            let stored = alerts.store.incidents(&alerts.site);
            let stored = alerts.outbox.promptly(stored).await;
            outcome = stored.map(|incidents| self.ledger.reload(incidents));
        }
        let matches = alerts.take_matches();
        if alerts.cluster.judges() || alerts.cluster.outage().is_some() {
            self.decide(alerts).await;
            let notices = self.damper.pass(matches, self.now().uptime);
            self.ledger.add_notices(notices);
        } else {
            self.rule.restart_hold_downs();
        }
        let untold = self.ledger.untold_count();
        match self.pace.form(untold, self.now().uptime) {
            Some(form) => outcome.and(self.tell(alerts, form).await),
            None => outcome,
        }
    }

    /// Stores what waits for a digest, for the next monitor to deliver.
    pub(super) async fn finish(&mut self, alerts: &Alerts) {
        let matches = alerts.take_matches();
        if alerts.cluster.judges() {
            let notices = self.damper.pass(matches, self.now().uptime);
            self.ledger.add_notices(notices);
        }
        self.ledger.add_notices(self.damper.flush());
        if let Err(error) = self.tell(alerts, Form::Digest).await {
            tracing::warn!("the alerts that wait cannot be stored: {error}");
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
        let Some(mut seen) = compute(alerts, move |it| it.observe(incidents, now.date)).await
        else {
            return;
        };
        seen.failures.retain(|it| is_ours(it.device));
        // Every site sees that another is silent, and the first to say so says it for all.
        let is_site = |device, name: &str| alerts.problems.is_still_silent(device, name).is_some();
        if seen.failures.iter().any(|it| is_site(it.device, &it.name)) {
            let elsewhere = alerts.store.site_incidents_elsewhere(&alerts.site);
            let elsewhere = alerts.outbox.promptly(elsewhere).await;
            seen.failures.retain(|it| match &elsewhere {
                Ok(announced) => !announced.contains(&it.device),
                Err(_) => !is_site(it.device, &it.name),
            });
        }
        for step in self.rule.decide(&seen, now) {
            self.ledger.apply(step);
        }
    }

    /// Stores incidents and messages together. If that fails, the messages go out from memory.
    async fn tell(&mut self, alerts: &Alerts, form: Form) -> Result<(), StoreError> {
        let (site, now, count) = (&alerts.site, self.now(), self.ledger.untold_count());
        let unstored = alerts.outbox.unstored();
        if count == 0 && unstored.is_empty() && !self.ledger.is_ahead_of_store() {
            return Ok(());
        }
        let messages = |overtaken: &HashSet<DeviceId>| {
            let notices = self.ledger.notices(overtaken);
            outgoing(&self.channels, &notices, form, site, now.date)
        };
        let (devices, changes) = self.ledger.changes();
        let announce = |took_effect: &[bool]| {
            let all = devices.iter().zip(took_effect);
            let overtaken =
                all.filter_map(|(device, took_effect)| (!took_effect).then_some(*device));
            [unstored.clone(), messages(&overtaken.collect())].concat()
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

fn outgoing(
    channels: &[AlertChannel],
    notices: &[Notice],
    form: Form,
    site: &str,
    now: Timestamp,
) -> Vec<Outgoing> {
    let mut queued = Vec::new();
    for channel in channels {
        let wanted = notices
            .iter()
            .filter_map(|notice| notice.for_level(channel.min_level))
            .map(|notice| notice.ended_by(now));
        let groups = match form {
            Form::Singly => wanted.map(|notice| vec![notice]).collect(),
            Form::Digest => vec![Vec::from_iter(wanted)],
        };
        for group in groups.into_iter().filter(|group| !group.is_empty()) {
            queued.push(Outgoing {
                channel: channel.name.clone(),
                message: Message::new(site, now, group).stored(),
            });
        }
    }
    queued
}
