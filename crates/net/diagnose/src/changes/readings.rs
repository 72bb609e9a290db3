//! A network's ports that could not be read, where its node's outage does not say so already.

use std::collections::HashMap;

use jiff::Timestamp;
use net_model::{DeviceId, Event, EventLevel};

use super::events::grouped;
use super::states::{TOGETHER, failures_in, is_ping};

/// `readings` and `states` are oldest first. `node_of` gives the node that a reading's network also is.
pub fn beyond_outages<'a>(
    readings: Vec<&'a Event>,
    states: &[Event],
    until: Timestamp,
    node_of: impl Fn(&Event) -> Option<DeviceId>,
) -> Vec<&'a Event> {
    let mut outages = HashMap::<_, Vec<_>>::new();
    let pings = states
        .iter()
        .filter(|it| !readings.is_empty() && is_ping(it));
    for group in grouped(pings, |event| (event.node, &event.subject)) {
        let Some(node) = group[0].node else { continue };
        outages
            .entry(node)
            .or_default()
            .extend(failures_in(node, &group));
    }
    let mut kept = Vec::new();
    for group in grouped(readings, |event| (&event.site, &event.node_name)) {
        let outages = node_of(group[0]).and_then(|node| outages.get(&node));
        // Each is a failure with its end, or the one of those that is in the window.
        for spell in group.split_inclusive(|it| it.level < EventLevel::Warn) {
            let last = spell[spell.len() - 1];
            let end = if last.level < EventLevel::Warn {
                last.time
            } else {
                until
            };
            let is_explained = outages.into_iter().flatten().any(|outage| {
                (outage.began_earlier() || outage.first.time <= spell[0].time + TOGETHER)
                    && outage.end.is_none_or(|back| end <= back + TOGETHER)
            });
            if !is_explained {
                kept.extend(spell);
            }
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use net_text::Text;

    use net_model::EventKind;
    use net_model::EventLevel::{Low, Normal, Repair, Warn};

    use super::*;

    #[test]
    fn unreadable_ports_are_news_only_outside_an_outage() {
        let at = |minute: i64| Timestamp::from_second(minute * 60).unwrap();
        let event = |(minute, level)| Event {
            time: at(minute),
            site: String::new(),
            kind: EventKind::Polling,
            level,
            node: Some(DeviceId(1)),
            node_name: "sw".to_owned(),
            subject: "PING".to_owned(),
            text: net_text::catalogue::polling_event("PING", "ping", Text::default()),
        };
        let pings = [(10, Low), (20, Repair), (40, Low), (45, Repair)].map(event);
        let readings = [(0, Warn), (2, Normal), (11, Warn), (21, Normal), (41, Warn)].map(event);
        let kept = beyond_outages(readings.iter().collect(), &pings, at(60), |it| it.node);
        assert_eq!(
            Vec::from_iter(kept.iter().map(|it| it.time)),
            [0, 2, 41].map(at)
        );
    }
}
