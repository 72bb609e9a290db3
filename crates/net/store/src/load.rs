//! Reading devices and pollings: all, or some by ID.

use net_model::{Polling, PollingStatus};

use crate::inventory::POLLING;
use crate::journal::{self, Stamp};
use crate::sql::{Row, Transaction};
use crate::{Fault, Inventory, statuses};

/// The rows whose `key` is among `ids`, or with `None` all of them.
pub(crate) async fn select<T: Send>(
    transaction: &mut Transaction,
    sql: &str,
    key: &str,
    ids: Option<&[u64]>,
    read: fn(&mut Row) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let Some(ids) = ids else {
        return transaction.query(sql, &[], read).await;
    };
    let ids: Vec<_> = ids.iter().map(|id| [id.cast_signed().into()]).collect();
    transaction
        .bulk(&format!("{sql} WHERE {key} IN ({{rows}})"), &ids, read)
        .await
}

pub(crate) async fn pollings(
    transaction: &mut Transaction,
    ids: &[u64],
) -> Result<Vec<Polling>, Fault> {
    select(
        transaction,
        &format!("SELECT id, {POLLING} FROM pollings"),
        "id",
        Some(ids),
        read_polling,
    )
    .await
}

/// With the stamp of each polling's status.
pub(crate) async fn all(transaction: &mut Transaction) -> Result<(Inventory, Vec<Stamp>), Fault> {
    let status = statuses::COLUMNS;
    let sql = format!(
        "SELECT pollings.id, {POLLING}, series.id, {status} FROM pollings
         JOIN series ON series.polling = pollings.id LEFT JOIN statuses ON statuses.polling = pollings.id"
    );
    let read = |row: &mut Row| {
        let (polling, series) = (read_polling(row)?, row.get::<i64>()?);
        let (status, stamp) = statuses::read(row, polling.id)?;
        Ok((polling, status, stamp, series))
    };
    let mut rows: Vec<(Polling, PollingStatus, Stamp, i64)> =
        transaction.query(&sql, &[], read).await?;
    rows.sort_unstable_by_key(|(polling, ..)| polling.id);
    for blob in journal::unfolded(transaction, &(i64::MIN..=i64::MAX)).await? {
        // Folding reports a bad row. It must not keep the monitor from starting.
        for entry in journal::entries(&blob).unwrap_or_default() {
            let Ok(stored) = entry.read().map(|it| it.stored) else {
                continue;
            };
            if let Ok(place) =
                rows.binary_search_by_key(&stored.polling, |(polling, ..)| polling.id)
                && let (_, status, stamp, series) = &mut rows[place]
                && *series == entry.series
                && stored.stamp >= *stamp
                && let Ok(newer) = stored.status()
            {
                (*status, *stamp) = (newer, stored.stamp);
            }
        }
    }
    let (pollings, stamps) = rows
        .into_iter()
        .map(|(polling, status, stamp, _)| ((polling, status), stamp))
        .unzip();
    let inventory = Inventory {
        devices: crate::devices::load(transaction, None).await?,
        pollings,
    };
    Ok((inventory, stamps))
}

fn read_polling(row: &mut Row) -> Result<Polling, Fault> {
    let polling = Polling {
        id: row.get()?,
        node: row.get()?,
        name: row.get()?,
        kind: row.word()?,
        mode: row.get()?,
        params: row.get()?,
        level: row.word()?,
        interval: row.get()?,
        timeout: row.get()?,
        retries: row.get()?,
        expect: row.get()?,
    };
    Ok(polling.without_token_in_name())
}
