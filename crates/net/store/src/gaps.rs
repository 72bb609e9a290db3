//! The times in which a site had devices and no monitor ran.

use std::ops::Range;

use jiff::Timestamp;

use crate::sql::{Row, Transaction, args};
use crate::{Fault, Store, StoreError};

const MOST_KEPT: u32 = 1000;

impl Store {
    /// The gaps that ended within `window`, oldest first.
    pub async fn gaps(
        &self,
        site: &str,
        window: Range<Timestamp>,
    ) -> Result<Vec<Range<Timestamp>>, StoreError> {
        let sql = "SELECT starts, ends FROM gaps WHERE site = $1 AND ends BETWEEN $2 AND $3 ORDER BY starts";
        let read = |row: &mut Row| Ok(row.get()?..row.get()?);
        let values = args![site, window.start, window.end];
        self.select(sql, &values, read).await
    }
}

pub(crate) async fn add(
    transaction: &mut Transaction,
    site: &str,
    gap: &Range<Timestamp>,
) -> Result<(), Fault> {
    // Monitors of one site that start together find the same gap.
    let sql = "INSERT INTO gaps (site, starts, ends) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    transaction
        .execute(sql, &args![site, gap.start, gap.end])
        .await?;
    let sql = "DELETE FROM gaps WHERE site = $1 AND starts NOT IN
               (SELECT starts FROM gaps WHERE site = $1 ORDER BY starts DESC LIMIT $2)";
    transaction
        .execute(sql, &args![site, MOST_KEPT])
        .await
        .map(drop)
}
