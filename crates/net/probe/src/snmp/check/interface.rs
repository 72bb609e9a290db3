//! The mode `ifOperStatus`.

use net_model::{Measurement, Values, Verdict};
use net_text::{Text, catalogue};

use super::{Object, integer};

pub(super) const OPER_STATUS: &str = "ifOperStatus";
pub(super) const ADMIN_STATUS: &str = "ifAdminStatus";

/// A column of `ifTable`.
pub(super) fn basic(key: &'static str, column: u32, index: u32) -> Object {
    Object::new(key, vec![1, 3, 6, 1, 2, 1, 2, 2, 1, column, index])
}

/// A column of `ifXTable`.
pub(super) fn extended(key: &'static str, column: u32, index: u32) -> Object {
    Object::new(key, vec![1, 3, 6, 1, 2, 1, 31, 1, 1, 1, column, index])
}

pub(super) fn objects(index: u32) -> Vec<Object> {
    vec![basic(ADMIN_STATUS, 7, index), basic(OPER_STATUS, 8, index)]
}

pub(super) fn absent(index: u32, what: Text) -> Measurement {
    Verdict::Unknown(catalogue::interface_absent(what, index)).into()
}

pub(super) fn judge(values: Values, index: u32) -> Measurement {
    let Some(status) = integer(&values, OPER_STATUS) else {
        return absent(index, Text::verbatim(OPER_STATUS));
    };
    let shut_down = integer(&values, ADMIN_STATUS) == Some(2);
    let not_up = |status: &str| Verdict::Unmet(catalogue::interface_not_up(index, status));
    let verdict = match status {
        1 => Verdict::Passed,
        _ if shut_down => Verdict::Passed,
        2 => not_up("down"),
        3 => not_up("testing"),
        5 => not_up("dormant"),
        6 => not_up("notPresent"),
        7 => not_up("lowerLayerDown"),
        _ => Verdict::Unknown(catalogue::interface_state_unknown(index)),
    };
    Measurement { values, verdict }
}
