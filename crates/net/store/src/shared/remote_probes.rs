//! Requests from one monitor to another, and their answers. What is in them is the caller's business.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::notify;
use crate::sql::{Arg, Row, args};
use crate::{Fault, Store, StoreError};

/// The store is read this often, in case a notification is lost.
const LOOK_AGAIN: Duration = Duration::from_millis(500);

pub struct RemoteProbe {
    pub id: i64,
    pub request: Vec<u8>,
}

impl Store {
    async fn at_once<T: Send>(
        &self,
        sql: &str,
        args: &[Arg<'_>],
        tells: bool,
        read: fn(&mut Row) -> Result<T, Fault>,
    ) -> Result<Vec<T>, StoreError> {
        self.promptly(async |transaction| {
            let rows = transaction.query(sql, args, read).await?;
            if tells {
                notify(transaction).await?;
            }
            Ok(rows)
        })
        .await
    }

    /// Has a monitor of `site` answer `request`. `None` if none has by `deadline`, after which it
    /// does not begin. Only for a shared store.
    pub async fn send_remote_probe(
        &self,
        site: &str,
        request: Vec<u8>,
        deadline: Instant,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        let Some(mut notifications) = self.notifications() else {
            return Ok(None);
        };
        let id = fastrand::i64(..);
        let sql = "INSERT INTO errands (id, site, expires, request)
                   VALUES ($1, $2, clock_timestamp() + $3::BIGINT * INTERVAL '1 millisecond', $4)";
        let args = args![id, site, deadline - Instant::now(), &request];
        self.at_once(sql, &args, true, |_| Ok(())).await?;
        while Instant::now() < deadline {
            timeout(LOOK_AGAIN, notifications.changed()).await.ok();
            let sql = "DELETE FROM errands WHERE id = $1 AND answer IS NOT NULL RETURNING answer";
            if let Some(answer) = self.at_once(sql, &args![id], false, Row::get).await?.pop() {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    /// Up to `limit` of those that wait for a site. Each is given out once.
    pub async fn take_remote_probes(
        &self,
        site: &str,
        limit: usize,
    ) -> Result<Vec<RemoteProbe>, StoreError> {
        let sql = "WITH taken AS (SELECT id, request FROM errands
                       WHERE site = $1 AND request IS NOT NULL AND expires > clock_timestamp()
                       ORDER BY expires LIMIT $2 FOR UPDATE SKIP LOCKED)
                   UPDATE errands SET request = NULL FROM taken WHERE errands.id = taken.id RETURNING taken.id, taken.request";
        let read = |row: &mut Row| {
            Ok(RemoteProbe {
                id: row.get()?,
                request: row.get()?,
            })
        };
        self.at_once(sql, &args![site, limit as i64], false, read)
            .await
    }

    pub async fn answer_remote_probe(&self, id: i64, answer: Vec<u8>) -> Result<(), StoreError> {
        let sql = "UPDATE errands SET answer = $2 WHERE id = $1";
        self.at_once(sql, &args![id, &answer], true, |_| Ok(()))
            .await
            .map(drop)
    }
}
