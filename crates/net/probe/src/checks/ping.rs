//! `ping`: one echo, or a series of them for loss and jitter.

use std::num::NonZeroU8;
use std::ops::RangeInclusive;
use std::time::Duration;

use async_trait::async_trait;
use futures::TryStreamExt;
use net_model::{Alarming, Invalid, Measure, Measurement, Measures, PollingKind, Unit, Values};
use net_text::catalogue;

use super::addresses::first_answer;
use super::{
    Check, Destination, FLOAT, INTEGER, Key, Keys, PollingType, Probe, answered, invalid_params,
    line, nanoseconds, parse_mode, rtt_and, timed,
};
use crate::fault::Fault;
use crate::icmp::{Answer, AnswerKind, Echo, Outcome, Pinger, Statistics};
use crate::{Poll, Prober, Target};

pub(super) const TYPE: PollingType = PollingType {
    kind: PollingKind::PING,
    modes_help: "smoke",
    params_help: "`size=64,count=10`",
    destination: Destination::Node,
    uses_snmp: false,
    matches_twsnmp: true,
    measures: |_| Measures::only(MEASURES),
    parse: |mode, params, _| PingCheck::parse(mode, params).map(Check::new),
};

const MEASURES: &[Measure<'static>] = &[
    Measure::RTT,
    Measure::time("jitter", "jitter_ms", Alarming::Rise(5.0)).sharing_chart(),
    Measure::new("loss", Unit::Percent, Alarming::Rise(2.0)),
    Measure::new("speed", Unit::MegabitsPerSecond, Alarming::Either(1.0)),
];

const DEFAULT_PAYLOAD_BYTES: u16 = 64;
/// Enough to fill a jumbo frame.
const MAX_PAYLOAD_BYTES: u16 = 9000;
const DEFAULT_TTL: NonZeroU8 = NonZeroU8::new(254).unwrap();
const DEFAULT_COUNT: u8 = 10;
const SERIES_INTERVAL: Duration = Duration::from_millis(200);

const SERIES_KEYS: [Key; 8] = [
    ("ttl", INTEGER),
    ("min", INTEGER),
    ("max", INTEGER),
    ("avg", INTEGER),
    ("median", INTEGER),
    ("jitter", INTEGER),
    ("loss", FLOAT),
    ("count", INTEGER),
];

#[derive(Debug)]
struct PingCheck {
    mode: Mode,
    payload_bytes: u16,
    ttl: NonZeroU8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Single,
    Series(u8),
    Line,
}

impl PingCheck {
    fn parse(mode: &str, params: &str) -> Result<PingCheck, Invalid> {
        let modes = [
            ("", Mode::Single),
            ("smoke", Mode::Series(DEFAULT_COUNT)),
            ("line", Mode::Line),
        ];
        let mut check = PingCheck {
            mode: parse_mode(TYPE.kind, mode, &modes)?,
            payload_bytes: DEFAULT_PAYLOAD_BYTES,
            ttl: DEFAULT_TTL,
        };
        if check.mode == Mode::Line && !params.is_empty() {
            return Err(invalid_params(catalogue::line_takes_no_params()));
        }
        let settings = params.split(',').map(str::trim);
        for setting in settings.filter(|setting| !setting.is_empty()) {
            let named = setting.split_once('=');
            match named.map(|(name, value)| (name.trim(), value.trim())) {
                Some(("size", size)) => {
                    check.payload_bytes = number("size", size, 0..=MAX_PAYLOAD_BYTES)?
                }
                Some(("ttl", ttl)) => {
                    check.ttl = number("ttl", ttl, NonZeroU8::MIN..=NonZeroU8::MAX)?
                }
                Some(("count", count)) => {
                    check.mode = Mode::Series(number("count", count, 1..=100)?)
                }
                None if params.bytes().all(|byte| byte.is_ascii_digit()) => {
                    check.payload_bytes = number("size", params, 0..=MAX_PAYLOAD_BYTES)?;
                }
                _ => return Err(invalid_params(catalogue::ping_params())),
            }
        }
        Ok(check)
    }
}

