//! The wall clock. Monotonic time is tokio's `Instant`, which a test can pause and advance.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    /// `Timestamp::now` gives the system's clock.
    pub fn new(read: impl Fn() -> Timestamp + Send + Sync + 'static) -> Clock {
        Clock(Arc::new(read))
    }

    pub fn now(&self) -> Timestamp {
        self.0()
    }

    /// A time in the future, which a clock that was set back leaves behind, counts as equally old.
    pub(crate) fn age(&self, time: Timestamp) -> Duration {
        self.now().duration_since(time).unsigned_abs()
    }
}
