//! One socket shared by many echoes: sends them, and hands each its answer.

use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use net_system::icmp::{self, Arrival, Family, Socket};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

use super::pending::{Label, Moment, Pending};
use super::{Answer, Echo, Outcome};

const MAX_PACKET_BYTES: usize = 1 << 16;
/// Bounds how long one read of a queue holds the lock.
const MAX_READS: usize = 1024;
const SEND_ATTEMPTS: usize = 4;
/// Senders read too, or a burst of them could overflow the receive buffer before the reader runs.
const SENDS_PER_READ: u16 = 16;
/// The reader keeps out of the way of such a burst. Round trips go by the kernel's stamps.
const READER_PAUSE: Duration = Duration::from_millis(1);

pub(super) struct Channel {
    shared: Arc<Shared>,
    reader: AbortHandle,
}

struct Shared {
    socket: Socket,
    /// The lock is held across every call on the socket, since reading one error can fail a concurrent send.
    state: Mutex<State>,
}

struct State {
    pending: Pending,
    buffer: Vec<u8>,
}

pub(super) enum NotSent {
    /// This socket cannot take another echo until some of its echoes end.
    Full,
    /// ICMP errors are arriving too fast to tell them from a failure of this send.
    Disturbed,
    Failed(io::Error),
}

impl Channel {
    pub(super) fn open(family: Family) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            socket: Socket::open(family)?,
            state: Mutex::new(State {
                pending: Pending::default(),
                buffer: vec![0; MAX_PACKET_BYTES],
            }),
        });
        let reader = tokio::spawn(Arc::clone(&shared).read_until_aborted()).abort_handle();
        Ok(Self { shared, reader })
    }

    /// The kernel also reports each ICMP error by failing the socket's next call, whatever that
    /// call is about. So a failure is this echo's own only if it recurs with no such error queued.
    pub(super) fn send(&self, target: IpAddr, echo: Echo) -> Result<InFlight, NotSent> {
        let socket = &self.shared.socket;
        let mut state = self.shared.state.lock();
        let label = state.pending.next_label().ok_or(NotSent::Full)?;
        if label.sequence.is_multiple_of(SENDS_PER_READ) {
            state.read_all(socket);
        }
        let payload = icmp::payload(label.token, echo.payload_bytes);
        let mut failed_unprompted = false;
        for _ in 0..SEND_ATTEMPTS {
            let sent_at = Moment::now();
            let Err(error) = socket.send(target, echo.ttl, label.sequence, &payload) else {
                let answer = state
                    .pending
                    .expect(label, target, echo.payload_bytes, sent_at);
                return Ok(InFlight {
                    shared: Arc::clone(&self.shared),
                    label,
                    answer,
                });
            };
            if error.kind() == ErrorKind::WouldBlock {
                return Err(NotSent::Full);
            }
            let unprompted = state.read_errors(socket) == 0;
            if unprompted && failed_unprompted {
                return Err(NotSent::Failed(error));
            }
            failed_unprompted = unprompted;
        }
        Err(NotSent::Disturbed)
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

impl Shared {
    async fn read_until_aborted(self: Arc<Self>) {
        let read = || {
            self.state
                .try_lock()
                .is_some_and(|mut state| state.read_all(&self.socket))
        };
        // Waiting fails only when the runtime is shutting down.
        while let Ok(is_emptied) = self.socket.when_readable(read).await {
            if is_emptied {
                tokio::task::coop::consume_budget().await;
            } else {
                tokio::time::sleep(READER_PAUSE).await;
            }
        }
    }
}

impl State {
    /// Returns whether both queues were emptied.
    fn read_all(&mut self, socket: &Socket) -> bool {
        self.read_errors(socket).max(self.read_replies(socket)) < MAX_READS
    }

    fn read_errors(&mut self, socket: &Socket) -> usize {
        self.read_queue(|buffer| socket.read_error(buffer))
    }

    fn read_replies(&mut self, socket: &Socket) -> usize {
        self.read_queue(|buffer| socket.read_reply(buffer))
    }

    /// Returns how many entries it read.
    fn read_queue(&mut self, read: impl Fn(&mut [u8]) -> io::Result<Option<Arrival<'_>>>) -> usize {
        for count in 0..MAX_READS {
            match read(&mut self.buffer) {
                Ok(Some(arrival)) => self.pending.deliver(&arrival, Instant::now()),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return count,
                // Another failure repeats an ICMP error whose details are in the error queue.
                Ok(None) | Err(_) => {}
            }
        }
        MAX_READS
    }
}

/// An echo that has been sent. Dropping it frees its sequence number.
pub(super) struct InFlight {
    shared: Arc<Shared>,
    label: Label,
    answer: oneshot::Receiver<Answer>,
}

impl InFlight {
    pub(super) async fn outcome(mut self, timeout: Duration) -> Outcome {
        let answer = match tokio::time::timeout(timeout, &mut self.answer).await {
            Ok(answer) => answer.ok(),
            Err(_) => {
                // If this process was starved or stopped, a punctual answer may still lie unread.
                self.shared.state.lock().read_all(&self.shared.socket);
                self.answer.try_recv().ok()
            }
        };
        answer
            .filter(|answer| answer.round_trip <= timeout)
            .map_or(Outcome::Timeout, Outcome::Answered)
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.shared.state.lock().pending.forget(self.label);
    }
}
