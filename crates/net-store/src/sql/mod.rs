//! One way to run the same SQL text on both databases.

mod connect;
mod packed;
mod postgres;
mod transaction;
mod value;

pub(crate) use connect::Pools;
pub(crate) use packed::Fields;
pub(crate) use transaction::{Dialect, Transaction, in_time};
pub(crate) use value::{Arg, Row, args, joined, nanoseconds};
