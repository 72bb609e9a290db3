//! Loads one `Pinger` as a monitor would, for the tests in `tests/network`.
//!
//! Each line of standard input is `START_MS ADDRESS PAYLOAD_BYTES TTL TIMEOUT_MS`. When all have
//! ended it prints, in the same order, `KIND SENDER`, `Timeout` or the error.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use net_probe::icmp::{Echo, Outcome, Pinger};
use net_probe::{Target, TargetPolicy};
use tokio::time::{Instant, sleep_until};

fn parse(line: &str) -> anyhow::Result<(Duration, Target, Echo)> {
    let [start, address, payload_bytes, ttl, timeout] = line.split(' ').collect::<Vec<_>>()[..]
    else {
        bail!("expected five fields in {line:?}");
    };
    let echo = Echo {
        payload_bytes: payload_bytes.parse()?,
        ttl: ttl.parse()?,
        timeout: Duration::from_millis(timeout.parse()?),
    };
    let target = TargetPolicy::default().permit(address.parse()?)?;
    Ok((Duration::from_millis(start.parse()?), target, echo))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let plan = io::stdin()
        .lines()
        .map(|line| parse(&line?))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let pinger = Arc::new(Pinger::default());
    let began = Instant::now();
    let mut pings = Vec::new();
    for (start, target, echo) in plan {
        sleep_until(began + start).await;
        let pinger = Arc::clone(&pinger);
        pings.push(tokio::spawn(async move { pinger.ping(target, echo).await }));
    }
    let mut output = io::BufWriter::new(io::stdout());
    for ping in pings {
        match ping.await? {
            Ok(Outcome::Answered(answer)) => {
                writeln!(output, "{:?} {}", answer.kind, answer.sender)
            }
            Ok(Outcome::Timeout) => writeln!(output, "Timeout"),
            Err(error) => writeln!(output, "{error}"),
        }?;
    }
    Ok(output.flush()?)
}
