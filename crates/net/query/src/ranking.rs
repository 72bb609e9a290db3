//! The ports of many devices, ranked over a window.
//!
//! A quick pass over the roll-ups gives each device a bound. Only the devices whose bound could
//! reach the top are read exactly, and only the ports at the top sample by sample.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use net_diagnose::history::{History, Spread};
use net_model::{Device, DeviceId, Gauge, GaugeSet, Interface, Series, names_of};
use net_store::{GaugeTotals, Precision, Total, TotalsQuery};
use net_text::Text;

use crate::history::Period;
use crate::{Error, Query, Sort};

const DEVICES_IN_A_ROUND: usize = 16;
/// Counters that an agent caches make a peak seem up to this many times what its link carries.
const MOST_OVER_SPEED: f64 = 2.0;
/// A ranking by utilization looks past at most this many ports that were faster in its window.
const MOST_PASSED_OVER: usize = 400;

pub struct Ranking {
    pub window: Range<Timestamp>,
    pub ports: Vec<RankedPort>,
    /// How many ports have any history in the window.
    pub total: usize,
    /// The names of the devices with an agent that have none, and so cannot be ranked.
    pub unread: Option<Text>,
}

pub struct RankedPort {
    pub device: Arc<Device>,
    pub name: String,
    /// The port as it was last read, if the device still has it.
    pub interface: Option<Interface>,
    pub history: History,
}

/// The measure of the sort, and then the traffic. What is unknown comes last.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Score(Option<f64>, Option<f64>);

impl Score {
    /// `rates` are the means in and out, and `count` is the sum of what the sort counts.
    fn new(
        sort: Sort,
        port: Option<&Interface>,
        rates: [Option<f64>; 2],
        count: Option<f64>,
    ) -> Score {
        let traffic = rates.into_iter().flatten().reduce(|a, b| a + b);
        let measure = match sort {
            Sort::Utilization => utilization(port, rates),
            Sort::Traffic => traffic,
            Sort::Errors | Sort::Discards | Sort::Flaps => count,
            Sort::Index => port.map(|it| -f64::from(it.index)),
        };
        Score(measure, traffic)
    }

    fn highest_first(&self, other: &Score) -> Ordering {
        other.partial_cmp(self).unwrap_or(Ordering::Equal)
    }
}

fn utilization(port: Option<&Interface>, rates: [Option<f64>; 2]) -> Option<f64> {
    port?.share_of_speed(rates.into_iter().flatten().reduce(f64::max)?)
}

/// Takes the next few devices whose bound beats the `lowest` score that is wanted, if there are any.
fn take_hopeful(bounds: &mut &[(Score, DeviceId)], lowest: Option<Score>) -> Option<Vec<DeviceId>> {
    let hopeful = (bounds.iter().take(DEVICES_IN_A_ROUND))
        .take_while(|(bound, _)| lowest.is_none_or(|it| *bound > it));
    let ids = Vec::from_iter(hopeful.map(|(_, id)| *id));
    *bounds = &bounds[ids.len()..];
    (!ids.is_empty()).then_some(ids)
}

/// The places of the values that a sort needs.
fn measures(sort: Sort) -> &'static [usize] {
    match sort {
        Sort::Errors => &[Gauge::IN_BPS, Gauge::OUT_BPS, Gauge::ERRORS],
        Sort::Discards => &[Gauge::IN_BPS, Gauge::OUT_BPS, Gauge::DISCARDS],
        Sort::Flaps => &[Gauge::IN_BPS, Gauge::OUT_BPS, Gauge::FLAPS],
        _ => &[Gauge::IN_BPS, Gauge::OUT_BPS],
    }
}

impl RankedPort {
    /// `value` is the place of one of a port's values, such as [`Gauge::IN_BPS`].
    pub fn spread(&self, value: usize) -> Option<&Spread> {
        self.history
            .values
            .get(GaugeSet::Interfaces.measures()[value].name)
    }

    /// The means in and out.
    pub fn rates(&self) -> [Option<f64>; 2] {
        [Gauge::IN_BPS, Gauge::OUT_BPS].map(|it| self.spread(it).map(Spread::mean))
    }

    /// The mean of the busier direction, as a percentage of today's speed. There is none if the port
    /// was faster then, as that of a computer which now sleeps was.
    pub fn utilization(&self) -> Option<f64> {
        let port = self.interface.as_ref()?;
        let was_faster = self.peak()? > MOST_OVER_SPEED * port.speed_bps? as f64;
        utilization(Some(port), self.rates()).filter(|_| !was_faster)
    }

    /// The highest rate in either direction.
    pub fn peak(&self) -> Option<f64> {
        let peaks = [Gauge::IN_BPS, Gauge::OUT_BPS].map(|it| Some(self.spread(it)?.max));
        peaks.into_iter().flatten().reduce(f64::max)
    }

    /// The higher of the two directions' 95th percentiles, as carriers bill.
    pub fn p95(&self) -> Option<net_diagnose::history::Percentile> {
        let rates = &GaugeSet::Interfaces.measures()[Gauge::IN_BPS..=Gauge::OUT_BPS];
        let both = rates
            .iter()
            .filter_map(|it| self.history.p95.get(it.name).copied());
        both.max_by(|a, b| a.value.total_cmp(&b.value))
    }

