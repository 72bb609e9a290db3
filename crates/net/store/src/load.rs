//! Reading devices and pollings: all, or some by ID.

use net_model::Polling;

use crate::inventory::POLLING;
use crate::journal::Stamp;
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
    let sql = format!("SELECT id, {POLLING} FROM pollings");
    select(transaction, &sql, "id", Some(ids), read_polling).await
}

/// Loads the inventory, with the stamp of each polling's status.
pub(crate) async fn all(transaction: &mut Transaction) -> Result<(Inventory, Vec<Stamp>), Fault> {
    let status = statuses::COLUMNS;
    let sql = format!(
        "SELECT pollings.id, {POLLING}, {status} FROM pollings
         JOIN series ON uid = pollings.id AND device IS NOT NULL LEFT JOIN statuses ON statuses.series = series.id"
    );
    let read = |row: &mut Row| read_polling(row).and_then(|polling| statuses::read(row, polling));
    let mut rows = transaction.query(&sql, &[], read).await?;
    statuses::follow_journal(transaction, &mut rows).await?;
    rows.sort_unstable_by_key(|it| it.item.id);
    let (pollings, stamps) = rows
        .into_iter()
        .map(|it| ((it.item, it.status), it.stamp))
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
