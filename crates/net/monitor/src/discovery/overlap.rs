//! Runs work side by side, but no further ahead than waiting makes necessary.

use std::task::Poll;

use futures::stream::{self, FuturesOrdered};
use futures::{Stream, StreamExt};
use tokio::task::coop;

/// Works like [`StreamExt::buffered`], but it starts another piece only while the next result is not
/// there. So a reader that stops early has caused little work that it does not use.
pub(super) fn results_first<Piece: Future>(
    pieces: impl Stream<Item = Piece> + Unpin,
    most_at_once: usize,
) -> impl Stream<Item = Piece::Output> {
    let (mut pieces, mut running) = (pieces.fuse(), FuturesOrdered::new());
    stream::poll_fn(move |context| {
        loop {
            if let Poll::Ready(Some(result)) = running.poll_next_unpin(context) {
                return Poll::Ready(Some(result));
            }
            if running.len() >= most_at_once {
                return Poll::Pending;
            }
            // A task that has used up its turn is told that nothing is ready.
            let turn = std::task::ready!(coop::poll_proceed(context));
            match pieces.poll_next_unpin(context) {
                Poll::Ready(Some(piece)) => running.push_back(piece),
                Poll::Ready(None) if running.is_empty() => return Poll::Ready(None),
                _ => return Poll::Pending,
            }
            turn.made_progress();
        }
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::time::Duration;

    use super::*;

    /// The first `wanted` results, and how many pieces were started for them.
    async fn run(wanted: usize, seconds: fn(u64) -> u64) -> (Vec<u64>, usize) {
        let started = Cell::new(0);
        let pieces = stream::iter(0..1000).map(|number| {
            started.set(started.get() + 1);
            async move {
                if seconds(number) > 0 {
                    tokio::time::sleep(Duration::from_secs(seconds(number))).await;
                }
                number
            }
        });
        let results = results_first(pieces, 300).take(wanted).collect().await;
        (results, started.get())
    }

    #[tokio::test(start_paused = true)]
    async fn prompt_results_start_nothing_ahead() {
        assert_eq!(run(500, |_| 0).await, ((0..500).collect(), 500));
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_piece_lets_the_window_fill_and_the_order_is_kept() {
        assert_eq!(run(1, |it| u64::from(it == 0)).await, (vec![0], 300));
        assert_eq!(run(2000, |it| it % 7).await, ((0..1000).collect(), 1000));
    }
}
