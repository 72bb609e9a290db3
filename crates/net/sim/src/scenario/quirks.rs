use serde::Deserialize;

use super::NumericOid;

/// Ways in which real SNMP agents misbehave. All are off by default.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Quirks {
    /// OIDs that differ only in their last number come in descending order.
    pub(crate) out_of_order: bool,
    /// After the second OID, the first comes again. They may be the same.
    pub(crate) cycle: Option<[NumericOid; 2]>,
    pub(crate) reply_from_other_address: bool,
    pub(crate) duplicate_replies: bool,
    pub(crate) delay_ms: u32,
    /// Only this many replies are delayed.
    pub(crate) delay_first: Option<u64>,
    /// Nothing is sent after this many replies.
    pub(crate) silent_after: Option<u64>,
    /// A reply of more values than this becomes `tooBig`.
    pub(crate) too_big_above: Option<usize>,
    /// A GETBULK that asks for more values than this gets no reply.
    pub(crate) drop_bulk_above: Option<usize>,
    /// A GET of more objects than this gets no reply.
    pub(crate) drop_get_above: Option<usize>,
    /// The reply to a GET has only this many values.
    pub(crate) cut_get_to: Option<usize>,
    /// The reply to a GET has NULL in all but this many values.
    pub(crate) fill_get_to: Option<usize>,
    /// A GET of more objects than this fails with `noSuchName` for the first.
    pub(crate) refuse_get_above: Option<usize>,
    /// This object has `endOfMibView` for its value.
    pub(crate) false_end: Option<NumericOid>,
    /// Every error gives this position, from 1, whichever object caused it.
    pub(crate) error_index: Option<u32>,
    /// A read that comes to this object fails with `genErr`.
    pub(crate) failing: Option<NumericOid>,
    /// A GET of this object gets no reply.
    pub(crate) ignored: Option<NumericOid>,
    /// Only the low 16 bits of a request ID are echoed.
    pub(crate) short_request_id: bool,
    /// An `Opaque` is sent as an `IpAddress`, whatever its length.
    pub(crate) opaque_as_ip_address: bool,
    pub(crate) bulk: Bulk,
    pub(crate) counter64: Counter64,
    /// A Counter32 is sent as an INTEGER.
    pub(crate) counter32_as_integer: bool,
    pub(crate) no_uptime: bool,
    pub(crate) no_if_x_table: bool,
    /// Text ends in a NUL.
    pub(crate) trailing_nul: bool,
}

/// What becomes of a GETBULK.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bulk {
    #[default]
    Answered,
    /// A success with no values.
    Empty,
    /// `genErr`.
    Error,
    Ignored,
    /// `endOfMibView` for the OID asked for.
    End,
    /// The value of the OID asked for, if there is one, and not what follows it.
    Echo,
    /// What follows the OID asked for, over and over.
    Stuck,
}

/// What an interface's Counter64 holds.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Counter64 {
    #[default]
    Sound,
    /// Its low 32 bits.
    Wraps,
    /// Its low 32 bits, as a Counter32.
    Counter32,
    /// All ones.
    Stuck,
}
