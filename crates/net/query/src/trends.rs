//! The trends of disks and supplies, which are found for all at once and kept for a while.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use net_diagnose::Trends;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::Query;

/// The store has new roll-ups no more often.
const KEPT_FOR: Duration = Duration::from_secs(15 * 60);
const LONGEST_WAIT: Duration = Duration::from_secs(5);

type Refresh = Shared<BoxFuture<'static, ()>>;

#[derive(Default)]
pub(crate) struct Cache {
    /// The trends that were last found, and when the refresh began that found them.
    latest: Mutex<(Arc<Trends>, Option<Instant>)>,
    /// The last refresh that has not failed, and when it began.
    refresh: Mutex<Option<(Instant, Refresh)>>,
}

impl Query {
    /// Waits for current trends. It returns false if the store is too slow or fails.
    pub(crate) async fn await_trends(self: &Arc<Self>) -> bool {
        tokio::time::timeout(LONGEST_WAIT, self.refresh_trends())
            .await
            .ok();
        (self.trends.latest.lock().1).is_some_and(|it| it.elapsed() < 2 * KEPT_FOR)
    }

    /// Gives the trends that were last found at once, and has them refreshed if they are old.
    pub fn latest_trends(self: &Arc<Self>) -> Arc<Trends> {
        drop(self.refresh_trends());
        self.trends.latest.lock().0.clone()
    }

    /// The refresh goes on whether or not it is awaited.
    fn refresh_trends(self: &Arc<Self>) -> Refresh {
        let mut last = self.trends.refresh.lock();
        if let Some((_, refresh)) = last
            .as_ref()
            .filter(|(began, _)| began.elapsed() < KEPT_FOR)
        {
            return refresh.clone();
        }
        let (query, began) = (Arc::clone(self), Instant::now());
        let task = tokio::spawn(async move {
            let devices = Vec::from_iter(query.inventory().devices().iter().map(|it| it.id));
            match Trends::read(query.store(), &devices, query.now()).await {
                Ok(trends) => *query.trends.latest.lock() = (Arc::new(trends), Some(began)),
                Err(_) => *query.trends.refresh.lock() = None,
            }
        });
        last.insert((began, task.map(drop).boxed().shared()))
            .1
            .clone()
    }
}
