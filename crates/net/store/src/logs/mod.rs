//! Syslog lines and traps, in compressed blocks.
//!
//! A row for each line would cost more CPU than all else in receiving it, and several times the
//! disk. No pattern runs in SQL, so a filter means the same on both databases.

mod block;
mod pending;
mod scan;

use net_model::Log;

pub(crate) use self::block::Block;
pub(crate) use self::pending::Pending;
pub use self::scan::{LogKey, LogScan};
pub(crate) use self::scan::{read_blocks, visit_block};
use crate::Fault;
use crate::metered::{Metered, SYSLOG, TRAPS};
use crate::space::Space;
use crate::sql::{Pools, args};

fn table(log: Log) -> Metered {
    match log {
        Log::Syslog => SYSLOG,
        Log::Traps => TRAPS,
    }
}

pub(crate) async fn write(
    pools: &Pools,
    space: &Space,
    log: Log,
    blocks: &[Block],
    is_retry: bool,
) -> Result<(), Fault> {
    let bytes = blocks.iter().map(|block| block.data.len() as u64).sum();
    space.admit(pools, bytes).await?;
    let mut rows: Vec<_> = blocks
        .iter()
        .map(|block| args![block.time, &block.site, &block.data])
        .collect();
    let mut transaction = pools.write().await?;
    let (table, columns) = (table(log), "time, site, data");
    if is_retry {
        table
            .drop_stored(&mut transaction, columns, &mut rows)
            .await?;
    }
    table.insert(&mut transaction, columns, &rows).await?;
    transaction.commit().await
}
