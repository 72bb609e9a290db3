//! The order in which one connection's calls run.
//!
//! A barrier waits for every earlier call, and every call waits for earlier barriers. Other calls
//! overlap. A lock would not do: tasks reach it in whatever order they are scheduled.

use std::collections::BTreeMap;

use tokio::sync::watch;

/// The calls that have not ended, by order of arrival, and whether each is a barrier.
type Unfinished = watch::Sender<BTreeMap<u64, bool>>;

#[derive(Default)]
pub(crate) struct Order {
    unfinished: Unfinished,
    arrivals: u64,
}

/// A call's place in the order, which it gives up when dropped.
pub(crate) struct Turn {
    unfinished: Unfinished,
    place: u64,
    barrier: bool,
}

impl Order {
    pub(crate) fn join(&mut self, barrier: bool) -> Turn {
        self.arrivals += 1;
        self.unfinished.send_modify(|calls| {
            calls.insert(self.arrivals, barrier);
        });
        Turn {
            unfinished: self.unfinished.clone(),
            place: self.arrivals,
            barrier,
        }
    }

    pub(crate) async fn all_ended(&self) {
        let _ = self
            .unfinished
            .subscribe()
            .wait_for(BTreeMap::is_empty)
            .await;
    }
}

impl Turn {
    pub(crate) async fn wait(&self) {
        let may_start = |calls: &BTreeMap<u64, bool>| {
            let mut earlier = calls.range(..self.place);
            earlier.all(|(_, &barrier)| !barrier && !self.barrier)
        };
        let _ = self.unfinished.subscribe().wait_for(may_start).await;
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.unfinished.send_modify(|calls| {
            calls.remove(&self.place);
        });
    }
}
