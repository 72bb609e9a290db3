//! Which monitors are alive, by the database's clock.

use std::net::IpAddr;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jiff::Timestamp;
use net_model::{Log, Mac};
use net_text::catalogue;
use serde::{Deserialize, Serialize};

use super::notify;
use crate::sql::{Row, Transaction, args};
use crate::{Fault, Retention, Store, StoreError};

/// What a monitor says of itself. Its JSON is a part of the format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    pub site: String,
    /// A restarted monitor has the same, and so takes its place back at once.
    pub name: String,
    pub macs: Vec<Mac>,
    pub addresses: Vec<IpAddr>,
    pub receives: Vec<Log>,
    /// The monitor has alert channels.
    pub alerts: bool,
    /// What the monitor was told to keep. A row from before format 5 may lack it.
    pub retention: Option<Retention>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Random, and new with each process.
    pub id: i64,
    pub lease: Lease,
    /// The time when the member's lease ran out, if it has.
    pub expired: Option<Timestamp>,
}

impl Store {
    /// This process's [`Member::id`].
    pub fn member_id(&self) -> i64 {
        self.writer().journal.writer
    }

    /// Makes this process's lease last for `term` from now, and gives every lease, in order of ID. A term
    /// of zero gives it up. Only for a shared store.
    pub async fn renew(&self, lease: &Lease, term: Duration) -> Result<Vec<Member>, StoreError> {
        let (writer, id) = (self.writer(), self.member_id());
        let about = serde_json::to_string(lease).expect("it has no map");
        let sharing = writer.sharing.as_ref();
        let is_first = sharing.is_none_or(|it| !it.has_had_lease.load(Ordering::Relaxed));
        let renewing = self.promptly(async |transaction| {
            let sql =
                "SELECT 1::BIGINT FROM leases WHERE writer = $1 AND expires > clock_timestamp()";
            let was_alive = transaction.integer(sql, &args![id]).await?.is_some();
            let name = if is_first {
                lease.name.clone()
            } else {
                row_name(transaction, lease, id).await?
            };
            let sql = "INSERT INTO leases (site, name, writer, expires, about)
                       VALUES ($1, $2, $3, clock_timestamp() + $4::BIGINT * INTERVAL '1 millisecond', $5)
                       ON CONFLICT (site, name) DO UPDATE
                       SET writer = excluded.writer, expires = excluded.expires, about = excluded.about";
            transaction
                .execute(sql, &args![&lease.site, &name, id, term, &about])
                .await?;
            if !term.is_zero() {
                // A step back of the server's clock would keep the lease of a dead monitor alive.
                let sql = "UPDATE leases SET expires = clock_timestamp() + $1::BIGINT * INTERVAL '1 millisecond'
                           WHERE (site, name) IN (SELECT site, name FROM leases
                           WHERE expires > clock_timestamp() + $1::BIGINT * INTERVAL '2 milliseconds'
                           FOR UPDATE SKIP LOCKED)";
                transaction.execute(sql, &args![term]).await?;
            }
            if !was_alive {
                // A frozen monitor may hold the lock of its own row.
                let sql = "DELETE FROM leases WHERE site = $1 AND name IN (SELECT name FROM leases
                           WHERE site = $1 AND writer <> $2 AND expires < now() FOR UPDATE SKIP LOCKED)";
                transaction.execute(sql, &args![&lease.site, id]).await?;
            }
            if !was_alive || term.is_zero() {
                notify(transaction).await?;
            }
            Ok(())
        });
        Box::pin(renewing).await?;
        if let Some(sharing) = sharing {
            sharing.has_had_lease.store(true, Ordering::Relaxed);
        }
        self.members().await
    }

    /// The members in order of ID. Only a shared store has them.
    pub async fn members(&self) -> Result<Vec<Member>, StoreError> {
        let sql = "SELECT writer, about, CASE WHEN expires <= clock_timestamp() THEN (extract(epoch FROM expires) * 1e9)::BIGINT END
                   FROM leases ORDER BY writer";
        self.promptly(async |it| it.query(sql, &[], read).await)
            .await
    }
}

/// A monitor that starts takes the row of its name. If the one that had it still runs, as on a cloned
/// machine, that one moves to a row of its own.
async fn row_name(transaction: &mut Transaction, lease: &Lease, id: i64) -> Result<String, Fault> {
    let sql = "SELECT writer, name FROM leases
               WHERE writer = $1 OR (site = $2 AND name = $3 AND expires > clock_timestamp())
               ORDER BY writer = $1";
    let args = args![id, &lease.site, &lease.name];
    let mut rows: Vec<(i64, String)> = transaction.query(sql, &args, Row::pair).await?;
    Ok(match rows.pop() {
        Some((writer, name)) if writer == id => name,
        Some(_) => format!("{} {id}", lease.name),
        None => lease.name.clone(),
    })
}

fn read(row: &mut Row) -> Result<Member, Fault> {
    Ok(Member {
        id: row.get()?,
        lease: serde_json::from_str(&row.get::<String>()?)
            .map_err(|_| Fault::Damaged(catalogue::lease_unreadable()))?,
        expired: row.optional()?,
    })
}
