//! Finds the cell that a GETNEXT fails on, which the error does not name, so that a walk can pass it.

use async_snmp::Oid;

use crate::snmp::error::{GEN_ERR, NO_SUCH_NAME};
use crate::snmp::session::Request;
use crate::snmp::{Problem, Session};

impl Session<'_> {
    /// The cell that follows `last` in a walk of `root`, if it is in the same column or the next,
    /// and its index is one number.
    pub(super) async fn failed_cell(
        &self,
        root: &[u32],
        last: &[u32],
    ) -> Result<Option<Vec<u32>>, Problem> {
        let (column, least) = match last.split_last() {
            Some((index, column)) if last != root => (column, index.saturating_add(1)),
            _ => (root, 0),
        };
        let mut next_column = column.to_vec();
        if let Some(number) = next_column.last_mut() {
            *number = number.saturating_add(1);
        }
        for (column, least) in [(column, least), (&next_column, 0)] {
            let Some(index) = self.first_passable(column, least).await? else {
                continue;
            };
            let cell = [column, &[index]].concat();
            if self.fails(Request::Get(&[Oid::from_slice(&cell)])).await? {
                return Ok(Some(cell));
            }
        }
        Ok(None)
    }

    /// The first index from which GETNEXT works again. Steps double, and then halve.
    async fn first_passable(&self, column: &[u32], least: u32) -> Result<Option<u32>, Problem> {
        let cell = |index| Oid::from_slice(column).child(index);
        let (mut low, mut high) = (least, least);
        while self.fails(Request::Next(&cell(high))).await? {
            if high == u32::MAX {
                return Ok(None);
            }
            (low, high) = (high + 1, high.saturating_add(high - least + 1));
        }
        while low < high {
            let middle = low.midpoint(high);
            match self.fails(Request::Next(&cell(middle))).await? {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        Ok(Some(high))
    }

    async fn fails(&self, request: Request<'_>) -> Result<bool, Problem> {
        match self.request(request).await {
            Err(problem) if problem.status() == Some(GEN_ERR) => Ok(true),
            Err(problem) if problem.status() != Some(NO_SUCH_NAME) => Err(problem),
            _ => Ok(false),
        }
    }
}
