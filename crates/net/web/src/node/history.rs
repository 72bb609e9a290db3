//! Its past over a chosen range: availability, outages and charts.

use std::ops::Range;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp, Zoned};
use maud::{Markup, html};
use net_diagnose::history::{self, DEFAULT_EFFORT, History, Question};
use net_model::{Device, Invalid, Level, Maintenance, Polling, when};
use net_monitor::{Error, Monitor};

use super::interfaces::is_traffic;
use super::{Choice, SECONDS_BETWEEN_UPDATES, View, charts, duration, figures};
use crate::components::device_address;

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// With their minutes.
const RANGES: [(&str, i64); 5] = [
    ("-10m", 10),
    ("-1h", 60),
    ("-24h", 1440),
    ("-7d", 7 * 1440),
    ("-30d", 30 * 1440),
];
const MOST_CHARTED: usize = 6;
const MOST_BUCKETS: usize = 180;
/// Reading more histories than this is too much for the usual pace of updates.
const MANY_POLLINGS: usize = 100;

pub(super) struct Past {
    /// As given, or else the default.
    since: String,
    pub(super) window: Range<Timestamp>,
    pub(super) maintenance: Vec<Maintenance>,
    /// First the chosen one, or else that which says best whether the node is up. Only those
    /// that get a chart have values.
    histories: Vec<(Arc<Polling>, History)>,
}

impl Past {
    /// A long range costs more to read, and changes less.
    pub(super) fn seconds_between_updates(&self) -> u32 {
        if self.window.end.duration_since(self.window.start) > DAY
            || self.histories.len() > MANY_POLLINGS
        {
            30
        } else {
            SECONDS_BETWEEN_UPDATES
        }
    }
}

pub(super) async fn read(
    monitor: &Monitor,
    device: &Device,
    choice: &Choice,
) -> Result<Past, Error> {
    // So that the poll of this very second counts.
    let now = &Zoned::now() + SignedDuration::from_secs(1);
    let pollings = chosen(monitor, device, choice)?;
    let since = match (choice.since.trim(), pollings.first()) {
        ("", Some(first)) => fitting_range(monitor, first, now.timestamp()).await?,
        ("", _) => "-24h",
        (since, _) => since,
    };
    let window = when::past(
        since,
        Some(choice.until.trim()).filter(|it| !it.is_empty()),
        &now,
    )?;
    let maintenance = monitor.inventory().maintenance(device.id());
    let mut histories = Vec::new();
    let uncharted = pollings.len().saturating_sub(MOST_CHARTED) as u64;
    for polling in pollings {
        let (most_buckets, share): (fn(usize) -> usize, u64) = match histories.len() {
            0 => (|_| MOST_BUCKETS, 1),
            1..MOST_CHARTED => (|_| MOST_BUCKETS, 2),
            _ => (|_| 0, 2 * uncharted),
        };
        let question = Question {
            polling: &polling,
            measures: net_monitor::PollingType::measures_of(&polling),
            maintenance: &maintenance,
            window: window.clone(),
            now: now.timestamp(),
            most_buckets,
            offset: now.time_zone().to_offset(window.start),
            effort: DEFAULT_EFFORT / share,
        };
        let history = history::read(monitor.store(), &question).await?;
        histories.push((polling, history));
    }
    Ok(Past {
        since: since.to_owned(),
        window,
        maintenance,
        histories,
    })
}

fn chosen(monitor: &Monitor, device: &Device, choice: &Choice) -> Result<Vec<Arc<Polling>>, Error> {
    if !choice.polling.is_empty() {
        return Ok(vec![
            monitor.inventory().polling_of(device, &choice.polling)?,
        ]);
    }
    let mut pollings = monitor.inventory().pollings_by_rank(device);
    // A switch that is also a node has the history of its ports' reading too.
    let of_ports = device.network().map(|network| Arc::new(network.polling()));
    pollings.extend(of_ports.filter(|it| pollings.iter().all(|own| own.id != it.id)));
    if let [_, others @ ..] = &mut pollings[..] {
        others.sort_by_key(|it| (it.level == Level::Off, !is_traffic(it)));
    }
    Ok(pollings)
}

/// A day, unless the polling is so new that its chart would be nearly empty.
async fn fitting_range(
    monitor: &Monitor,
    polling: &Polling,
    now: Timestamp,
) -> Result<&'static str, Error> {
    for (range, minutes) in &RANGES[..2] {
        let earlier = now - DAY..=now - SignedDuration::from_mins(*minutes);
        if monitor
            .store()
            .samples(polling.id, earlier, 1)
            .await?
            .is_empty()
        {
            return Ok(range);
        }
    }
    Ok("-24h")
}

pub(super) fn show(view: &View<'_>, past: &Result<Past, Invalid>) -> Markup {
    let (page, choice) = (view.page, view.choice);
    let is_one = !choice.polling.is_empty();
    let since = past
        .as_ref()
        .map_or(choice.since.as_str(), |it| it.since.as_str());
    let is_current = |range: &str| range == since && choice.until.is_empty();
    html! {
        section #history .card {
            header {
                div.row {
                    h2 { (page.t("History", "履歴")) }
                    @if is_one { a href={ (view.address(|it| it.polling.clear())) "#history" } { (page.t("← All pollings", "← すべてのポーリング")) } }
                }
                nav.ranges aria-label=(page.t("Range", "期間")) {
                    @for (range, minutes) in RANGES {
                        @let address = view.address(|it| (it.since, it.until) = (range.to_owned(), String::new()));
                        a href={ (address) "#history" } aria-current=[is_current(range).then_some("true")] { (duration(page, minutes * 60)) }
                    }
                }
            }
            div #past .stack data-live=(view.live) {
                @match past {
                    Err(invalid) => { p.notice.bad role="alert" { (view.page.phrase(&invalid.to_string())) } }
                    Ok(past) => {
                        (figures::tiles(view, &past.histories))
                        div.charts {
                            @for (polling, history) in past.histories.iter().take(MOST_CHARTED) { (charts::show(view, past, polling, history, is_one)) }
                        }
                        (charts::key(page))
                        (figures::outages(view, &past.histories))
                    }
                }
            }
            details open[!RANGES.iter().any(|(range, _)| is_current(range))] {
                summary { (page.t("Another range", "期間を指定")) }
                form.row.range action={ (device_address(view.device.id())) "#history" } {
                    label.field { span { (page.t("Since", "開始")) } input name="since" value=(choice.since) placeholder="-3d, last month" required; }
                    label.field { span { (page.t("Until", "終了")) } input name="until" value=(choice.until) placeholder="2026/12/25 09:00"; }
                    @if is_one { input type="hidden" name="polling" value=(choice.polling); }
                    button { (page.t("Show", "表示")) }
                }
            }
        }
    }
}
