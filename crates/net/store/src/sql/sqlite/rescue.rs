//! Saves what can be saved of a store whose files were taken away while it was open.
//!
//! It never writes in the store's own place, where someone may be about to copy a backup.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use net_system::files::{create_private_directory, symlink};
use net_text::catalogue;
use sqlx::{Row, SqliteConnection};

use super::files::{self, RESCUED, beside, fault, length};
use super::{Loss, OpenFile};

use crate::{Database, Fault};

impl OpenFile {
    /// Returns the file in which to go on. That is yet to be made if nothing could be read.
    /// `home` is where the store is looked for at a start.
    pub(crate) async fn rescue(&self, loss: Loss, home: &Path) -> Result<PathBuf, Fault> {
        if let Some(successor) = self.successor.lock().clone() {
            return Ok(successor);
        }
        let mut keeper = self.keeper.lock().await;
        let keeper = keeper.as_mut().ok_or(Fault::Closed)?;
        if matches!(loss, Loss::Commits | Loss::Overwritten) {
            // On closing, SQLite would write a damaged log into the file, or a sound one into another database.
            if let [Some(log), _] = self.own_logs() {
                File::create(log).map_err(fault)?;
            }
        } else {
            // This also completes a file that was moved without its log.
            let folded = fold_log(keeper).await;
            if loss != Loss::File {
                folded?;
            }
        }
        if loss != Loss::Rewritten {
            // They would be taken for those of the next file in this place.
            for path in self.own_logs().into_iter().flatten() {
                fs::remove_file(path).map_err(fault)?;
            }
        }
        let successor = match loss {
            Loss::Log | Loss::Commits => self.path.clone(),
            _ => copy(keeper, loss, home).await?,
        };
        *self.successor.lock() = Some(successor.clone());
        Ok(successor)
    }
}

async fn fold_log(keeper: &mut SqliteConnection) -> Result<(), Fault> {
    let checkpoint = sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)");
    match checkpoint.fetch_one(keeper).await?.try_get::<i64, _>(0)? {
        0 => Ok(()),
        _ => Err(Fault::unavailable(
            catalogue::log_being_read(),
            catalogue::check_store_locks(),
        )),
    }
}

async fn copy(keeper: &mut SqliteConnection, loss: Loss, home: &Path) -> Result<PathBuf, Fault> {
    if let Some(directory) = home.parent() {
        create_private_directory(directory).map_err(fault)?;
    }
    let copy = files::dated(home, "rescued");
    if loss == Loss::File {
        files::create_if_missing(&copy).map_err(fault)?;
        let outcome = crate::backup::vacuum_into(keeper, &copy).await;
        outcome.inspect_err(|_| files::remove(&copy))?;
        File::open(&copy)
            .and_then(|file| file.sync_all())
            .map_err(fault)?;
    }
    // Without the link the copy is still there, and its name is reported.
    let link = beside(home, RESCUED);
    fs::remove_file(&link).ok();
    symlink(copy.file_name().unwrap_or_default(), link).ok();
    files::sync_directory_of(&copy).map_err(fault)?;
    Ok(copy)
}

/// At a start, a rescued store takes its old place, unless another is there.
pub(crate) async fn take_up_rescued(home: &Path) -> Result<(), Fault> {
    let link = beside(home, RESCUED);
    let Ok(name) = fs::read_link(&link) else {
        return Ok(());
    };
    let rescued = home.with_file_name(name);
    if length(&rescued).is_some() {
        let name = rescued.display();
        if Database::sqlite(&rescued).is_in_use().await {
            let problem = catalogue::taken_from_monitor(name);
            return Err(Fault::unavailable(problem, catalogue::stop_that_monitor()));
        } else if length(home).unwrap_or_default() == 0 {
            files::remove(home);
            files::move_log(&rescued, home).map_err(fault)?;
            fs::rename(&rescued, home).map_err(fault)?;
            tracing::warn!("the store was deleted during its last run, and is taken from {name}");
        } else {
            tracing::warn!("the store was replaced during its last run; the old one is in {name}");
        }
    }
    fs::remove_file(link).map_err(fault)
}
