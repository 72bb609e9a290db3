//! What a channel hears that selects, is reminded, or takes what stays unacknowledged.

use jiff::tz::TimeZone;
use net_notify::Hours;

use super::Kind::Reminder;
use super::*;

#[track_caller]
fn check(
    selection: &Selection,
    history: &str,
    acknowledging: &[usize],
    expected: &[(usize, Kind)],
) {
    let found = notices_to(
        &channel(State::Warn, selection.clone()),
        history,
        acknowledging,
    );
    let found = found.into_iter().map(|(second, it)| (second, it.kind));
    assert_eq!(Vec::from_iter(found), expected);
}

fn first_polling() -> Selection {
    Selection {
        kinds: vec!["disk"],
        ..Selection::default()
    }
}

fn reminded(seconds: i64) -> Selection {
    Selection {
        remind_every: Some(SignedDuration::from_secs(seconds)),
        ..Selection::default()
    }
}

fn escalated(seconds: i64) -> Selection {
    Selection {
        escalate_after: Some(SignedDuration::from_secs(seconds)),
        ..Selection::default()
    }
}

/// A history begins at midnight, and these hours are its second and fourth minutes.
fn on_duty(selection: Selection) -> Selection {
    let hours = Hours {
        spans: ["0:01-0:02", "0:03-0:04"]
            .map(|it| it.parse().unwrap())
            .into(),
        zone: TimeZone::UTC,
    };
    Selection {
        hours: Some(hours),
        ..selection
    }
}

/// Makes each mark last for half a minute.
fn half_minutes(history: &str) -> String {
    history
        .chars()
        .map(|it| it.to_string().repeat(30))
        .collect()
}

#[test]
fn a_channel_of_one_kind_hears_its_start_and_end_and_nothing_of_the_others() {
    let history = "....wwwwwwwwwwww............
                   lllllllllHHHHHHHHHHHHHHH....";
    let all = notices_to(&channel(State::Warn, first_polling()), history, &[]);
    let [(6, start), (18, end)] = &all[..] else {
        panic!("{all:?}");
    };
    assert_eq!((start.kind, start.level), (Failed, State::Warn));
    assert_eq!(start.reason.as_ref().unwrap().to_string(), "p0: failed");
    assert!(end.kind == Recovery && end.others_remain && end.until.is_some());
    let low = channel(State::Low, first_polling());
    assert_eq!(notices_to(&low, history, &[]), []);
}

#[test]
fn a_kind_that_is_unknown_or_passes_briefly_has_not_recovered_and_one_removed_is_closed() {
    let history = "www.ww??????wwwxxxx
                   lllllllllllllllllll
                   lllllll............";
    check(&first_polling(), history, &[], &[(2, Failed), (17, Closed)]);
}

#[test]
fn a_channel_of_one_kind_hears_it_get_worse() {
    let history = "wwwwllll.... HHHHHHHH....";
    check(
        &first_polling(),
        history,
        &[],
        &[(2, Failed), (4, Worse), (10, Recovery)],
    );
}

#[test]
fn what_is_open_when_the_hours_begin_is_told_then_and_its_end_at_any_hour() {
    let day = on_duty(Selection::default());
    check(
        &day,
        &half_minutes("lllll."),
        &[],
        &[(60, Failed), (152, Recovery)],
    );
    check(&day, &half_minutes("l..."), &[], &[]);
}

#[test]
fn what_got_worse_outside_the_hours_is_told_when_they_begin_again() {
    let expected = [(60, Failed), (180, Worse)];
    check(
        &on_duty(Selection::default()),
        &half_minutes("llllHHH"),
        &[],
        &expected,
    );
}

#[test]
fn the_next_shift_is_told_who_has_acknowledged() {
    let day = channel(State::Warn, on_duty(Selection::default()));
    let all = notices_to(&day, &half_minutes("lll"), &[10]);
    assert_eq!(all[0].1.acknowledged_by, Some(Text::verbatim("alice")));
}

#[test]
fn reminders_repeat_through_a_restart_until_someone_acknowledges() {
    let history = "l".repeat(9) + "!" + &"l".repeat(30);
    let expected = [(2, Failed), (7, Reminder), (12, Reminder), (17, Reminder)];
    check(&reminded(5), &history, &[20], &expected);
}

#[test]
fn nobody_is_reminded_in_maintenance_or_outside_the_hours() {
    let expected = [(2, Failed), (16, Reminder)];
    check(&reminded(5), "llll????????????llll", &[], &expected);
    let expected = [(60, Failed), (100, Reminder), (180, Reminder)];
    check(
        &on_duty(reminded(40)),
        &half_minutes("lllllll"),
        &[],
        &expected,
    );
}

#[test]
fn a_higher_level_or_a_further_condition_needs_a_new_acknowledgement_and_a_partial_recovery_none() {
    let expected = [(2, Failed), (12, Worse), (17, Reminder)];
    check(&reminded(5), "llllllllllHHHHHHHHHH", &[3], &expected);
    check(
        &reminded(5),
        "llllllllllllllllllll ..........wwwwwwwwww",
        &[3],
        &expected,
    );
    let expected = [(2, Failed), (7, Better)];
    check(
        &reminded(5),
        "llllllllllllllllllll wwwww...............",
        &[3],
        &expected,
    );
}

#[test]
fn a_later_channel_takes_only_what_stays_unacknowledged_and_then_hears_its_end() {
    let history = "llllll!lllllll...";
    check(&escalated(8), history, &[], &[(10, Failed), (16, Recovery)]);
    check(
        &escalated(8),
        history,
        &[12],
        &[(10, Failed), (16, Recovery)],
    );
    check(&escalated(8), history, &[9], &[]);
    check(&escalated(8), "llllll.......", &[], &[]);
    check(&escalated(8), "llll????????????", &[], &[]);
}

#[test]
fn the_wait_of_a_later_channel_begins_when_it_is_worse_again_or_reaches_its_level() {
    let history = "w".repeat(20) + &"H".repeat(20);
    check(&escalated(8), &history, &[3], &[(30, Failed)]);
    let all = notices_to(&channel(State::High, escalated(8)), &history, &[]);
    assert!(matches!(&all[..], [(30, it)] if it.escalated), "{all:?}");
}

#[test]
fn three_hundred_incidents_that_began_apart_are_at_most_two_reminders_an_interval() {
    let (channel, acknowledged) = (channel(State::Warn, reminded(100)), HashMap::new());
    let (mut rule, mut open) = (Rule::new(TIMING), HashMap::<_, Incident>::new());
    let (mut rounds, mut reminded) = (Vec::new(), HashSet::new());
    for second in 0..420 {
        let failing = |node| failure(node, Vec::from_iter(condition(0, b'l')), at(second));
        let mut seen = seen((0..second.min(300) as u64).filter_map(failing), None);
        seen.incidents.extend(open.values().map(|it| OpenIncident {
            standings: vec![Standing::Unresolved; it.conditions.len()],
            is_failing: true,
            incident: it.clone().into(),
        }));
        let steps = rule.decide(&seen, at(second));
        for entry in router(&channel, &acknowledged, at(second)).route(&seen, &steps) {
            if entry.notices.iter().any(|(_, it)| it.kind == Reminder) {
                rounds.push(second);
                reminded.insert(entry.device);
            }
            open.insert(entry.device, entry.incident.unwrap());
        }
    }
    rounds.dedup();
    assert!(
        rounds.windows(2).all(|it| it[1] - it[0] >= 50),
        "{rounds:?}"
    );
    assert_eq!(reminded.len(), 300);
}
