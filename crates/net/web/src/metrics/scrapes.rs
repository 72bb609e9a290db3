//! The scrapes that run at once. One whose client has stopped reading gives way to a new one.

use std::io;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout};

/// Each holds a list of all nodes and pollings until its client has read it.
const MAX_SCRAPES: usize = 8;
const STALLED_AFTER: Duration = Duration::from_secs(1);
const LOOK_INTERVAL: Duration = Duration::from_millis(100);
/// Prometheus gives a scrape 10 s.
const LONGEST_WAIT: Duration = Duration::from_secs(8);

pub(super) struct Scrapes {
    permits: Arc<Semaphore>,
    running: Mutex<Vec<Weak<Slot>>>,
}

/// A slot is empty once its scrape has given way.
type Slot = Mutex<Option<Scrape>>;

struct Scrape {
    pieces: Box<dyn Iterator<Item = String> + Send>,
    last_read: Instant,
    _permit: OwnedSemaphorePermit,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Default for Scrapes {
    fn default() -> Scrapes {
        Scrapes {
            permits: Arc::new(Semaphore::new(MAX_SCRAPES)),
            running: Mutex::default(),
        }
    }
}

impl Scrapes {
    /// Returns `None` if all the other scrapes go on reading for too long.
    pub(super) async fn permit(&self) -> Option<OwnedSemaphorePermit> {
        let deadline = Instant::now() + LONGEST_WAIT;
        let mut permit = pin!(Arc::clone(&self.permits).acquire_owned());
        while Instant::now() < deadline {
            match timeout(LOOK_INTERVAL, &mut permit).await {
                Ok(permit) => return permit.ok(),
                Err(_) => self.end_one_that_is_stalled(),
            }
        }
        None
    }

    fn end_one_that_is_stalled(&self) {
        let is_stalled = |scrape: &mut Scrape| scrape.last_read.elapsed() >= STALLED_AFTER;
        let running = lock(&self.running);
        let mut slots = running.iter().filter_map(Weak::upgrade);
        slots.find_map(|slot| lock(&slot).take_if(is_stalled));
    }

    /// A scrape that has given way ends in an error, so that its client cannot take a part for the whole.
    pub(super) fn start<P: Iterator<Item = String> + Send + 'static>(
        &self,
        permit: OwnedSemaphorePermit,
        pieces: P,
    ) -> impl Stream<Item = io::Result<String>> + use<P> {
        let slot = Arc::new(Mutex::new(Some(Scrape {
            pieces: Box::new(pieces),
            last_read: Instant::now(),
            _permit: permit,
        })));
        let mut running = lock(&self.running);
        running.retain(|slot| slot.strong_count() > 0);
        running.push(Arc::downgrade(&slot));
        let next = move || match &mut *lock(&slot) {
            Some(scrape) => {
                scrape.last_read = Instant::now();
                scrape.pieces.next().map(Ok)
            }
            None => Some(Err(io::ErrorKind::TimedOut.into())),
        };
        stream::iter(std::iter::from_fn(next)).then(|piece| async {
            // A fast reader would otherwise keep this thread from the polls.
            tokio::task::yield_now().await;
            piece
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_stalled_scrape_gives_way_and_ends_in_an_error() {
        let (scrapes, mut bodies) = (Scrapes::default(), Vec::new());
        for _ in 0..=MAX_SCRAPES {
            let permit = scrapes.permit().await.expect("a permit comes");
            let pieces = ["piece".to_owned()].into_iter();
            bodies.push(Box::pin(scrapes.start(permit, pieces)));
        }
        assert!(bodies[0].next().await.unwrap().is_err());
        for body in &mut bodies[1..] {
            assert_eq!(body.next().await.unwrap().unwrap(), "piece");
        }
    }
}
