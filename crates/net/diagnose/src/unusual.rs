//! Hours in which a measurement was far from its own history.
//! docs/network/history.md states the rule.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use net_model::{Alarming, Measure, Measures, Polling, PollingId, SeriesId};
use net_store::{Rollup, Store, StoreError};
use net_text::{Text, catalogue};

use crate::rounded;

const HOUR: SignedDuration = SignedDuration::from_hours(1);
const BASELINE: SignedDuration = SignedDuration::from_hours(7 * 24);
const FEWEST_HOURS: usize = 24;
/// The share of hours at each end that is not taken for usual.
const TAIL: f64 = 0.02;
/// The mean of a few polls is no hour's.
const LEAST_WATCHED: Duration = Duration::from_secs(15 * 60);
/// The limit is for one hour.
const MOST_EXAMINED: usize = 1000;
const MOST_FOUND: usize = 100;

pub struct Unusual {
    pub polling: Arc<Polling>,
    pub text: Text,
    departure: Departure,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Departure {
    usual: (f64, f64),
    /// How many times the margin it lies outside.
    size: f64,
}

/// How many times the margin `value` lies outside `low..high`. The margin is at least the floor.
fn excess(alarming: Alarming, value: f64, (low, high): (f64, f64), margin: f64) -> f64 {
    match alarming {
        Alarming::Never => 0.0,
        Alarming::Rise(floor) => (value - high) / margin.max(floor),
        Alarming::Either(floor) => (value - high).max(low - value) / margin.max(floor),
    }
}

fn departure(value: f64, mut earlier: Vec<f64>, alarming: Alarming) -> Option<Departure> {
    if earlier.len() < FEWEST_HOURS {
        return None;
    }
    earlier.sort_by(f64::total_cmp);
    let last = earlier.len() - 1;
    let tail = (last as f64 * TAIL).ceil() as usize;
    let usual = (earlier[tail], earlier[last - tail]);
    let size = excess(
        alarming,
        value,
        usual,
        (usual.1 - usual.0).max(earlier[last / 2].abs() / 4.0),
    );
    (size > 1.0).then_some(Departure { usual, size })
}

fn mean(rollup: &Rollup, key: &str, measure: &Measure<'_>) -> Option<f64> {
    let watched: Duration = rollup.states.values().map(|share| share.time).sum();
    let summary = rollup
        .values
        .get(key)
        .filter(|_| watched >= LEAST_WATCHED)?;
    Some(measure.shown(summary.mean()))
}

fn means(measures: Measures, rollup: &Rollup) -> impl Iterator<Item = (&str, Measure<'_>, f64)> {
    rollup.values.keys().filter_map(move |key| {
        let measure = measures.get(key)?;
        Some((key.as_str(), measure, mean(rollup, key, &measure)?))
    })
}

/// Over 1 if the hour differs enough from one of a few others for its week to be worth reading.
fn suspicion(measures: Measures, rollup: &Rollup, others: &[Rollup]) -> f64 {
    let of_key = |(key, measure, value): (&str, Measure<'_>, f64)| {
        let others = others.iter().filter_map(|other| mean(other, key, &measure));
        let excess =
            others.map(|other| excess(measure.alarming, value, (other, other), other.abs() / 5.0));
        // With nothing to compare it with, it comes after all that are known to differ.
        excess.reduce(f64::max).unwrap_or(1.0 + f64::EPSILON)
    };
    means(measures, rollup).map(of_key).fold(0.0, f64::max)
}

/// Judges the last of `hours`, unless it only goes on as the hour before it was.
fn judge(polling: Arc<Polling>, measures: Measures, hours: &[Rollup]) -> Option<Unusual> {
    let (hour, earlier) = hours.split_last()?;
    let departs = |hour: &Rollup, key: &str, measure: &Measure<'_>| {
        let baseline = earlier
            .iter()
            .filter(|it| (hour.start - BASELINE..hour.start).contains(&it.start));
        let baseline = baseline.filter_map(|it| mean(it, key, measure)).collect();
        departure(mean(hour, key, measure)?, baseline, measure.alarming)
    };
    let previous = earlier.last().filter(|it| it.start + HOUR == hour.start);
    let (name, value, departure) = means(measures, hour)
        .filter(|(key, measure, _)| previous.is_none_or(|it| departs(it, key, measure).is_none()))
        .filter_map(|(key, measure, value)| {
            Some((measure.name, value, departs(hour, key, &measure)?))
        })
        .max_by(|a, b| a.2.size.total_cmp(&b.2.size))?;
    let [value, low, high] = [value, departure.usual.0, departure.usual.1].map(rounded);
    let text = catalogue::unusual_mean(&polling.name, polling.kind, name, value, low, high);
    Some(Unusual {
        polling,
        text,
        departure,
    })
}

/// What became unusual in an hour that has been compacted, the furthest out first. `watched` gives
/// the pollings to look at, with their measures.
pub async fn find(
    store: &Store,
    hour: Timestamp,
    watched: impl Fn(PollingId) -> Option<(Arc<Polling>, Measures)>,
) -> Result<Vec<Unusual>, StoreError> {
    let mut suspects = Vec::new();
    let suspect = |id: SeriesId, rollup: &Rollup, others: &[Rollup]| {
        let ranked = watched(id.as_polling()).map(|it| (suspicion(it.1, rollup, others), it));
        suspects.extend(ranked.filter(|(suspicion, _)| *suspicion > 1.0));
    };
    store
        .visit_rollups(hour, &[hour - HOUR, hour - 24 * HOUR], suspect)
        .await?;
    suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut found = Vec::new();
    for (_, (polling, measures)) in suspects.into_iter().take(MOST_EXAMINED) {
        let hours = store
            .rollups(polling.id, hour - BASELINE - HOUR..=hour)
            .await?;
        found.extend(judge(polling, measures, &hours));
    }
    found.sort_by(|a, b| b.departure.size.total_cmp(&a.departure.size));
    found.truncate(MOST_FOUND);
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_unusual(value: f64, pattern: &[f64], hours: usize, alarming: Alarming) -> bool {
        departure(
            value,
            pattern.iter().copied().cycle().take(hours).collect(),
            alarming,
        )
        .is_some()
    }

    #[test]
    fn a_value_must_clear_the_floor_the_usual_range_and_a_quarter_of_the_median() {
        let time = Alarming::Rise(5.0);
        for (pattern, last_usual) in [
            (&[1.0, 2.0][..], 7.0),
            (&[10.0, 30.0], 50.0),
            (&[100.0], 125.0),
        ] {
            assert!(!is_unusual(last_usual, pattern, 168, time));
            assert!(is_unusual(last_usual + 0.1, pattern, 168, time));
        }
    }

    #[test]
    fn a_faster_answer_is_no_news_but_vanished_traffic_is() {
        assert!(!is_unusual(1.0, &[100.0], 168, Alarming::Rise(5.0)));
        assert!(is_unusual(0.0, &[8e6, 9e6], 168, Alarming::Either(1e6)));
    }

    #[test]
    fn less_than_a_day_of_history_proves_nothing_and_an_earlier_spike_hides_nothing() {
        assert!(!is_unusual(90.0, &[1.0], 23, Alarming::Rise(5.0)));
        let mut day = [1.0; 24];
        day[3] = 500.0;
        assert!(is_unusual(90.0, &day, 24, Alarming::Rise(5.0)));
    }
}
