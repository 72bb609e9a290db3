use std::collections::BTreeMap;

use net_notify::{AlertChannel, AlertReceiver, Message, Selection};
use net_text::{Text, catalogue};

use super::Kind::{Better, Closed, Failure as Failed, Flapping, Recovery, Worse};
use super::*;
use crate::alerts::routing::Router;

mod selections;

const TIMING: AlertTiming = AlertTiming {
    delay: SignedDuration::from_secs(2),
    flap_count: 3,
    flap_window: SignedDuration::from_secs(20),
};

fn at(second: usize) -> Now {
    Now {
        date: Timestamp::from_second(second as i64).unwrap(),
        uptime: SignedDuration::from_secs(second as i64),
    }
}

fn failure(node: u64, mut conditions: Vec<Condition>, now: Now) -> Option<Failure> {
    conditions.sort_by_key(|it| std::cmp::Reverse(it.state));
    Some(Failure {
        device: DeviceId(node),
        name: format!("node-{node}"),
        host: "10.0.0.1".to_owned(),
        level: conditions.first()?.state,
        since: now.date,
        conditions,
        affected: Vec::new(),
        cut_off: Vec::new(),
        shares: vec![Share::Whole],
    })
}

fn condition(polling: usize, mark: u8) -> Option<Condition> {
    let id = ConditionId(100 + polling as u64);
    let (state, cause) = match mark {
        b'w' => (State::Warn, id),
        b'l' => (State::Low, id),
        b'H' => (State::High, id),
        b's' => (State::Low, ConditionId::DEVICE_SILENT),
        _ => return None,
    };
    let name = Text::verbatim(format!("p{polling}"));
    Some(Condition {
        cause,
        ..Condition::new(id, name, catalogue::failed(), state)
    })
}

fn seen(failures: impl IntoIterator<Item = Failure>, open: Option<OpenIncident>) -> Seen {
    Seen {
        failures: Vec::from_iter(failures),
        cut_off: HashSet::new(),
        incidents: Vec::from_iter(open),
    }
}

/// A line for each polling of one node, with a character for each second: `.` passes, `w`, `l` and `H` fail,
/// `s` is unanswered while the node is silent, `?` is unknown, muted or cut off, and `x` is removed.
/// At `!` the monitor restarts. The notices are those of one channel.
fn notices(history: &str) -> Vec<(usize, Notice)> {
    notices_to(&channel(State::Warn, Selection::default()), history, &[])
}

fn channel(min_level: State, selection: Selection) -> AlertChannel {
    AlertChannel {
        name: "ops".to_owned(),
        receiver: AlertReceiver::Webhook("http://127.0.0.1/".parse().unwrap()),
        min_level,
        language: Default::default(),
        selection,
    }
}

fn router<'a>(
    channel: &'a AlertChannel,
    acknowledged: &'a HashMap<i64, Text>,
    now: Now,
) -> Router<'a> {
    static RENAMES: BTreeMap<String, String> = BTreeMap::new();
    Router {
        renames: &RENAMES,
        site: "default",
        channels: std::slice::from_ref(channel),
        acknowledged,
        is_standing_in: false,
        now,
    }
}

