//! The list of edits.
//!
//! An edit, its undo, the undo of that and so on are one chain. Each has the first one as its `origin`,
//! and its place in the chain as its `depth`. Those an even number of places before the last are in force.

use jiff::Timestamp;
use net_model::{DeviceId, EditNumber, NumberedEdit};
use net_text::{Text, catalogue};

use super::record::{Record, RowChange};
use super::rows::unreadable;
use super::{NewEdit, Reversal};
use crate::Fault;
use crate::sql::{Row, Transaction, args};

/// An edit as the list has it.
#[derive(Clone, Debug, PartialEq)]
pub struct LoggedEdit {
    pub number: EditNumber,
    pub time: Timestamp,
    pub caller: Text,
    pub identity: String,
    pub node: Option<DeviceId>,
    pub node_name: String,
    pub old: Option<Text>,
    pub(super) origin: EditNumber,
    pub(super) depth: i64,
    /// What the origin did.
    pub(super) origin_text: Text,
}

pub(super) struct Entry {
    pub(super) edit: LoggedEdit,
    /// `None` if it cannot be undone.
    pub(super) record: Option<Record>,
    /// What [`Record::ids`] gives.
    pub(super) ids: Vec<u64>,
}

impl LoggedEdit {
    /// What was done.
    pub fn text(&self) -> Text {
        self.text_at(self.depth)
    }

    pub(super) fn text_at(&self, depth: i64) -> Text {
        match depth {
            0 => self.origin_text.clone(),
            _ if depth % 2 == 1 => catalogue::undid_edit(self.origin, &self.origin_text),
            _ => catalogue::redid_edit(self.origin, &self.origin_text),
        }
    }

    /// Its number, what it did to which node, and who made it.
    pub fn in_brief(&self) -> Text {
        let text = match self.node_name.as_str() {
            "" => self.text(),
            name => catalogue::edit_on_node(name, self.text()),
        };
        catalogue::edit_in_brief(self.number, text, &self.caller)
    }
}

/// The condition on an edit that is in force, and is no undo.
pub(super) const STANDS: &str = "depth % 2 = 0
    AND (SELECT MAX(depth) FROM edit_log AS chain WHERE chain.origin = edit_log.origin) % 2 = 0";

fn stored(text: &Text) -> String {
    serde_json::to_string(&net_text::stored::Stored(text)).expect("a text has only strings")
}

fn parsed(json: String) -> Result<Text, Fault> {
    serde_json::from_str(&json).map_err(|_| unreadable())
}

/// This is 0 before the first edit.
pub(super) async fn latest(transaction: &mut Transaction) -> Result<EditNumber, Fault> {
    let sql = "SELECT MAX(number) FROM edit_log";
    let latest = transaction.integer(sql, &[]).await?;
    Ok(EditNumber(latest.unwrap_or_default().unsigned_abs()))
}

/// The first edit that has not expired. All after it are kept whatever their dates, since they may stand in its way.
pub(super) async fn oldest(
    transaction: &mut Transaction,
    horizon: Timestamp,
) -> Result<EditNumber, Fault> {
    let sql = "SELECT number FROM edit_log WHERE time >= $1 ORDER BY number LIMIT 1";
    let found = transaction
        .query(sql, &args![horizon], Row::get)
        .await?
        .pop();
    match found {
        Some(number) => Ok(number),
        None => Ok(EditNumber(latest(transaction).await?.0 + 1)),
    }
}

pub(super) async fn add(
    transaction: &mut Transaction,
    edit: &NewEdit,
    numbered: &NumberedEdit,
    reversal: Option<&Reversal>,
    record: &Record,
) -> Result<(), Fault> {
    let (origin, depth, text) = match reversal.map(|it| &it.last) {
        Some(last) => (last.origin, last.depth + 1, &last.origin_text),
        None => (numbered.number, 0, &edit.text),
    };
    let data = Vec::from_iter(edit.is_reversible.then(|| record.pack())).concat();
    let old = numbered.old.as_ref().map(stored);
    let sql = "INSERT INTO edit_log (number, origin, depth, time, site, identity, caller, node, node_name,
                                     text, old, removes_devices, record, last_event)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, (SELECT MAX(id) FROM events))";
    let event = &edit.event;
    let values = args![
        numbered.number,
        origin,
        depth,
        event.time,
        &event.site,
        &edit.identity,
        stored(&edit.caller),
        event.node,
        &event.node_name,
        stored(text),
        old.as_deref(),
        u8::from(record.rows.iter().any(RowChange::is_removal_of_device)),
        &data
    ];
    transaction.execute(sql, &values).await.map(drop)
}

