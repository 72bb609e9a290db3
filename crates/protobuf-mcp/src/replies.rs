//! The latest small replies. One is given again without a change of threads, which takes longer
//! than all the rest of a small query.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use mcp_kit::{Call, Reply};
use proto_index::{Index, Project};

const MOST_REPLIES: usize = 32;
const MOST_BYTES: usize = 16 << 10;

struct Entry {
    fingerprint: u64,
    index: Weak<Index>,
    reply: Reply,
}

/// The newest is first.
#[derive(Default)]
pub(crate) struct Replies(Mutex<VecDeque<Entry>>);

impl Replies {
    fn entries(&self) -> MutexGuard<'_, VecDeque<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The reply to an equal call, if the project is known not to have changed since.
    pub(crate) fn get(&self, call: &Call, project: &Project) -> Option<Reply> {
        let index = project.unchanged_index()?;
        let entries = self.entries();
        let entry = entries.iter().find(|it| {
            it.fingerprint == call.fingerprint() && it.index.as_ptr() == Arc::as_ptr(&index)
        });
        entry.map(|it| it.reply.clone())
    }

    /// `reply` must follow from the call's arguments and the index alone.
    pub(crate) fn keep(&self, call: &Call, index: &Arc<Index>, reply: &Reply) {
        // A page that ran into the deadline is cut short.
        if reply.size() > MOST_BYTES || call.deadline() <= tokio::time::Instant::now() {
            return;
        }
        let mut entries = self.entries();
        entries.push_front(Entry {
            fingerprint: call.fingerprint(),
            index: Arc::downgrade(index),
            reply: reply.clone(),
        });
        entries.truncate(MOST_REPLIES);
    }
}