/// A channel with `kinds` takes only the first polling. Someone acknowledges in each of the `acknowledging` seconds.
fn notices_to(
    channel: &AlertChannel,
    history: &str,
    acknowledging: &[usize],
) -> Vec<(usize, Notice)> {
    let mut acknowledged = HashMap::new();
    let (mut rule, mut open, mut notices) = (Rule::new(TIMING), None::<Incident>, Vec::new());
    let lines = Vec::from_iter(history.split_whitespace().map(str::as_bytes));
    for second in 0..lines[0].len() {
        let marks = Vec::from_iter(lines.iter().map(|line| line[second]));
        if marks[0] == b'!' {
            rule = Rule::new(TIMING);
            continue;
        }
        let failing = marks.iter().enumerate();
        let failing = failing.filter_map(|(polling, mark)| condition(polling, *mark));
        let standing = |id: &ConditionId| match id.0.checked_sub(100).map(|it| marks[it as usize]) {
            Some(b'.') => Standing::Passes,
            Some(b'x') | None => Standing::Gone,
            Some(_) => Standing::Unresolved,
        };
        let incident = open.clone().map(|incident| OpenIncident {
            standings: incident.conditions.iter().map(standing).collect(),
            is_failing: false,
            incident: incident.into(),
        });
        let mut seen = seen(failure(1, failing.collect(), at(second)), incident);
        if let (Some(failure), [_, ..]) = (seen.failures.first_mut(), &channel.selection.kinds[..])
        {
            let first = failure.conditions.iter().position(|it| it.id.0 == 100);
            failure.shares = vec![first.map_or(Share::Nothing, |at| Share::Part {
                conditions: vec![(at, failure.conditions[at].state)],
                affected: Vec::new(),
            })];
        }
        if acknowledging.contains(&second) {
            acknowledged.insert(open.as_ref().unwrap().stage, Text::verbatim("alice"));
        }
        let steps = rule.decide(&seen, at(second));
        for entry in router(channel, &acknowledged, at(second)).route(&seen, &steps) {
            open = entry.incident;
            notices.extend(entry.notices.into_iter().map(|(_, it)| (second, it)));
        }
    }
    notices
}

fn heard(history: &str, least: State) -> Vec<Kind> {
    let all = notices_to(&channel(least, Selection::default()), history, &[]);
    all.into_iter().map(|(_, it)| it.kind).collect()
}