#[async_trait]
impl Probe for PingCheck {
    fn keys(&self) -> Keys {
        match self.mode {
            Mode::Single => rtt_and(&[("ttl", INTEGER)]),
            Mode::Series(_) => rtt_and(&SERIES_KEYS),
            Mode::Line => rtt_and(&line::KEYS),
        }
    }

    async fn run(&self, prober: &Prober, poll: Poll<'_>) -> Result<Measurement, Fault> {
        let (targets, pinger) = (prober.targets(poll.host).await?, prober.pinger());
        let echo = Echo {
            payload_bytes: self.payload_bytes,
            ttl: self.ttl,
            timeout: poll.timeout,
        };
        let ping = |target| async move {
            let outcome = pinger.ping(target, echo).await?;
            let reply = outcome.reply();
            reply.ok_or_else(|| no_reply(target, echo, outcome.answer()))
        };
        if self.mode == Mode::Single {
            let reply = first_answer(&targets, ping).await?;
            let values = timed(reply.round_trip).with("ttl", i64::from(reply.ttl));
            return Ok(answered(values, None));
        }
        let target = Box::pin(prober.live_host(&targets, Some(poll.timeout))).await;
        match self.mode {
            Mode::Series(count) => Box::pin(series(pinger, target, echo, count)).await,
            _ => Box::pin(line::measure(pinger, target, echo)).await,
        }
    }
}

fn number<N>(name: &str, text: &str, range: RangeInclusive<N>) -> Result<N, Invalid>
where
    N: std::str::FromStr + PartialOrd + std::fmt::Display,
{
    let number = text.parse().ok().filter(|number| range.contains(number));
    let (least, most) = range.into_inner();
    number.ok_or_else(|| invalid_params(catalogue::whole_number_from(name, least, most)))
}

async fn series(
    pinger: &Pinger,
    target: Target,
    echo: Echo,
    count: u8,
) -> Result<Measurement, Fault> {
    let outcomes: Vec<Outcome> = pinger
        .ping_series(target, echo, count, SERIES_INTERVAL)
        .try_collect()
        .await?;
    let statistics = Statistics::of(&outcomes);
    let values = Values::default()
        .with("count", i64::from(count))
        .with("loss", statistics.loss_percent());
    let mut replies: Vec<_> = outcomes.iter().filter_map(|it| it.reply()).collect();
    let (Some(times), Some(&last)) = (statistics.round_trips, replies.last()) else {
        let error = outcomes.iter().rev().find_map(|outcome| outcome.answer());
        return Ok(no_reply(target, echo, error).with(values));
    };
    replies.sort_by_key(|reply| reply.round_trip);
    let [lower, upper] = [replies.len() - 1, replies.len()].map(|it| replies[it / 2].round_trip);
    let median = (lower + upper) / 2;
    let values = values
        .with("rtt", nanoseconds(times.mean))
        .with("ttl", i64::from(last.ttl))
        .with("min", nanoseconds(times.min))
        .with("max", nanoseconds(times.max))
        .with("avg", nanoseconds(times.mean))
        .with("median", nanoseconds(median))
        .with("jitter", nanoseconds(times.jitter));
    Ok(answered(values, None))
}

/// `error` is the ICMP error that came back instead, if one did.
pub(super) fn no_reply(target: Target, echo: Echo, error: Option<Answer>) -> Fault {
    let address = target.address();
    Fault::Target(match error.map(|error| (error.kind, error.sender)) {
        Some((AnswerKind::Unreachable, sender)) => catalogue::ping_unreachable(address, sender),
        Some((AnswerKind::TimeExceeded, sender)) => {
            catalogue::ping_out_of_hops(address, echo.ttl, sender)
        }
        Some((AnswerKind::TooBig, sender)) => catalogue::ping_too_big(address, sender),
        Some((AnswerKind::Reply, _)) | None => {
            catalogue::no_ping_reply(address, echo.timeout.as_secs_f64())
        }
    })
}