    fn score(&self, sort: Sort) -> Score {
        let count = measures(sort)
            .get(2)
            .and_then(|it| Some(self.spread(*it)?.sum));
        let port = (self.interface.as_ref())
            .filter(|_| sort != Sort::Utilization || self.utilization().is_some());
        Score::new(sort, port, self.rates(), count)
    }
}

impl Query {
    /// The first `count` ports of a device, or of all.
    pub async fn busiest(
        &self,
        node: Option<&str>,
        since: &str,
        until: Option<&str>,
        sort: Sort,
        count: usize,
    ) -> Result<Ranking, Error> {
        let period = self.period(since, until)?;
        let devices = match node {
            Some(given) => vec![self.device(given)?],
            None => self.inventory().devices(),
        };
        self.rank_ports(&devices, &period, sort, count).await
    }

    pub(crate) async fn rank_ports(
        &self,
        devices: &[Arc<Device>],
        period: &Period,
        sort: Sort,
        count: usize,
    ) -> Result<Ranking, Error> {
        let by_id = HashMap::<_, _>::from_iter(devices.iter().map(|it| (it.id, it)));
        let ids = Vec::from_iter(by_id.keys().copied());
        let mut query = TotalsQuery {
            set: GaugeSet::Interfaces,
            window: period.window.clone(),
            measures: measures(sort),
            precision: Precision::UpperBound,
        };
        let (mut bounds, mut total) = (Vec::new(), 0);
        let bound = |id: DeviceId, totals: GaugeTotals| {
            let scores = self.scores(by_id[&id], &totals, sort);
            total += scores.len();
            bounds.extend(
                scores
                    .into_iter()
                    .min_by(Score::highest_first)
                    .map(|it| (it, id)),
            );
        };
        self.store().visit_gauge_totals(&ids, &query, bound).await?;
        bounds.sort_by(|a, b| a.0.highest_first(&b.0));
        let read = HashSet::<_>::from_iter(bounds.iter().map(|(_, id)| *id));
        let unread = (devices.iter()).filter(|it| it.agent().is_some() && !read.contains(&it.id));
        let unread = names_of(unread);

        query.precision = Precision::Exact;
        let most_read = match sort {
            Sort::Utilization => count + MOST_PASSED_OVER,
            _ => count,
        };
        let (mut top, mut ports) = (Vec::<(Score, DeviceId, String)>::new(), Vec::new());
        let (mut rest, mut wanted) = (&bounds[..], count);
        while wanted > 0 {
            while let Some(ids) = take_hopeful(&mut rest, top.get(wanted - 1).map(|it| it.0)) {
                let add = |id: DeviceId, totals: GaugeTotals| {
                    let scores = self.scores(by_id[&id], &totals, sort);
                    let scored = scores.into_iter().zip(totals.iter());
                    top.extend(scored.map(|(score, (name, _))| (score, id, name.to_owned())));
                };
                self.store().visit_gauge_totals(&ids, &query, add).await?;
                top.sort_by(|a, b| a.0.highest_first(&b.0));
                top.truncate(most_read);
            }
            // Only its samples show that a port was faster then. The next in rank takes its place.
            let mut passed_over = 0;
            for (score, id, name) in top.drain(..wanted.min(top.len())) {
                let port = self.ranked_port(by_id[&id], name, period).await?;
                passed_over += usize::from(score.0.is_some() && port.score(sort).0.is_none());
                ports.push(port);
            }
            wanted = passed_over.min(most_read - ports.len());
        }
        // The roll-ups are rounded, so near ties may have come in another order.
        ports.sort_by(|a, b| a.score(sort).highest_first(&b.score(sort)));
        ports.truncate(count);
        Ok(Ranking {
            window: period.window.clone(),
            ports,
            total,
            unread,
        })
    }

    async fn ranked_port(
        &self,
        device: &Arc<Device>,
        name: String,
        period: &Period,
    ) -> Result<RankedPort, Error> {
        let reader = self.store().gauges(device.id, GaugeSet::Interfaces).await?;
        let series = Series::of_gauge(device.id, GaugeSet::Interfaces, name);
        let history = self
            .read_gauge(device, &reader, &series, period, |_| 1)
            .await?;
        let interface = (self.last_reading(device))
            .and_then(|it| it.by_gauge_name().remove(&*series.name).cloned());
        Ok(RankedPort {
            device: Arc::clone(device),
            name: series.name,
            interface,
            history,
        })
    }

    fn scores(&self, device: &Device, totals: &GaugeTotals, sort: Sort) -> Vec<Score> {
        let reading = self
            .last_reading(device)
            .filter(|_| matches!(sort, Sort::Utilization | Sort::Index));
        let ports = reading
            .as_ref()
            .map(|it| it.by_gauge_name())
            .unwrap_or_default();
        let score = |(name, totals): (&str, &[Total])| {
            let rates = [totals[0].mean(), totals[1].mean()];
            Score::new(
                sort,
                ports.get(name).copied(),
                rates,
                totals.get(2).and_then(Total::sum),
            )
        };
        totals.iter().map(score).collect()
    }
}