/// Adds rows to the record of an edit, and says whether it could. It cannot once the edit has been undone.
pub(super) async fn extend(
    transaction: &mut Transaction,
    number: EditNumber,
    rows: &[RowChange],
) -> Result<bool, Fault> {
    let sql = "SELECT record FROM edit_log WHERE number = $1
               AND NOT EXISTS (SELECT 1 FROM edit_log AS chain WHERE chain.origin = edit_log.origin AND chain.number > $1)";
    let data: Vec<Vec<u8>> = transaction.query(sql, &args![number], Row::get).await?;
    let Some(mut record) = Record::unpack(&data.concat())? else {
        return Ok(false);
    };
    record.rows.extend_from_slice(rows);
    rewrite(transaction, number, &record).await.and(Ok(true))
}

pub(super) async fn rewrite(
    transaction: &mut Transaction,
    number: EditNumber,
    record: &Record,
) -> Result<(), Fault> {
    let (sql, data) = (
        "UPDATE edit_log SET record = $2 WHERE number = $1",
        record.pack(),
    );
    transaction
        .execute(sql, &args![number, &data])
        .await
        .map(drop)
}

/// The records from `first` on whose JSON has that text, oldest first. Only those are parsed.
pub(super) async fn records_with(
    transaction: &mut Transaction,
    first: EditNumber,
    text: &str,
) -> Result<Vec<(EditNumber, Record)>, Fault> {
    let sql = "SELECT number, record FROM edit_log WHERE number >= $1 ORDER BY number";
    let mut found = Vec::new();
    for (number, data) in transaction
        .query(sql, &args![first], Row::pair::<_, Vec<u8>>)
        .await?
    {
        found.extend(Record::unpack_if_it_has(&data, text)?.map(|it| (number, it)));
    }
    Ok(found)
}

/// The edits from `first` on that meet the condition, oldest first.
pub(super) async fn since(
    transaction: &mut Transaction,
    first: EditNumber,
    condition: &str,
) -> Result<Vec<Entry>, Fault> {
    let sql = format!("{SELECT} WHERE number >= $1 AND {condition} ORDER BY number");
    transaction.query(&sql, &args![first], read).await
}

/// The caller's last edit from `first` on that stands and meets the condition.
pub(super) async fn last_of(
    transaction: &mut Transaction,
    first: EditNumber,
    identity: &str,
    condition: &str,
) -> Result<Option<LoggedEdit>, Fault> {
    let sql = format!(
        "{SELECT} WHERE number >= $1 AND identity = $2 AND {STANDS} AND {condition} ORDER BY number DESC LIMIT 1"
    );
    let mut found = transaction
        .query(&sql, &args![first, identity], read)
        .await?;
    Ok(found.pop().map(|it| it.edit))
}

const SELECT: &str = "SELECT number, time, caller, identity, node, node_name, old, origin, depth, text, record FROM edit_log";

fn read(row: &mut Row) -> Result<Entry, Fault> {
    let edit = LoggedEdit {
        number: row.get()?,
        time: row.get()?,
        caller: parsed(row.get()?)?,
        identity: row.get()?,
        node: row.optional()?,
        node_name: row.get()?,
        old: row.optional()?.map(parsed).transpose()?,
        origin: row.get()?,
        depth: row.get()?,
        origin_text: parsed(row.get()?)?,
    };
    let record = Record::unpack(&row.get::<Vec<u8>>()?)?;
    let ids = record.as_ref().map(Record::ids).unwrap_or_default();
    Ok(Entry { edit, record, ids })
}

/// Makes it impossible to undo the edits before that one, and deletes the secrets that they kept.
pub(crate) async fn drop_records(
    transaction: &mut Transaction,
    before: EditNumber,
) -> Result<(), Fault> {
    let sql = "UPDATE edit_log SET record = $2 WHERE number < $1 AND octet_length(record) > 0";
    let nothing = Vec::new();
    let values = args![before, &nothing];
    transaction.execute(sql, &values).await.map(drop)
}

/// Deletes the edits that have expired. The last one stays without its record, so that no number is used again.
pub(crate) async fn expire(transaction: &mut Transaction, horizon: Timestamp) -> Result<(), Fault> {
    let oldest = oldest(transaction, horizon).await?;
    let sql =
        "DELETE FROM edit_log WHERE number < $1 AND number < (SELECT MAX(number) FROM edit_log)";
    transaction.execute(sql, &args![oldest]).await?;
    drop_records(transaction, oldest).await
}
