//! The limits of this process.

use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};

/// The usual soft limit of 1,024 exists for programs that call select(2), and this one does not.
pub fn raised_descriptor_limit() -> u64 {
    let (soft, hard) = getrlimit(RLIMIT_NOFILE).unwrap_or((1024, 1024));
    let raised = soft < hard && setrlimit(RLIMIT_NOFILE, hard, hard).is_ok();
    (if raised { hard } else { soft }) as _
}
