//! The tasks of all services, which end together.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// Runs `work` on a thread that may block, so that it delays no poll. `None` means that it panicked.
pub(crate) async fn compute<S: Send + Sync + 'static, T: Send + 'static>(
    service: &Arc<S>,
    work: impl FnOnce(&S) -> T + Send + 'static,
) -> Option<T> {
    let service = Arc::clone(service);
    tokio::task::spawn_blocking(move || work(&service))
        .await
        .ok()
}

#[derive(Clone, Default)]
pub(crate) struct Tasks {
    stopping: CancellationToken,
    tracker: TaskTracker,
}

impl Tasks {
    pub(crate) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        // The task is boxed, since each wrapper would otherwise hold a copy of a large future.
        let task = Box::pin(task);
        self.tracker
            .spawn(self.stopping.clone().run_until_cancelled_owned(task));
    }

    /// Counts a future that shares its task with others.
    pub(crate) fn track<F: Future>(&self, future: F) -> impl Future<Output = F::Output> + use<F> {
        self.tracker.track_future(future)
    }

    pub(crate) fn running(&self) -> usize {
        self.tracker.len()
    }

    /// Drops every task at its next await, and returns when all are gone.
    pub(crate) async fn stop(&self) {
        self.stopping.cancel();
        self.tracker.close();
        self.tracker.wait().await;
    }
}
