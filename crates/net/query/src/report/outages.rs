//! A period's outages, each with the devices that it cut off and with what the event log says of it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use net_diagnose::history::{self, Failure, Outage};
use net_model::{Device, DeviceId, Event, EventKind, EventLevel, Series};
use net_store::EventSelection;
use net_text::{Text, catalogue};

use crate::history::Period;
use crate::{Error, Query};

const MOST_LISTED: usize = 50_000;
/// A file that lists every outage explains so many. Each takes two searches of the event log.
pub const MOST_EXPLAINED: usize = 500;
const MOST_EVENTS: usize = 64;
/// A restart is found at the device's next reading.
const RESTART_NOTICED: SignedDuration = SignedDuration::from_mins(10);

#[derive(Default)]
pub struct Outages {
    /// Those that count against availability, with the most time lost first.
    pub unplanned: Vec<ReportedOutage>,
    /// Those that were wholly in maintenance, the longest first.
    pub planned: Vec<ReportedOutage>,
    /// The lists are bounded, and these counts are not.
    pub unplanned_total: usize,
    pub planned_total: usize,
}

pub struct ReportedOutage {
    /// The device that failed. It need not have the report's tag.
    pub device: Arc<Device>,
    pub outage: Outage,
    /// How many of its seconds that device was in maintenance.
    pub planned_seconds: i64,
    /// The report's devices that it cut off, in order of name.
    pub behind: Vec<Arc<Device>>,
    /// The seconds down outside maintenance, summed over the report's devices.
    pub lost_seconds: i64,
    /// It was under way at the start of the period, or at its end.
    pub began_earlier: bool,
    pub goes_on: bool,
    /// What the polling said when it failed.
    pub reason: Option<Text>,
    pub restarted: bool,
}

impl Outages {
    /// The place of the longest of the unplanned, unless it is among the `first`.
    pub fn longest_after(&self, first: usize) -> Option<usize> {
        let places = 0..self.unplanned.len();
        let longest = places.max_by_key(|it| self.unplanned[*it].outage.seconds);
        longest.filter(|it| *it >= first)
    }
}

impl Query {
    pub(super) async fn reported_outages(
        self: &Arc<Self>,
        failures: Vec<Failure>,
        series: &HashMap<DeviceId, Series>,
        selected: HashSet<DeviceId>,
        period: &Period,
        explained: usize,
    ) -> Result<Outages, Error> {
        let window = period.window.start..=period.window.end;
        let folding = self.compute(move |it| it.fold_failures(failures, &selected, &window));
        let mut outages = folding.await;
        for list in [&mut outages.unplanned, &mut outages.planned] {
            for it in list.iter_mut().take(explained) {
                self.explain(it, &series[&it.device.id]).await?;
            }
        }
        if let Some(place) = outages.longest_after(explained) {
            let it = &mut outages.unplanned[place];
            self.explain(it, &series[&it.device.id]).await?;
        }
        Ok(outages)
    }

    /// This may block.
    fn fold_failures(
        &self,
        mut failures: Vec<Failure>,
        selected: &HashSet<DeviceId>,
        window: &RangeInclusive<Timestamp>,
    ) -> Outages {
        failures.sort_by_key(|it| it.outage.from);
        let sites = self
            .inventory()
            .sites()
            .into_iter()
            .filter(|_| failures.len() > 1);
        let causes = sites.flat_map(|site| history::causes(&failures, &self.topology(&site)));
        let causes = HashMap::<_, _>::from_iter(causes);

        // The places of a cause and of a failure that it accounts for, which may be itself.
        let shown = (0..failures.len()).filter(|it| selected.contains(&failures[*it].device));
        let mut pairs = Vec::from_iter(shown.map(|it| (*causes.get(&it).unwrap_or(&it), it)));
        pairs.sort_unstable();
        let lost = |group: &[(usize, usize)]| -> i64 {
            group
                .iter()
                .map(|it| failures[it.1].unplanned_seconds())
                .sum()
        };
        let mut groups = Vec::from_iter(pairs.chunk_by(|a, b| a.0 == b.0));
        groups.sort_by_cached_key(|it| Reverse((lost(it), failures[it[0].0].outage.seconds)));

        let device = |place: usize| self.inventory().device_with_id(failures[place].device);
        let reported = |group: &&[(usize, usize)]| {
            let Failure {
                outage,
                planned_seconds,
                ..
            } = failures[group[0].0];
            let others = group.iter().filter(|(cause, own)| cause != own);
            let mut behind = Vec::from_iter(others.filter_map(|it| device(it.1)));
            behind.sort_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id)));
            behind.dedup_by_key(|it| it.id);
            Some(ReportedOutage {
                device: device(group[0].0)?,
                outage,
                planned_seconds,
                behind,
                lost_seconds: lost(group),
                began_earlier: outage.from.as_second() <= window.start().as_second(),
                goes_on: outage.until() >= *window.end(),
                reason: None,
                restarted: false,
            })
        };
        let (unplanned, planned) = groups.split_at(groups.partition_point(|it| lost(it) > 0));
        Outages {
            unplanned: unplanned
                .iter()
                .take(MOST_LISTED)
                .filter_map(reported)
                .collect(),
            planned: planned
                .iter()
                .take(MOST_LISTED)
                .filter_map(reported)
                .collect(),
            unplanned_total: unplanned.len(),
            planned_total: planned.len(),
        }
    }

    async fn explain(&self, it: &mut ReportedOutage, series: &Series) -> Result<(), Error> {
        let failing = &[EventLevel::Warn, EventLevel::Low, EventLevel::High];
        let margin = SignedDuration::from_mins(if it.outage.approximate { 60 } else { 1 });
        let from = it.outage.from;
        // A polling that was failing when the monitor stopped has no new event when it starts again.
        let may_be_older = it.began_earlier || it.outage.start_unseen;
        let earliest = if may_be_older {
            Timestamp::MIN
        } else {
            from - margin
        };
        let window = earliest..=from + margin;
        let mut events = self
            .events_of(&it.device, EventKind::Polling, failing, window)
            .await?;
        events.retain(|event| match series.polling {
            Some(_) => event.subject == series.name,
            None => event.node.is_none() && event.subject.is_empty(),
        });
        // The event outlasts the samples, and says when in its hour the outage began.
        if let [only] = &events[..]
            && it.outage.approximate
            && !may_be_older
            && !it.goes_on
        {
            (it.outage.from, it.outage.approximate) = (only.time, false);
        }
        let distance = |event: &&Event| event.time.duration_since(from).abs();
        let nearest = events.iter().min_by_key(distance).map(|event| &event.text);
        it.reason = nearest.map(|text| {
            let reason = text.find(&catalogue::labelled::ENTRY, "text");
            reason.unwrap_or_else(|| text.clone())
        });
        if !it.goes_on {
            let window = it.outage.from..=it.outage.until() + RESTART_NOTICED;
            let restarts = self.events_of(&it.device, EventKind::Reboot, EventLevel::ALL, window);
            it.restarted = !restarts.await?.is_empty();
        }
        Ok(())
    }

    async fn events_of(
        &self,
        device: &Device,
        kind: EventKind,
        levels: &[EventLevel],
        window: RangeInclusive<Timestamp>,
    ) -> Result<Vec<Event>, Error> {
        let selection = EventSelection {
            window,
            kind,
            levels,
            device: Some((Some(device.id), &device.name)),
            limit: MOST_EVENTS,
        };
        let mut events = self.store().select_events(&selection).await?;
        events.retain(|it| it.node.is_some() || it.site == device.site);
        Ok(events)
    }
}