#[track_caller]
fn check(history: &str, expected: &[(usize, Kind)]) {
    let found = notices(history)
        .into_iter()
        .map(|(second, notice)| (second, notice.kind));
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn a_change_shorter_than_the_delay_is_not_announced() {
    check("ll.ll.ll....", &[]);
    check("lll..lll.HH.", &[(2, Failed)]);
}

#[test]
fn brief_failures_that_add_up_are_flapping() {
    let half = ".l".repeat(15) + &".".repeat(25);
    check(&half, &[(11, Flapping), (50, Recovery)]);
    let beside_another = format!("{} {half}", "w".repeat(half.len()));
    check(
        &beside_another,
        &[(2, Failed), (11, Flapping), (50, Better)],
    );
    check(&"l....".repeat(20), &[]);
}

#[test]
fn an_outage_is_one_alert_and_one_recovery_even_across_restarts() {
    check(".lllll.....", &[(3, Failed), (8, Recovery)]);
    check("lll!llll.!....!....", &[(2, Failed), (12, Recovery)]);
}

#[test]
fn a_node_that_was_muted_or_cut_off_and_still_fails_gets_a_fresh_hold_down() {
    check("ll?????lll", &[(9, Failed)]);
    check("l?????ll....", &[]);
}

#[test]
fn only_passing_again_is_a_recovery() {
    check("lll??????lll???...", &[(2, Failed), (17, Recovery)]);
}

#[test]
fn a_removed_node_closes_its_incident() {
    check("lllxxx", &[(2, Failed), (3, Closed)]);
}

#[test]
fn a_worse_level_is_announced_once_and_a_better_one_is_not() {
    check(
        "lllHHHlllHHH...",
        &[(2, Failed), (5, Worse), (14, Recovery)],
    );
}

#[test]
fn a_channel_that_was_spared_the_lesser_level_hears_a_failure_and_its_recovery() {
    let all = notices("lllHHH...");
    assert_eq!(heard("lllHHH...", State::High), [Failed, Recovery]);
    assert!(all.iter().all(|(_, it)| it.incident == all[0].1.incident));
}

#[test]
fn flapping_is_said_once_and_then_only_how_it_settles() {
    let start = [
        (2, Failed),
        (5, Recovery),
        (8, Failed),
        (11, Recovery),
        (14, Flapping),
    ];
    let flapping = "lll...".repeat(10);
    check(
        &(flapping.clone() + &".".repeat(30)),
        &[&start[..], &[(77, Recovery)]].concat(),
    );
    check(
        &(flapping + &"l".repeat(30) + "..."),
        &[&start[..], &[(80, Failed), (92, Recovery)]].concat(),
    );
}

#[test]
fn outages_far_apart_are_no_flapping() {
    let kinds = heard(&"lll.........".repeat(5), State::Warn);
    assert_eq!(kinds, [Failed, Recovery].repeat(5));
}

#[test]
fn each_new_condition_is_announced_and_so_is_its_end() {
    check(
        "lllllllllllllllllll....
         ....lll....lll.........",
        &[
            (2, Failed),
            (6, Worse),
            (9, Better),
            (13, Worse),
            (16, Better),
            (21, Recovery),
        ],
    );
}

#[test]
fn a_node_that_falls_silent_is_one_alert_however_its_pollings_notice() {
    check(
        "ssssssssssss....
         .....sssssss....",
        &[(2, Failed), (14, Recovery)],
    );
}

#[test]
fn a_node_that_falls_silent_is_news_even_if_its_only_polling_was_failing() {
    let all = notices("llllssss");
    assert_eq!((all[1].0, all[1].1.kind), (6, Worse));
    assert_eq!(
        all[1].1.new_reason.as_ref().unwrap().to_string(),
        "p0: failed"
    );
}

#[test]
fn a_channel_hears_each_outage_of_a_node_that_has_a_standing_lesser_fault() {
    let history = "wwwwwwwwwwwwwwwwwwww
                   ....lll....lll......";
    assert_eq!(
        heard(history, State::Low),
        [Failed, Recovery, Failed, Recovery]
    );
}

#[test]
fn a_condition_that_cannot_be_measured_does_not_lower_the_level() {
    let history = "wwwwwwwwwwww
                   HHH?????????
                   lll.........";
    assert_eq!(heard(history, State::High), [Failed, Better]);
}

#[test]
fn one_condition_that_flaps_hides_no_other() {
    let history = format!(
        "{} {}{}",
        "lll...".repeat(3) + "llllll",
        ".".repeat(19),
        "lllll"
    );
    assert_eq!(heard(&history, State::Warn)[4..], [Flapping, Worse]);
}

#[test]
fn a_step_of_the_date_neither_ends_a_hold_down_nor_dates_a_recovery_before_its_failure() {
    let mut rule = Rule::new(TIMING);
    let ahead = |second| Now {
        date: at(second).date + SignedDuration::from_hours(24 * 365),
        ..at(second)
    };
    let failing = |now| seen(failure(1, Vec::from_iter(condition(0, b'l')), now), None);
    assert!(rule.decide(&failing(at(0)), at(0)).is_empty());
    assert!(rule.decide(&failing(ahead(1)), ahead(1)).is_empty());
    let opened = rule.decide(&failing(ahead(2)), ahead(2)).remove(0);
    let open = OpenIncident {
        incident: opened.incident.unwrap().into(),
        standings: vec![Standing::Passes],
        is_failing: false,
    };
    let passing = seen([], Some(open));
    rule.decide(&passing, at(3));
    let recovery = rule.decide(&passing, at(5)).remove(0).notice.unwrap();
    assert_eq!(
        (recovery.since, recovery.until),
        (at(3).date, Some(at(3).date))
    );
}

#[test]
fn a_digest_of_ten_thousand_counts_all_and_lists_the_worst() {
    let now = Timestamp::UNIX_EPOCH;
    let conditions = |node| Vec::from_iter(condition(0, if node == 7777 { b'H' } else { b'l' }));
    let failures = (0..10_000).filter_map(|node| failure(node, conditions(node), at(0)));
    let seen = seen(failures, None);
    let mut rule = Rule::new(TIMING);
    rule.decide(&seen, at(0));
    let steps = rule.decide(&seen, at(2)).into_iter();
    let stored = Message::new("default", now, steps.filter_map(|it| it.notice).collect()).stored();
    assert!(stored.len() < 50_000);
    let json = serde_json::from_str::<Message>(&stored).unwrap().json("");
    assert_eq!(json["counts"]["failure"], 10_000);
    assert_eq!(json["notices"][0]["node"], "node-7777");
}
