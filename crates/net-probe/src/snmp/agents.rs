//! What is remembered of each agent from one session to the next.

use std::net::SocketAddr;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_snmp::EngineCache;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::recent::Recent;

const FIRST_REPETITIONS: u32 = 25;

/// A burst of loss looks like an agent that drops large requests, so that lesson is not for good.
const MEMORY: Duration = Duration::from_secs(3600);

pub(super) type Agents = Recent<SocketAddr, Arc<Agent>>;

#[derive(Default)]
pub(super) struct Agent {
    pub(super) answered_last_time: AtomicBool,
    engine: OnceLock<Arc<EngineCache>>,
    lowered_repetitions: Mutex<Option<(u32, Instant)>>,
}

impl Agent {
    /// Its v3 engine's ID and clock. A shared cache would keep one clock for each engine ID, and
    /// cloned machines have the same ID with different clocks.
    pub(super) fn engine(&self) -> &Arc<EngineCache> {
        self.engine
            .get_or_init(|| Arc::new(EngineCache::new().with_ttl(MEMORY)))
    }

    /// How many values to ask for at once. One means GETNEXT.
    pub(super) fn repetitions(&self) -> u32 {
        match *self.lowered_repetitions.lock() {
            Some((repetitions, since)) if since.elapsed() < MEMORY => repetitions,
            _ => FIRST_REPETITIONS,
        }
    }

    pub(super) fn lower_repetitions(&self, repetitions: u32) {
        *self.lowered_repetitions.lock() = Some((repetitions, Instant::now()));
    }

    pub(super) fn reset_repetitions(&self) {
        *self.lowered_repetitions.lock() = None;
    }
}
