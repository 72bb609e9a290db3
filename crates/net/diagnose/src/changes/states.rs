//! Changes of state as failures, and failures that began together as one cause.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use net_model::{DeviceId, Event, EventLevel, PollingKind};
use net_text::{Text, catalogue};

use super::events::grouped;
use super::{Change, Kind};

/// Each polling notices a failure at its own next poll.
pub(super) const TOGETHER: SignedDuration = SignedDuration::from_mins(3);
/// Each incident takes a walk of the whole topology.
const MOST_INCIDENTS: usize = 32;
const MOST_POLLINGS_NAMED: usize = 3;

pub trait Surroundings {
    /// If just these were down: each one that is cut off, and its cause.
    fn causes_among(&self, down: &HashSet<DeviceId>) -> HashMap<DeviceId, DeviceId>;
    /// Whether the event's polling has not been removed, renamed or turned off since.
    fn is_still_polled(&self, event: &Event) -> bool;
    /// Whether the event's polling was in maintenance at its time.
    fn was_planned(&self, event: &Event) -> bool;
}

pub(super) struct Failure<'a> {
    node: DeviceId,
    /// The event that began it, or that ended it if it began before the window.
    pub(super) first: &'a Event,
    pub(super) end: Option<Timestamp>,
    cause: Option<&'a Event>,
}

impl Failure<'_> {
    pub(super) fn began_earlier(&self) -> bool {
        self.first.level == EventLevel::Repair
    }

    /// Only a failed ping says that nothing gets through a node.
    fn is_silence(&self) -> bool {
        !self.began_earlier() && is_ping(self.first)
    }

    /// A syslog line or a trap tells of a fault, and the quiet after it tells of no repair.
    fn is_message(&self) -> bool {
        polling_kind(self.first).is_some_and(|it| matches!(it.as_str(), "syslog" | "trap"))
    }
}

/// The events of formats 1 and 2 have no subject.
fn polling_named(subject: &str) -> Text {
    match subject {
        "" => catalogue::a_polling(),
        name => Text::verbatim(name),
    }
}

fn polling_kind(event: &Event) -> Option<PollingKind> {
    let kind = event.text.find(&catalogue::polling_event::ENTRY, "kind")?;
    kind.as_verbatim()?.parse().ok()
}

pub(super) fn is_ping(event: &Event) -> bool {
    polling_kind(event) == Some(PollingKind::PING)
}

/// A row for each node, or with `each_apart` for each failure. The events are oldest first.
pub fn fold_states(
    events: &[Event],
    until: Timestamp,
    each_apart: bool,
    surroundings: &impl Surroundings,
) -> Vec<Change> {
    let (mut failures, mut unmeasured, mut abandoned) = (Vec::new(), Vec::new(), Vec::new());
    for group in grouped(events, |event| (event.node, &event.subject)) {
        let Some(node) = group[0].node else { continue };
        let mut own = failures_in(node, &group);
        // No event will ever end it.
        let is_abandoned = |last: &mut Failure<'_>| {
            last.end.is_none() && !surroundings.is_still_polled(last.first)
        };
        abandoned.extend(own.pop_if(is_abandoned).map(|failure| Change {
            level: EventLevel::Info,
            text: catalogue::failure_abandoned(polling_named(&failure.first.subject)),
            ..Change::of(Kind::State, failure.first)
        }));
        failures.extend(own);
        let is_unmeasured = |it: &&Event| it.level == EventLevel::Unknown;
        unmeasured.extend(group.into_iter().filter(is_unmeasured));
    }
    failures.sort_by_key(|failure| failure.first.time);
    find_causes(&mut failures, surroundings);

    let mut affected = HashMap::<_, BTreeSet<_>>::new();
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for (place, failure) in failures.iter().enumerate() {
        if let Some(cause) = failure.cause {
            affected
                .entry(cause.node)
                .or_default()
                .insert(&failure.first.node_name);
        }
        rows.entry((failure.node, each_apart.then_some(place)))
            .or_default()
            .push(failure);
    }
    let mut changes = super::fold(Kind::State, unmeasured);
    changes.extend(abandoned);
    for ((node, _), failures) in rows {
        let mut change = describe(&failures, until);
        let behind = affected.remove(&Some(node)).unwrap_or_default();
        change.affected = behind.into_iter().cloned().collect();
        if !change.ongoing && failures.iter().all(|it| surroundings.was_planned(it.first)) {
            change.text = catalogue::labelled(catalogue::in_maintenance(), change.text);
            change.level = EventLevel::Info;
        }
        changes.push(change);
    }
    changes
}

