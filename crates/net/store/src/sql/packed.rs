//! Many rows as one value. Through the driver, a row of its own costs several times its reading.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::{FromStr, SplitTerminator};

use net_model::DeviceId;
use net_text::catalogue;

use super::value::{Escaped, SEPARATOR, unescape};
use super::{Arg, Row, Transaction};
use crate::Fault;

/// The values of one row after another, as text. A NULL is empty.
pub(crate) struct Fields<'a>(Peekable<SplitTerminator<'a, &'static str>>);

impl Transaction {
    /// Works as `query` with `SELECT {columns} {rest}`, but the rows come in no certain order.
    /// `read` must take every column.
    pub(crate) async fn query_packed<T: Send>(
        &mut self,
        columns: &str,
        rest: &str,
        args: &[Arg<'_>],
        mut read: impl FnMut(&mut Fields<'_>) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let fields = columns.replace(',', &format!(", '{SEPARATOR}',"));
        let sql = format!(
            "SELECT string_agg(concat({fields}, '{SEPARATOR}'), '') FROM (SELECT {columns} {rest}) AS found"
        );
        let packed = self.query(&sql, args, Row::optional).await?.pop();
        let Escaped(packed) = packed.flatten().unwrap_or_default();
        let mut fields = Fields(packed.split_terminator(SEPARATOR).peekable());
        let mut rows = Vec::new();
        while fields.0.peek().is_some() {
            rows.push(read(&mut fields)?);
        }
        Ok(rows)
    }
}

impl<'a> Fields<'a> {
    pub(crate) fn text(&mut self) -> Cow<'a, str> {
        unescape(self.0.next().unwrap_or_default().into())
    }

    pub(crate) fn optional<T: FromStr>(&mut self) -> Result<Option<T>, Fault> {
        let text = self.text();
        let unreadable = |_| Fault::Damaged(catalogue::value_unreadable(format_args!("{text:?}")));
        let value = (!text.is_empty()).then(|| text.parse().map_err(unreadable));
        value.transpose()
    }

    pub(crate) fn device(&mut self) -> Result<DeviceId, Fault> {
        Ok(DeviceId(self.get::<i64>()?.cast_unsigned()))
    }

    pub(crate) fn get<T: FromStr>(&mut self) -> Result<T, Fault> {
        let value = self.optional()?;
        value.ok_or_else(|| Fault::Damaged(catalogue::value_missing()))
    }
}
