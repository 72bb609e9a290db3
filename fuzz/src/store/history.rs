//! Stands in for `net_store::history`, around the real `bytes`.

#[path = "../../../crates/net/store/src/history/bytes.rs"]
pub mod bytes;

use std::time::Duration;

use jiff::Timestamp;
use net_model::{State, Values};

const SECONDS_IN_AN_HOUR: i64 = 3600;

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub time: Timestamp,
    pub state: State,
    pub interval: Duration,
    pub values: Values,
}

pub fn to_millisecond(time: Timestamp) -> Result<Timestamp, super::Fault> {
    let hour = milliseconds(time).div_euclid(SECONDS_IN_AN_HOUR * 1000);
    bytes::time_in(hour, bytes::offset_in_hour(time))
}

fn milliseconds(time: Timestamp) -> i64 {
    time.as_nanosecond().div_euclid(1_000_000) as i64
}
