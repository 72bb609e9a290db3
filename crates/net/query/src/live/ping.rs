//! A series of pings.

use std::time::Duration;

use futures::TryStreamExt;

use crate::{Echo, Outcome, ProbeContext, ProbeError, Query};

/// The longest call must end within 25 s: 8 s to resolve, 19 of these, 1 s to send, 10 s to wait.
const INTERVAL: Duration = Duration::from_millis(200);

impl Query {
    pub async fn ping(
        &self,
        context: &ProbeContext,
        target: &str,
        echo: Echo,
        count: u8,
    ) -> Result<Vec<Outcome>, ProbeError> {
        let (target, _) = self.live_host(context, target).await?;
        let (address, pinger) = (target.address(), self.monitor.prober().pinger());
        let mut series = pinger.ping_series(target, echo, count, INTERVAL);
        let mut outcomes = Vec::new();
        loop {
            let done = outcomes.len();
            (context.progress)(format!("pinging {address}: {done} of {count} done"));
            match series.try_next().await? {
                Some(outcome) => outcomes.push(outcome),
                None => return Ok(outcomes),
            }
        }
    }
}
