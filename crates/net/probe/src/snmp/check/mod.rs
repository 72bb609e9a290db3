//! The modes of an `snmp` polling. Each reads some objects, and judges them by a pure rule.

mod clock;
mod get;
mod identity;
mod interface;
mod missing;
mod reader;
mod rows;
mod tables;
mod traffic;
mod uptime;

use std::borrow::Cow;
use std::time::{Duration, Instant};

use net_mib::Mibs;
use net_model::{IF_INDEX, Invalid, Measurement, SnmpAccess, Value, Values, Verdict};
use net_text::{Text, catalogue};

pub(super) use self::clock::Clock;
use self::reader::Reader;
use self::tables::{INTERFACES, Table};
use super::{Snmp, SnmpError};
use crate::Target;
use crate::checks::invalid_params;

const RTT: &str = "rtt";

/// A weak agent, or the search for a port, takes many requests. The longer of these bounds them all.
const TIME_LIMIT: Duration = Duration::from_secs(60);
const TIMEOUTS_IN_A_POLL: u32 = 20;

#[derive(Clone, Debug, PartialEq)]
pub struct SnmpCheck(Mode);

#[derive(Clone, Debug, PartialEq)]
enum Mode {
    Uptime,
    OperStatus { index: u32 },
    Traffic { index: u32 },
    Get(Vec<Object>),
}

/// What to read, and its key in the result.
#[derive(Clone, Debug, PartialEq)]
struct Object {
    key: Cow<'static, str>,
    oid: Vec<u32>,
    /// The table whose row a polling in the mode `get` follows.
    table: Option<&'static Table>,
}

impl Object {
    fn new(key: &'static str, oid: Vec<u32>) -> Object {
        Object {
            key: key.into(),
            oid,
            table: None,
        }
    }
}

impl AsRef<[u32]> for Object {
    fn as_ref(&self) -> &[u32] {
        &self.oid
    }
}

impl SnmpCheck {
    /// An empty `mode` means `sysUpTime`.
    pub fn parse(mode: &str, params: &str, mibs: &Mibs) -> Result<SnmpCheck, Invalid> {
        let params = params.trim();
        let give_index = |_| invalid_params(catalogue::give_if_index());
        let index = || params.parse().map_err(give_index);
        Ok(SnmpCheck(match mode.trim().to_ascii_lowercase().as_str() {
            "" | "sysuptime" if params.is_empty() => Mode::Uptime,
            "" | "sysuptime" => return Err(invalid_params(catalogue::uptime_takes_no_params())),
            "ifoperstatus" => Mode::OperStatus { index: index()? },
            "traffic" => Mode::Traffic { index: index()? },
            "get" => Mode::Get(get::objects(params, mibs).map_err(invalid_params)?),
            _ => return Err(Invalid::new("mode", catalogue::snmp_modes())),
        }))
    }

    /// Each key that a result can have, with a sample of its type where that is fixed.
    pub fn keys(&self) -> Vec<(String, Option<Value>)> {
        let whole = |key: &str| (key.to_owned(), Some(Value::Integer(0)));
        let mut keys = vec![whole(RTT)];
        let objects = self.objects(self.index(&Values::default()), true);
        let read = objects.iter().map(|object| object.key.as_ref());
        let sampled = |key: &str| {
            if INTERFACES.keys().any(|name| name == key) {
                (key.to_owned(), Some("".into()))
            } else {
                whole(key)
            }
        };
        match self.0 {
            Mode::Uptime => {
                keys.extend(read.chain([clock::LAST_TIME]).map(whole));
                keys.push((uptime::REBOOTED.to_owned(), Some(false.into())));
            }
            Mode::OperStatus { .. } => keys.extend(read.chain([IF_INDEX]).map(sampled)),
            Mode::Traffic { .. } => {
                let fractional = |key: &str| (key.to_owned(), Some(Value::Float(0.0)));
                keys.extend(traffic::RATES.map(|rate| fractional(rate.key)));
                keys.extend(read.chain([IF_INDEX, clock::LAST_TIME]).map(sampled));
            }
            Mode::Get(_) => keys.extend(read.map(|key| (key.to_owned(), None))),
        }
        keys
    }

    /// What must outlast a poll that measures nothing: which port this is, and which objects it had.
    pub fn memory(&self, previous: &Values) -> Values {
        let mut memory = Values::default();
        let gone = self.gone(&memory, previous);
        missing::list(&mut memory, &gone);
        if self.is_of_port() {
            INTERFACES.keep(&mut memory, previous);
            if let Some(index) = previous.get(IF_INDEX) {
                memory.set(IF_INDEX, index.clone());
            }
        }
        if let Mode::Get(objects) = &self.0 {
            rows::keep(&mut memory, objects, previous);
        }
        memory
    }

    /// The longest time from this result to the next poll that still gives right rates.
    pub fn longest_interval(&self, result: &Values) -> Option<Duration> {
        matches!(self.0, Mode::Traffic { .. })
            .then(|| traffic::longest_interval(result))
            .flatten()
    }

    /// `previous` is the last result of the same polling.
    pub async fn run(
        &self,
        snmp: &Snmp,
        mibs: &Mibs,
        target: Target,
        access: &SnmpAccess,
        timeout: Duration,
        previous: &Values,
    ) -> Measurement {
        let deadline = Instant::now() + TIME_LIMIT.max(timeout * TIMEOUTS_IN_A_POLL);
        let reader = Reader {
            session: snmp.session(target, access, timeout).until(deadline.into()),
            clock: &snmp.clock,
            mibs,
            access,
        };
        let measurement = self.measure(&reader, previous).await;
        measurement.unwrap_or_else(|error| Verdict::from(error).into())
    }

