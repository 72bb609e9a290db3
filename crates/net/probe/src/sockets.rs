//! Shares the process's descriptors among the checks that need a socket each.
//!
//! A dead host holds its socket for a whole timeout, so a few thousand of them would use up any
//! single pool and make live hosts queue. There are two pools instead. An exchange starts in the
//! quick one, and must move to the slow one if it is not over soon. If that is full, it gives its
//! socket up, and starts again when its turn comes there.

use std::pin::pin;
use std::time::Duration;

use net_model::{Value, Values};
use net_system::process::raised_descriptor_limit;
use net_text::catalogue;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::fault::Fault;

/// Bounds the memory of open exchanges, however many descriptors there are.
const MAX_SOCKETS: u64 = 12_000;
/// Descriptors that are kept for the store, clients, name look-ups, ICMP and SNMP.
const MIN_RESERVE: u64 = 128;
const MIN_PATIENCE: Duration = Duration::from_millis(200);
const MAX_PATIENCE: Duration = Duration::from_secs(1);
const MAX_QUEUE_WAIT: Duration = Duration::from_secs(60);

pub(crate) struct Sockets {
    quick: Semaphore,
    slow: Semaphore,
}

impl Sockets {
    pub(crate) fn for_this_process() -> Sockets {
        let limit = raised_descriptor_limit();
        let spare = limit.saturating_sub(MIN_RESERVE.max(limit / 4));
        let sockets = spare.clamp(6, MAX_SOCKETS) as usize;
        Sockets {
            quick: Semaphore::new(sockets / 3),
            slow: Semaphore::new(sockets - sockets / 3),
        }
    }

    /// Runs an exchange that holds one socket at a time, ends by itself, and can be started again.
    /// `previous` is the polling's last result.
    pub(crate) async fn run<T, Exchange: Future<Output = Result<T, Fault>>>(
        &self,
        previous: &Values,
        start: impl Fn() -> Exchange,
    ) -> Result<T, Fault> {
        {
            let quick = permit(&self.quick).await?;
            let mut exchange = pin!(start());
            if let Ok(outcome) = timeout(patience(previous), &mut exchange).await {
                return outcome;
            }
            if let Ok(_slow) = self.slow.try_acquire() {
                drop(quick);
                return exchange.await;
            }
        }
        let _slow = permit(&self.slow).await?;
        start().await
    }
}

/// How long an exchange may stay in the quick pool. A distant target gets longer.
fn patience(previous: &Values) -> Duration {
    let nanoseconds = previous
        .get("rtt")
        .and_then(Value::as_number)
        .unwrap_or(0.0);
    Duration::from_nanos((3.0 * nanoseconds) as u64).clamp(MIN_PATIENCE, MAX_PATIENCE)
}

async fn permit(pool: &Semaphore) -> Result<SemaphorePermit<'_>, Fault> {
    let permit = timeout(MAX_QUEUE_WAIT, pool.acquire()).await;
    permit.ok().and_then(Result::ok).ok_or_else(|| {
        Fault::Monitor(catalogue::no_free_socket(
            MAX_QUEUE_WAIT.as_secs(),
            catalogue::raise_descriptor_limit(),
        ))
    })
}
