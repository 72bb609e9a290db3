//! Fills a new store with history on a driven clock, for `cargo xtask bench scale`.
//!
//!     day DATABASE_FILE POLLINGS
//!
//! Each input line `hour` stores another hour as a monitor would, and is answered when that is done.
//! Any other line ends it, and is answered by the numbers of samples and of values that were read back.

use std::error::Error;
use std::time::Duration;
use std::{env, io};

use fastrand::Rng;
use jiff::Timestamp;
use net_model::{
    Device, DeviceId, Level, Polling, PollingId, PollingKind, PollingStatus, State, Values,
};
use net_store::{Additions, Change, Database, Retention, Store};

const MINUTE: Duration = Duration::from_secs(60);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, count] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("give a new database file and a number of pollings".into());
    };
    let store = Store::open(&Database::sqlite(file)).await?;
    let mut random = Rng::with_seed(1);
    let (nodes, pollings): (Vec<_>, Vec<_>) = (0..count.parse()?)
        .map(|number| polled_node(number, &mut random))
        .unzip();
    let additions = Additions {
        devices: nodes,
        pollings: pollings.clone(),
        ..Additions::default()
    };
    store.commit(vec![Change::AddAll(additions)]).await?;

    let start: Timestamp = "2026-01-01T00:00:00Z".parse()?;
    let (mut now, retention) = (start, Retention::default());
    for line in io::stdin().lines() {
        if line? != "hour" {
            break;
        }
        for _ in 0..60 {
            for polling in &pollings {
                store.record(polling.id, poll(polling, start, now, &mut random));
            }
            now += MINUTE;
            store.maintain(now, &retention).await?;
        }
        println!("{now}");
    }
    // Late enough for the last hour to be compacted.
    store.maintain(now + 2 * MINUTE, &retention).await?;

    let (mut samples, mut values) = (0, 0);
    for polling in &pollings {
        for sample in store.samples(polling.id, start..=now, usize::MAX).await? {
            samples += 1;
            values += sample.values.iter().len();
        }
    }
    store.close().await;
    println!("{samples} {values}");
    Ok(())
}

/// A twentieth is TCP, a twentieth SNMP, and the rest ping.
fn polled_node(number: u32, random: &mut Rng) -> (Device, Polling) {
    let (name, host) = (format!("host-{number}"), format!("host-{number}.example"));
    let node = Device::new(DeviceId(random.u64(..)), "default", &name, &host);
    let kind = match number % 20 {
        0 => PollingKind::new("tcp"),
        1 => PollingKind::SNMP,
        _ => PollingKind::PING,
    };
    let polling = Polling {
        id: PollingId(random.u64(..)),
        node: node.id,
        name: kind.to_string(),
        kind,
        mode: String::new(),
        params: String::new(),
        level: Level::Low,
        interval: MINUTE,
        timeout: Duration::from_secs(1),
        retries: 1,
        expect: String::new(),
    };
    (node, polling)
}

/// Makes a result with the keys that its kind gives. Times and round trips are as uneven as real
/// ones, since even ones would pack better.
fn poll(polling: &Polling, start: Timestamp, minute: Timestamp, random: &mut Rng) -> PollingStatus {
    let time = minute
        + Duration::from_millis(polling.id.0 % 59_000)
        + Duration::from_nanos(random.u64(..20_000_000));
    let rtt = random.i64(200_000..20_000_000);
    let values = Values::default().with("rtt", rtt);
    let values = match polling.kind {
        PollingKind::PING => values.with("ttl", 64_i64),
        PollingKind::SNMP => values
            .with(
                "sysUpTime",
                time.duration_since(start).as_millis() as i64 / 10,
            )
            .with("lastTime", time.as_nanosecond() as i64 + rtt)
            .with("rebooted", false),
        _ => values,
    };
    PollingStatus {
        state: State::Normal,
        since: Some(start),
        polled: Some(time),
        values,
    }
}
