//! The target policy that a call brings with it.

use std::sync::Arc;

use mcp_kit::Call;
use net_probe::TargetPolicy;

/// The policy of the `stdio` process that relayed `call`. It applies besides the monitor's own.
pub(crate) fn restriction(call: &Call) -> Option<Arc<TargetPolicy>> {
    call.attachment()
}
