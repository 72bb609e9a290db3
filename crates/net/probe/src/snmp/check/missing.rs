//! Tells an object that is gone, which is a failure, from one that the agent never had.

use net_model::{MISSING_KEYS, Values, Verdict};
use net_text::{Text, catalogue};

use super::text;

/// The keys that an earlier result had, and `result` lacks.
pub(super) fn listed(result: &Values) -> impl Iterator<Item = &str> {
    text(result, MISSING_KEYS).split_terminator(',')
}

/// Lists them in the result, which is stored, so that they are remembered over a restart.
pub(super) fn list(result: &mut Values, keys: &[&str]) {
    if !keys.is_empty() {
        result.set(MISSING_KEYS, keys.join(","));
    }
}

/// The verdict is `Failed`, and not `Unmet`, since an `expect` cannot judge a value that is not there.
pub(super) fn failure(what: Text) -> Verdict {
    Verdict::Failed(catalogue::objects_gone(what))
}
