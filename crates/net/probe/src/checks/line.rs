//! `ping` in mode `line`: a path's speed, from how much longer a large echo takes than a small one.

use net_model::{Measurement, Values};
use net_text::catalogue;

use super::ping::no_reply;
use super::{FLOAT, INTEGER, Key, answered, nanoseconds};
use crate::Target;
use crate::fault::Fault;
use crate::icmp::{Echo, Outcome, Pinger};

pub(super) const KEYS: [Key; 5] = [
    ("ttl", INTEGER),
    ("speed", FLOAT),
    ("speed_cv", FLOAT),
    ("rtt_cv", FLOAT),
    ("fail", INTEGER),
];

const SMALL_BYTES: u16 = 64;
const LARGE_BYTES: u16 = 1364;
const MAX_PAIRS: usize = 20;
const WANTED_PAIRS: usize = 5;
const NEEDED_PAIRS: usize = 3;
/// Each loss costs a whole timeout.
const MAX_LOSSES: usize = 3;
/// Beyond this the difference is about 10 µs, which is noise.
const MAX_MEGABITS: f64 = 1000.0;

pub(super) async fn measure(
    pinger: &Pinger,
    target: Target,
    echo: Echo,
) -> Result<Measurement, Fault> {
    let (mut round_trips, mut speeds) = (Vec::new(), Vec::new());
    let (mut pairs, mut ttl) = (0, 0);
    let mut losses: Vec<Outcome> = Vec::new();
    'pairs: while pairs < MAX_PAIRS && speeds.len() < WANTED_PAIRS && losses.len() < MAX_LOSSES {
        pairs += 1;
        let mut times = [0.0; 2];
        for (time, payload_bytes) in times.iter_mut().zip([SMALL_BYTES, LARGE_BYTES]) {
            let echo = Echo {
                payload_bytes,
                ..echo
            };
            let outcome = pinger.ping(target, echo).await?;
            let Some(reply) = outcome.reply() else {
                losses.push(outcome);
                continue 'pairs;
            };
            (*time, ttl) = (nanoseconds(reply.round_trip) as f64, reply.ttl);
        }
        let [small, large] = times;
        let megabits = f64::from(LARGE_BYTES - SMALL_BYTES) * 8.0 * 1000.0 / (large - small);
        if megabits > 0.0 && megabits < MAX_MEGABITS {
            round_trips.push(small);
            speeds.push(megabits);
        }
    }

    let values = Values::default().with("fail", (pairs - speeds.len()) as i64);
    if speeds.len() < NEEDED_PAIRS {
        let fault = match losses.get(MAX_LOSSES - 1) {
            Some(last) => no_reply(target, echo, last.answer()),
            None => Fault::Monitor(catalogue::line_unmeasurable(target.address())),
        };
        return Ok(fault.with(values));
    }
    let ((rtt, rtt_cv), (speed, speed_cv)) = (spread(round_trips), spread(speeds));
    let values = values
        .with("rtt", rtt as i64)
        .with("rtt_cv", rtt_cv)
        .with("speed", speed)
        .with("speed_cv", speed_cv)
        .with("ttl", i64::from(ttl));
    Ok(answered(values, None))
}

/// The median, since one delayed echo throws a speed far off, and the coefficient of variation.
fn spread(mut samples: Vec<f64>) -> (f64, f64) {
    samples.sort_by(f64::total_cmp);
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    let squares = samples.iter().map(|sample| (sample - mean).powi(2));
    let variance = squares.sum::<f64>() / count;
    (samples[samples.len() / 2], variance.sqrt() / mean)
}
