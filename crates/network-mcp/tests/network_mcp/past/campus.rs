//! A campus of 300 devices, with a bad month scripted into its store.

use jiff::ToSpan;
use net_store::{Additions, MembershipChanges};
use net_text::{Text, catalogue};

use super::*;

const DEVICES: u64 = 300;
const SWITCHES: Range<u64> = 3..9;
const HOSTILE: &str = "=1+1<script>";

/// Device 1 is the monitor's own machine, 2 is the core, and each host is behind one of six switches.
fn parent(id: u64) -> u64 {
    match id {
        ..3 => 1,
        3..9 => 2,
        _ => SWITCHES.start + id % 6,
    }
}

fn floor(id: u64) -> u64 {
    if SWITCHES.contains(&id) {
        id
    } else {
        parent(id)
    }
}

fn device(id: u64) -> Device {
    let (name, host) = match id {
        1 => ("n1".to_owned(), "127.0.0.1".to_owned()),
        DEVICES => (HOSTILE.to_owned(), "127.7.9.9".to_owned()),
        _ => (
            format!("n{id}"),
            format!("127.7.{}.{}", id / 200, id % 200 + 1),
        ),
    };
    let role = if id.is_multiple_of(10) { "server" } else { "" };
    Device {
        tags: Tags::parse("tags", [format!("floor-{}", floor(id)).as_str(), role]).unwrap(),
        ..Device::new(DeviceId(id), DEFAULT_SITE, &name, &host)
    }
}

/// The floors on which nothing happens are polled less often, to keep the test short.
fn interval(id: u64) -> Duration {
    Duration::from_hours(if floor(id) > 5 && id != 10 { 24 } else { 1 })
}

/// It is off, so that no real poll joins in.
pub(super) fn ping(id: u64) -> Polling {
    Polling {
        id: PollingId(id),
        node: DeviceId(id),
        name: "PING".to_owned(),
        kind: PollingKind::PING,
        mode: String::new(),
        params: String::new(),
        level: Level::Off,
        interval: interval(id),
        timeout: Duration::from_secs(2),
        retries: 1,
        expect: String::new(),
    }
}

pub(super) fn link(from: u64, to: u64) -> Link {
    let end = |id| LinkEnd {
        device: DeviceId(id),
        if_index: None,
        port: String::new(),
    };
    Link {
        source: LinkSource::Import,
        ends: [from, to].map(end),
        label: String::new(),
    }
}

impl Script {
    fn last_month(&self) -> Range<i64> {
        let end = jiff::Zoned::now()
            .first_of_month()
            .unwrap()
            .start_of_day()
            .unwrap();
        let [start, end] = [&end - 1.month(), end].map(|it| it.timestamp().as_second() - self.zero);
        start..end
    }

    fn add_campus(&self) {
        let service = Polling {
            id: PollingId(1000),
            name: "intranet".to_owned(),
            kind: "tcp".parse().unwrap(),
            params: "9".to_owned(),
            level: Level::Low,
            ..ping(1)
        };
        let own = Polling {
            level: Level::Low,
            ..ping(1)
        };
        self.commit(vec![Change::AddAll(Additions {
            devices: (1..=DEVICES).map(device).collect(),
            pollings: (2..=DEVICES).map(ping).chain([own, service]).collect(),
            links: (2..=DEVICES).map(|id| link(parent(id), id)).collect(),
            ..Additions::default()
        })]);
    }

    /// Mutes a floor every week from `first` on.
    fn mute_weekly(&self, floor_number: u64, first: Range<i64>) {
        let tag = Tag::parse("tag", &format!("floor-{floor_number}")).unwrap();
        let since = self.at(first.start - DAY)..Timestamp::MAX;
        let member = |id| Membership {
            is_declined: false,
            device: DeviceId(id),
            group: GroupId::of_maintenance(&tag),
            spans: vec![since.clone()],
            is_by_role: false,
            given: None,
            kept: None,
            orphaned: None,
        };
        let members = (1..=DEVICES).filter(|id| floor(*id) == floor_number);
        let members = MembershipChanges {
            memberships: members.map(member).collect(),
            ..MembershipChanges::default()
        };
        let schedule = MaintenanceSchedule {
            id: ScheduleId(1),
            target: MaintenanceTarget::Tag(tag),
            polling: None,
            recurrence: Recurrence {
                repeat: Some(Repeat::Weekly),
                ..Recurrence::once(self.at(first.start)..self.at(first.end))
            },
            in_force: since,
            shortened: Vec::new(),
        };
        self.commit(vec![
            Change::PutSchedule(schedule),
            Change::FollowTags(members),
        ]);
    }

    fn log_ping(&self, id: u64, second: i64, kind: EventKind, text: Text) {
        self.store.log(Event {
            time: self.at(second),
            site: DEFAULT_SITE.to_owned(),
            kind,
            level: EventLevel::Low,
            node: Some(DeviceId(id)),
            node_name: format!("n{id}"),
            subject: "PING".to_owned(),
            text,
        });
    }
}

/// The hours are those of the month. Floor 4 has its four windows at hours 150, 318, 486 and 654.
pub(super) fn bad_month() -> (Script, Range<i64>) {
    let script = Script::new();
    let quiet = "[arp]\nhost_interval = 0\n[discovery]\ntrace_interval = 0\n";
    std::fs::write(script.machine.data_dir().join("network-mcp.toml"), quiet).unwrap();
    let month = script.last_month();
    let hour = |hour| month.start + hour * HOUR;
    script.add_campus();
    script.mute_weekly(4, hour(150)..hour(153));
    script.mute(5, hour(400)..hour(404));
    for id in (1..DEVICES).chain([1000]) {
        let step = interval(if id == 1000 { 1 } else { id }).as_secs() as usize;
        script.polls(id, month.clone(), step, |second| {
            match (id, floor(id), (second - month.start) / HOUR) {
                (.., 350..356) => None,
                (1000, _, 600..603) => failed(),
                (1000, ..) => answered(1),
                (_, 3, 240..242) | (10, _, 500..505) | (_, 4, 151 | 319) | (_, 5, 401) => failed(),
                _ => Some((State::Normal, Values::default())),
            }
        });
    }
    let reason = catalogue::labelled(Text::verbatim("failed"), Text::verbatim("no answer in 2 s"));
    script.log_ping(
        3,
        hour(240),
        EventKind::Polling,
        catalogue::polling_event("ping", "PING", reason),
    );
    script.log_ping(
        3,
        hour(242) + 30,
        EventKind::Reboot,
        Text::verbatim("restarted"),
    );
    script.finish();
    (script, month)
}
