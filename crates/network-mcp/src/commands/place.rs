//! Which process makes a command's additions.

use std::sync::Arc;

use anyhow::Result;
use net_monitor::Monitor;
use net_store::Database;
use tempfile::TempDir;

use crate::config::Config;
use crate::holder::open_monitor;
use crate::lock::Lock;
use crate::relay::{HolderConnection, Importer, Link};

pub(super) enum Place {
    Holder(HolderConnection),
    Here(OwnMonitor),
}

/// A monitor that is not started, and must be stopped before this is dropped.
pub(super) struct OwnMonitor {
    pub(super) monitor: Arc<Monitor>,
    _lock: Option<Lock>,
    _scratch: Option<TempDir>,
}

impl Place {
    pub(super) async fn find(mut config: Config, dry_run: bool) -> Result<Place> {
        let link = Link::new(&config);
        // A dry run makes neither a data directory nor a store.
        let (_lock, _scratch) = if dry_run && link.holder().await?.is_none() {
            let scratch = tempfile::tempdir()?;
            if config.database().is_missing() {
                config.database = Some(Database::sqlite(scratch.path().join("empty.db")));
            }
            (None, Some(scratch))
        } else {
            config.directory.prepare()?;
            match link.importer().await? {
                Importer::Holder(holder) => return Ok(Place::Holder(holder)),
                Importer::ThisProcess(lock) => (Some(lock), None),
            }
        };
        let monitor = open_monitor(&config).await?;
        Ok(Place::Here(OwnMonitor {
            monitor,
            _lock,
            _scratch,
        }))
    }
}
