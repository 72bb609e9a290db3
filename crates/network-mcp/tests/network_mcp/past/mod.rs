//! Questions about a past that was scripted into the store before the monitor starts.

mod campus;
mod changes;
mod gauges;
mod history;
mod periods;
mod reports;

use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use net_model::*;
use net_store::{Change, Database, Retention, Store};
use serde_json::Value as Json;
use tokio::runtime::Runtime;

use crate::executable::Machine;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// Times are in seconds from a whole hour a little while ago, and so are negative.
struct Script {
    runtime: Runtime,
    store: Store,
    machine: Machine,
    zero: i64,
}

impl Script {
    fn new() -> Script {
        let (runtime, machine) = (Runtime::new().unwrap(), Machine::with_config(""));
        let database = Database::sqlite(machine.data_dir().join("network-mcp.db"));
        let store = runtime.block_on(Store::open(&database)).unwrap();
        let zero = (Timestamp::now().as_second() - 120) / HOUR * HOUR;
        Script {
            runtime,
            store,
            machine,
            zero,
        }
    }

    fn at(&self, second: i64) -> Timestamp {
        Timestamp::from_second(self.zero + second).unwrap()
    }

    fn second(&self, time: &Json) -> i64 {
        let time: Timestamp = time.as_str().unwrap().parse().unwrap();
        time.as_second() - self.zero
    }

    fn commit(&self, changes: Vec<Change>) {
        self.runtime.block_on(self.store.commit(changes)).unwrap();
    }

    /// Node `id` is called `n{id}`, and has the polling `id`, which is off so that no real poll joins in.
    fn add(&self, id: u64, kind: PollingKind, mode: &str, interval: u64) {
        let (name, host) = (format!("n{id}"), format!("127.0.7.{id}"));
        let node = Device::new(DeviceId(id), DEFAULT_SITE, &name, &host);
        let polling = Polling {
            id: PollingId(id),
            node: node.id,
            name: kind.to_string(),
            kind,
            mode: mode.to_owned(),
            params: String::new(),
            level: Level::Off,
            interval: Duration::from_secs(interval),
            timeout: Duration::from_secs(2),
            retries: 1,
            expect: String::new(),
        };
        self.commit(vec![Change::PutDevice(node), Change::PutPolling(polling)]);
    }

    fn polls(
        &self,
        id: u64,
        span: Range<i64>,
        step: usize,
        result: impl Fn(i64) -> Option<(State, Values)>,
    ) {
        for second in span.step_by(step) {
            if let Some((state, values)) = result(second) {
                self.store.record(
                    PollingId(id),
                    PollingStatus {
                        state,
                        since: None,
                        polled: Some(self.at(second)),
                        values,
                    },
                );
            }
        }
        self.commit(Vec::new());
    }

    fn mute(&self, id: u64, span: Range<i64>) {
        let window = Maintenance {
            device: DeviceId(id),
            polling: None,
            from: self.at(span.start),
            until: self.at(span.end),
        };
        self.commit(vec![Change::PutMaintenance(window.device, vec![window])]);
    }

    /// Compacts the history and lets old samples expire.
    fn finish(&self) {
        let retention = Retention::default();
        let maintaining = self.store.maintain(Timestamp::now(), &retention);
        self.runtime.block_on(maintaining).unwrap();
        self.runtime.block_on(self.store.close());
    }
}

fn answered(milliseconds: i64) -> Option<(State, Values)> {
    Some((
        State::Normal,
        Values::default()
            .with("rtt", milliseconds * 1_000_000)
            .with("ttl", 64),
    ))
}

fn failed() -> Option<(State, Values)> {
    Some((State::Low, Values::default()))
}
