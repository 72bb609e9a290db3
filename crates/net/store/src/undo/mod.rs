//! Numbered edits, and undoing them.
//!
//! An edit keeps the rows that it changed as they were before, so this module knows tables and no
//! kinds of thing. A removed series keeps its history, and comes back as one more row.

mod log;
mod logins;
mod obstacles;
mod old_values;
mod record;
mod recording;
mod redate;
mod reversal;
mod rows;
mod tables;

use jiff::Timestamp;
use net_model::{EditNumber, UNDO_PERIOD};
use net_text::{Text, catalogue};

pub use self::log::LoggedEdit;
pub(crate) use self::log::{drop_records, expire};
use self::obstacles::Present;
pub use self::record::ComponentEdit;
pub(crate) use self::recording::Recording;
pub use self::recording::{Committed, NewEdit};
pub(crate) use self::redate::redate_windows;
pub use self::reversal::Reversal;
use crate::sql::{Row, Transaction, args};
use crate::{Fault, Store, StoreError};

/// An edit, and whether it can be undone.
pub struct JudgedEdit {
    pub edit: LoggedEdit,
    pub is_undone: bool,
    /// Why it cannot be undone.
    pub obstacle: Option<Text>,
}

/// A device whose removal can still be undone.
pub struct RemovedDevice {
    pub edit: EditNumber,
    pub site: String,
    pub name: String,
    pub host: String,
}

/// Which edit is to be undone.
#[derive(Clone, Copy)]
pub enum UndoTarget<'a> {
    Number(EditNumber),
    /// The last edit of that caller which is in force and is no undo.
    LastOf {
        identity: &'a str,
        caller: &'a Text,
    },
}

impl Store {
    async fn oldest_edit(
        &self,
        transaction: &mut Transaction,
        now: Timestamp,
    ) -> Result<EditNumber, Fault> {
        log::oldest(transaction, self.expired_before(now, UNDO_PERIOD)).await
    }

    /// The edits that have not expired, newest first.
    pub async fn recent_edits(
        &self,
        now: Timestamp,
        before: Option<EditNumber>,
        limit: usize,
    ) -> Result<Vec<JudgedEdit>, StoreError> {
        let reading = self.read(async |transaction| {
            let oldest = self.oldest_edit(transaction, now).await?;
            let sql = "SELECT number FROM edit_log WHERE number >= $1 AND number < $2 ORDER BY number DESC LIMIT $3";
            let before = before.unwrap_or(EditNumber(u64::MAX));
            let values = args![oldest, before, i64::try_from(limit).unwrap_or(i64::MAX)];
            let numbers = transaction.query(sql, &values, Row::get).await?;
            let Some(first) = numbers.last() else {
                return Ok(Vec::new());
            };
            let edits = log::since(transaction, *first, "TRUE").await?;
            let present = Present::load(transaction, &edits).await?;
            let judged = |place: usize| JudgedEdit {
                edit: edits[place].edit.clone(),
                is_undone: obstacles::undone_by(&edits[place..]).is_some(),
                obstacle: obstacles::judge(&edits[place..], &present).err(),
            };
            Ok((0..numbers.len()).rev().map(judged).collect())
        });
        Box::pin(reading).await
    }

    /// Returns the change that undoes an edit, or why there is none.
    pub async fn plan_undo(
        &self,
        now: Timestamp,
        target: UndoTarget<'_>,
    ) -> Result<Result<Reversal, Text>, StoreError> {
        let reading = self.read(async |transaction| {
            let oldest = self.oldest_edit(transaction, now).await?;
            plan(transaction, oldest, target).await
        });
        Box::pin(reading).await
    }

    /// The devices that someone has removed, and not those that went with the undo of their addition.
    pub async fn removed_devices(&self, now: Timestamp) -> Result<Vec<RemovedDevice>, StoreError> {
        let reading = self.read(async |transaction| {
            let oldest = self.oldest_edit(transaction, now).await?;
            let condition = format!("removes_devices = 1 AND {}", log::STANDS);
            log::since(transaction, oldest, &condition).await
        });
        let mut removed = Vec::new();
        for entry in Box::pin(reading).await? {
            let rows = entry.record.iter().flat_map(|it| &it.rows);
            removed.extend(rows.filter(|it| it.is_removal_of_device()).map(|it| {
                let text = |column| it.row.text(column).unwrap_or_default().to_owned();
                RemovedDevice {
                    edit: entry.edit.number,
                    site: text("site"),
                    name: text("name"),
                    host: text("host"),
                }
            }));
        }
        Ok(removed)
    }
}

async fn plan(
    transaction: &mut Transaction,
    oldest: EditNumber,
    target: UndoTarget<'_>,
) -> Result<Result<Reversal, Text>, Fault> {
    let latest = log::latest(transaction).await?;
    let number = match target {
        _ if latest < oldest && matches!(target, UndoTarget::LastOf { .. }) || latest.0 == 0 => {
            return Ok(Err(catalogue::no_edits()));
        }
        UndoTarget::Number(number) if number > latest || number.0 == 0 => {
            return Ok(Err(catalogue::no_such_edit(number, latest)));
        }
        UndoTarget::Number(number) if number < oldest => {
            return Ok(Err(catalogue::edit_expired(number)));
        }
        UndoTarget::Number(number) => number,
        UndoTarget::LastOf { identity, caller } => {
            let Some(last) = log::last_of(transaction, oldest, identity, "TRUE").await? else {
                let anyones = log::since(transaction, latest, "TRUE").await?.pop();
                let anyones = anyones.map(|it| catalogue::latest_edit_is(it.edit.in_brief()));
                return Ok(Err(catalogue::no_own_edit(caller).then(anyones)));
            };
            last.number
        }
    };
    let edits = log::since(transaction, number, "TRUE").await?;
    let Some(asked) = edits.first().filter(|it| it.edit.number == number) else {
        return Ok(Err(catalogue::no_such_edit(number, latest)));
    };
    let present = Present::load(transaction, &edits).await?;
    Ok(match (obstacles::judge(&edits, &present), target) {
        (Ok(undoable), _) => Ok(Reversal::new(
            asked.edit.clone(),
            &undoable,
            &present,
            latest,
        )),
        (Err(obstacle), UndoTarget::LastOf { identity, .. }) if asked.record.is_none() => {
            let has_record = "octet_length(record) > 0";
            let earlier = log::last_of(transaction, oldest, identity, has_record).await?;
            Err(obstacle.then(earlier.map(|it| catalogue::earlier_edit_is(it.in_brief()))))
        }
        (Err(obstacle), _) => Err(obstacle),
    })
}