/// The events are one polling's.
pub(super) fn failures_in<'a>(node: DeviceId, events: &[&'a Event]) -> Vec<Failure<'a>> {
    let mut failures: Vec<Failure<'a>> = Vec::new();
    for &event in events {
        let failure = |end| Failure {
            node,
            first: event,
            end,
            cause: None,
        };
        let fails = event.level >= EventLevel::Warn;
        match failures.last_mut().filter(|last| last.end.is_none()) {
            Some(_) if fails => {}
            Some(running) => running.end = Some(event.time),
            None if fails => failures.push(failure(None)),
            None if event.level == EventLevel::Repair => failures.push(failure(Some(event.time))),
            None => {}
        }
    }
    failures
}

/// The failures are in order of their start.
fn find_causes(failures: &mut [Failure<'_>], surroundings: &impl Surroundings) {
    let mut incidents = Vec::new();
    let mut rest = &mut *failures;
    while !rest.is_empty() {
        let length = incident_length(rest);
        let (incident, later) = rest.split_at_mut(length);
        incidents.push(incident);
        rest = later;
    }
    incidents.sort_by_key(|incident| Reverse(incident.len()));
    for incident in incidents.into_iter().take(MOST_INCIDENTS) {
        let silent = incident.iter().filter(|it| it.is_silence());
        let silent: HashMap<_, _> = silent.map(|it| (it.node, (it.first, it.end))).collect();
        if silent.len() < 2 {
            continue;
        }
        let causes = surroundings.causes_among(&silent.keys().copied().collect());
        for failure in incident.iter_mut().filter(|it| !it.began_earlier()) {
            let cause = causes
                .get(&failure.node)
                .and_then(|cause| silent.get(cause));
            // One that stayed down after its cause came back has trouble of its own.
            let explains = |end: Option<Timestamp>| {
                end.is_none_or(|end| failure.end.is_some_and(|own| own <= end + TOGETHER))
            };
            failure.cause = cause
                .filter(|(_, end)| explains(*end))
                .map(|(event, _)| *event);
        }
    }
}

/// An incident goes on while further nodes fail, so one that flaps all night joins none to another.
fn incident_length(failures: &[Failure<'_>]) -> usize {
    let (mut nodes, mut latest) = (HashSet::new(), failures[0].first.time);
    let belongs = |failure: &&Failure<'_>| {
        let is_near = failure.first.time <= latest + TOGETHER;
        if nodes.insert(failure.node) {
            latest = failure.first.time;
        }
        is_near
    };
    failures.iter().take_while(belongs).count()
}

/// The failures are one node's, in order of their start.
fn describe(failures: &[&Failure<'_>], until: Timestamp) -> Change {
    let (first, last) = (failures[0], failures[failures.len() - 1]);
    // Pollings that fail together are one failure of the node.
    let (mut count, mut down, mut reached) = (0, SignedDuration::ZERO, None);
    for failure in failures.iter().filter(|it| !it.began_earlier()) {
        let (start, end) = (failure.first.time, failure.end.unwrap_or(until));
        count += usize::from(reached.is_none_or(|reached| start > reached));
        let from = reached.map_or(start, |reached| start.max(reached));
        down += end.max(from).duration_since(from);
        reached = Some(end.max(from));
    }
    let pollings = BTreeSet::from_iter(failures.iter().map(|it| it.first.subject.as_str()));
    let named = pollings.iter().take(MOST_POLLINGS_NAMED);
    let mut text = Text::list(named.map(|it| polling_named(it)));
    if pollings.len() > MOST_POLLINGS_NAMED {
        text = catalogue::and_more(text, pollings.len() - MOST_POLLINGS_NAMED);
    }
    let running = failures.iter().find(|it| it.end.is_none());
    if count == 0 {
        text = catalogue::recovered_from_earlier(text);
    } else {
        let down = SignedDuration::from_secs(down.as_secs().max(1));
        text = match (count, running.is_some()) {
            _ if failures.iter().all(|it| it.is_message()) => {
                catalogue::failed_times(text, super::times(count))
            }
            (1, true) => catalogue::outage_running(text, down),
            (1, false) => catalogue::outage_ended(text, down),
            (_, true) => catalogue::outages_running(text, count, down),
            (_, false) => catalogue::outages_ended(text, count, down),
        };
        let told = running.unwrap_or(&last).first;
        if let Some(reason) = told.text.find(&catalogue::labelled::ENTRY, "text") {
            text = catalogue::labelled(text, reason);
        }
    }
    let levels = failures.iter().map(|it| it.first.level);
    let cause = first
        .cause
        .filter(|_| failures.iter().all(|it| it.cause.is_some()));
    Change {
        site: last.first.site.clone(),
        last: last.first.time,
        count: count.max(1),
        ongoing: running.is_some(),
        cause: cause.map(|event| event.node_name.clone()),
        level: levels.fold(first.first.level, Ord::max),
        ..Change::new(Kind::State, &last.first.node_name, first.first.time, text)
    }
}

#[cfg(test)]
mod tests {
    use net_model::EventKind;
    use net_model::EventLevel::{Low, Normal, Repair};

    use super::*;

    /// Every node is behind node 1.
    struct Star;

    impl Surroundings for Star {
        fn causes_among(&self, down: &HashSet<DeviceId>) -> HashMap<DeviceId, DeviceId> {
            let hub = DeviceId(1);
            let cut_off = down.iter().filter(|it| **it != hub && down.contains(&hub));
            cut_off.map(|it| (*it, hub)).collect()
        }

        fn is_still_polled(&self, event: &Event) -> bool {
            event.subject != "gone"
        }

        fn was_planned(&self, _: &Event) -> bool {
            false
        }
    }

    fn check(script: &[(i64, u64, &str, EventLevel)], expected: &[&str]) {
        let at = |minute| Timestamp::from_second(minute * 60).unwrap();
        let event = |&(minute, node, polling, level): &(i64, u64, &str, EventLevel)| Event {
            time: at(minute),
            site: String::new(),
            kind: EventKind::Polling,
            level,
            node: Some(DeviceId(node)),
            node_name: format!("n{node}"),
            subject: polling.to_owned(),
            text: catalogue::polling_event(polling, polling, Text::default()),
        };
        let changes = fold_states(
            &Vec::from_iter(script.iter().map(event)),
            at(60),
            false,
            &Star,
        );
        let shown = changes
            .iter()
            .map(|it| format!("{} {:?} {:?} {}", it.node, it.cause, it.affected, it.text));
        assert_eq!(Vec::from_iter(shown), expected);
    }

    #[test]
    fn only_what_fell_and_rose_with_a_node_is_blamed_on_it() {
        check(
            &[
                (0, 2, "ping", Low),
                (0, 2, "http", Low),
                (1, 1, "ping", Low),
                (1, 3, "ping", Low),
                (10, 1, "ping", Repair),
                (10, 2, "ping", Repair),
                (11, 2, "http", Repair),
                (30, 4, "ping", Low),
            ],
            &[
                r#"n1 None ["n2"] ping had an outage of 9m, and no longer fails"#,
                r#"n2 Some("n1") [] http, ping had an outage of 11m, and no longer fails"#,
                "n3 None [] ping has an outage of 59m so far",
                "n4 None [] ping has an outage of 30m so far",
            ],
        );
    }

    #[test]
    fn a_failure_of_a_polling_that_is_gone_does_not_go_on() {
        check(
            &[(0, 1, "gone", Low)],
            &["n1 None [] gone failed, and has since been removed, renamed or turned off"],
        );
    }

    #[test]
    fn a_failed_service_cuts_nothing_off_and_a_first_result_is_no_news() {
        check(
            &[
                (0, 1, "http", Low),
                (0, 2, "ping", Low),
                (1, 3, "ping", Normal),
                (2, 4, "ping", Repair),
            ],
            &[
                "n1 None [] http has an outage of 1h so far",
                "n2 None [] ping has an outage of 1h so far",
                "n4 None [] ping recovered from an earlier failure",
            ],
        );
    }
}