    async fn measure(
        &self,
        reader: &Reader<'_>,
        previous: &Values,
    ) -> Result<Measurement, SnmpError> {
        let (mut index, mut baseline) = (self.index(previous), previous);
        let nothing = Values::default();
        let objects_at = |index| self.objects(index, !reader.session.is_v1());
        let (objects, mut identities) = match &self.0 {
            Mode::Get(objects) => Box::pin(rows::follow(reader, objects, previous)).await?,
            _ => (objects_at(index), Values::default()),
        };
        let start = Instant::now();
        let mut read = self.read(reader, &objects).await?;
        let rtt = start.elapsed().as_nanos() as i64;

        if self.is_of_port() {
            let Some(present) = INTERFACES.follow(reader, previous, index, &read).await? else {
                return Ok(Measurement {
                    values: self.memory(previous).with(RTT, rtt),
                    verdict: identity::port_is_gone(previous, index, &read),
                });
            };
            if present != index {
                // Renumbering may reset the counters, and leave no other sign of it.
                (index, baseline) = (present, &nothing);
                read = self.read(reader, &objects_at(index)).await?;
            }
            INTERFACES.keep(&mut identities, &read);
            INTERFACES.keep(&mut identities, previous);
            identities.set(IF_INDEX, i64::from(index));
        }
        let mut measurement = match &self.0 {
            Mode::Uptime => uptime::judge(read, baseline),
            Mode::OperStatus { .. } => interface::judge(read, index),
            Mode::Traffic { .. } => traffic::judge(&read, baseline, index),
            Mode::Get(objects) => get::judge(read, objects, reader.mibs),
        };
        let gone = self.gone(&measurement.values, previous);
        if !gone.is_empty() {
            missing::list(&mut measurement.values, &gone);
            measurement.verdict = missing::failure(self.describe(&gone, index, reader.mibs));
        }
        measurement.values.extend(&identities.with(RTT, rtt));
        Ok(measurement)
    }

    async fn read(&self, reader: &Reader<'_>, objects: &[Object]) -> Result<Values, SnmpError> {
        let mut read = match self.0 {
            Mode::Get(_) => reader.all(objects).await?,
            // These modes choose their own objects, and can do without most of them.
            _ => reader.readable(objects).await?,
        };
        if matches!(self.0, Mode::Uptime | Mode::Traffic { .. }) {
            reader.clock.stamp(&mut read);
        }
        Ok(read)
    }

    /// Whether it reads objects that the user chose.
    pub(crate) fn is_get(&self) -> bool {
        matches!(self.0, Mode::Get(_))
    }

    fn is_of_port(&self) -> bool {
        matches!(self.0, Mode::OperStatus { .. } | Mode::Traffic { .. })
    }

    /// Returns the index at which the port was last seen, or 0 in a mode that has no port.
    fn index(&self, previous: &Values) -> u32 {
        match self.0 {
            Mode::OperStatus { index } | Mode::Traffic { index } => {
                integer(previous, IF_INDEX).map_or(index, |last| last as u32)
            }
            Mode::Uptime | Mode::Get(_) => 0,
        }
    }

    fn objects(&self, index: u32, with_counter64: bool) -> Vec<Object> {
        let mut objects = match &self.0 {
            Mode::Uptime => return uptime::objects(),
            Mode::Get(objects) => return objects.clone(),
            Mode::OperStatus { .. } => interface::objects(index),
            Mode::Traffic { .. } => traffic::objects(index, with_counter64),
        };
        objects.extend(INTERFACES.objects(index));
        objects
    }

    /// The keys that some earlier result could give, and `result` cannot.
    fn gone(&self, result: &Values, previous: &Values) -> Vec<&str> {
        let mut keys = match &self.0 {
            Mode::Uptime => vec![uptime::UPTIME],
            Mode::OperStatus { .. } => vec![interface::OPER_STATUS],
            Mode::Traffic { .. } => Vec::from_iter(traffic::RATES.iter().map(|rate| rate.key)),
            Mode::Get(objects) => Vec::from_iter(objects.iter().map(|object| object.key.as_ref())),
        };
        let has = |result: &Values, key: &str| match self.0 {
            Mode::Traffic { .. } => {
                (traffic::RATES.iter()).any(|rate| rate.key == key && rate.has_counters(result))
            }
            _ => result.get(key).is_some(),
        };
        keys.retain(|key| {
            !has(result, key)
                && (has(previous, key) || missing::listed(previous).any(|it| it == *key))
        });
        keys
    }

    fn describe(&self, keys: &[&str], index: u32, mibs: &Mibs) -> Text {
        if matches!(self.0, Mode::Traffic { .. }) {
            return catalogue::counters_of(keys.join(", "), index);
        }
        let objects = self.objects(index, true);
        let named = objects
            .iter()
            .filter(|object| keys.contains(&object.key.as_ref()));
        Text::verbatim(Vec::from_iter(named.map(|object| mibs.name(&object.oid))).join(", "))
    }
}

fn integer(values: &Values, key: &str) -> Option<u64> {
    match values.get(key)? {
        Value::Integer(integer) => u64::try_from(*integer).ok(),
        _ => None,
    }
}

/// Returns an empty text if the key is absent or its value is not text.
fn text<'a>(values: &'a Values, key: &str) -> &'a str {
    values.text(key).unwrap_or_default()
}
