//! How far each site's recurring jobs have come.

use jiff::Timestamp;

use crate::sql::{Row, Transaction, args};
use crate::{Fault, Store, StoreError};

impl Store {
    pub async fn mark(&self, site: &str, job: &str) -> Result<Option<Timestamp>, StoreError> {
        let sql = "SELECT reached FROM marks WHERE site = $1 AND job = $2";
        Ok(self.select(sql, &args![site, job], Row::get).await?.pop())
    }
}

pub(crate) async fn put(
    transaction: &mut Transaction,
    site: &str,
    job: &str,
    reached: Timestamp,
) -> Result<(), Fault> {
    let sql = "INSERT INTO marks (site, job, reached) VALUES ($1, $2, $3)
               ON CONFLICT (site, job) DO UPDATE SET reached = excluded.reached";
    transaction
        .execute(sql, &args![site, job, reached])
        .await
        .map(drop)
}

/// No job has come further than now. In a shared store, the server's clock must agree.
pub(crate) async fn pull_back(
    transaction: &mut Transaction,
    site: &str,
    now: Timestamp,
) -> Result<(), Fault> {
    let sql = format!(
        "UPDATE marks SET reached = $2 WHERE site = $1 AND reached > $2 AND reached > {}",
        transaction.dialect().now()
    );
    transaction.execute(&sql, &args![site, now]).await.map(drop)
}

/// Undoes `pull_back`, for a clock that was wrongly behind until `until`.
pub(crate) async fn put_forward(
    transaction: &mut Transaction,
    site: &str,
    until: Timestamp,
    nanoseconds: i64,
) -> Result<(), Fault> {
    let sql = "UPDATE marks SET reached = reached + $3 WHERE site = $1 AND reached <= $2";
    let args = args![site, until, nanoseconds];
    transaction.execute(sql, &args).await.map(drop)
}
