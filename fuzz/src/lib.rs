//! What the targets share.

pub mod store;

// net-store's codecs look for these at the root of their crate.
use store::journal::{series, sql, statuses};
use store::{Fault, history};

/// Runs `work`, and panics if it ever held more than `most_bytes` of the heap.
///
/// libFuzzer's own limit on allocations needs a sanitizer, and so nightly Rust.
#[track_caller]
pub fn within_memory<T>(most_bytes: usize, work: impl FnOnce() -> T) -> T {
    let mut result = None;
    let held = allocation_counter::measure(|| result = Some(work())).bytes_max;
    assert!(
        held <= most_bytes as u64,
        "held {held} bytes, where {most_bytes} are allowed"
    );
    result.expect("the work has run")
}
