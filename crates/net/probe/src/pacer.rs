//! Spaces out the packets of all who share it.

use std::num::NonZeroU32;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

/// Timers are coarser than a high rate's gap, so this much lost time is made up.
const SLACK: Duration = Duration::from_millis(10);

pub struct Pacer {
    gap: Option<Duration>,
    next: Mutex<Instant>,
}

impl Pacer {
    /// With `None`, nobody waits.
    pub fn new(per_second: Option<NonZeroU32>) -> Pacer {
        Pacer {
            gap: per_second.map(|rate| Duration::from_secs(1) / rate.get()),
            next: Mutex::new(Instant::now()),
        }
    }

    /// Waits until a packet may go, in the order of asking. A caller that gives up delays nobody.
    pub async fn wait(&self) {
        let Some(gap) = self.gap else { return };
        let mut next = self.next.lock().await;
        let now = Instant::now();
        if *next > now {
            sleep_until(*next).await;
        }
        *next = (*next).max(now - SLACK) + gap;
    }
}
